// What CSS draws for an HTML box, as SVG: its background, sharp shadows, borders and outline.
import { clipped, coloured, isClear, newId, plainColour, rectangle, svg } from "./svg.js";

const SIDES = ["Top", "Right", "Bottom", "Left"];
const ANGLES = { "to top": 0, "to right": 90, "to bottom": 180, "to left": 270 };
const COLOUR = /\w+\([^()]*\)/;

// A computed length, such as "3px", "50%" or "calc(100% - 4px)".
const pixels = (length, whole) =>
  (length.replaceAll("- ", "-").match(/-?[\d.]+(px|%)/g) ?? []).reduce(
    (sum, term) => sum + parseFloat(term) * (term.endsWith("%") ? whole / 100 : 1),
    0,
  );
const dashes = (style, width) =>
  ({ dashed: `${3 * width} ${2 * width}`, dotted: `${width} ${width}` })[style];

// Splits at the commas, or other marks, that lie outside brackets.
function parts(list, mark = ",") {
  const found = [""];
  let depth = 0;
  for (const character of list) {
    depth += { "(": 1, ")": -1 }[character] ?? 0;
    if (character === mark && !depth) found.push("");
    else found[found.length - 1] += character;
  }
  return found.map((part) => part.trim());
}

export function radiusOf(style, { width, height }) {
  const corners = ["TopLeft", "TopRight", "BottomRight", "BottomLeft"];
  const radii = corners.map((corner) => pixels(style[`border${corner}Radius`], width));
  return Math.min(Math.max(...radii), width / 2, height / 2);
}

// Where the background image in this `layer` lies.
function placed(style, layer, box) {
  const [size, position] = [style.backgroundSize, style.backgroundPosition].map((list) =>
    parts(parts(list)[layer] ?? parts(list)[0], " "),
  );
  const [width, height] = [box.width, box.height].map((whole, at) =>
    /\d/.test(size[at]) ? pixels(size[at], whole) : whole,
  );
  const x = box.x + pixels(position[0], box.width - width);
  return { x, y: box.y + pixels(position[1] ?? "", box.height - height), width, height };
}

function gradient(image, box, radius) {
  const [, repeating, list] = image.match(/^(repeating-)?linear-gradient\((.*)\)$/) ?? [];
  if (!list) return null;
  const stops = parts(list);
  const direction = COLOUR.test(stops[0]) ? "to bottom" : stops.shift();
  const angle = ((ANGLES[direction] ?? (parseFloat(direction) || 0)) * Math.PI) / 180;
  const [across, down] = [Math.sin(angle), -Math.cos(angle)];
  const length = Math.abs(box.width * across) + Math.abs(box.height * down);
  const colours = stops.flatMap((stop, at) => {
    const places = stop.replace(COLOUR, "").match(/[\d.]+(px|%)/g);
    const evenly = [`${(100 * at) / (stops.length - 1)}%`];
    return (places ?? evenly).map((place) => [pixels(place, length), stop.match(COLOUR)[0]]);
  });
  const period = repeating ? colours.at(-1)[0] : length;
  const x1 = box.x + (box.width - across * length) / 2;
  const y1 = box.y + (box.height - down * length) / 2;
  const line = { id: newId(), x1, y1, x2: x1 + across * period, y2: y1 + down * period };
  const shading = svg(
    "linearGradient",
    { ...line, gradientUnits: "userSpaceOnUse", spreadMethod: repeating ? "repeat" : null },
    colours.map(([place, colour]) => {
      const [hex, opacity] = plainColour(colour);
      return svg("stop", { offset: place / period, "stop-color": hex, "stop-opacity": opacity });
    }),
  );
  return [shading, rectangle(box, radius, 0, { fill: `url(#${line.id})` })];
}

// A shadow with no blur serves as a ring or an edge. A blurred one is ornament, and is left out.
function shadow(css, box, radius, isFilled) {
  const [x, y, blur, spread] = css.replace(COLOUR, "").trim().split(" ").map(parseFloat);
  if (css === "none" || blur) return null;
  const moved = { x: box.x + x, y: box.y + y, width: box.width, height: box.height };
  const colour = css.match(COLOUR)[0];
  if (isFilled) return rectangle(moved, radius, spread, coloured("fill", colour));
  const band = Math.max(Math.abs(x), Math.abs(y)) + spread;
  const stroke = { fill: "none", ...coloured("stroke", colour), "stroke-width": band };
  if (!css.includes("inset")) return rectangle(moved, radius, spread - band / 2, stroke);
  const ring = rectangle(moved, radius, band / 2 - spread, stroke);
  return clipped(rectangle(box, radius, 0), ring);
}

function borders(style, box, radius) {
  const edges = SIDES.map((side) => ({
    width: parseFloat(style[`border${side}Width`]),
    colour: style[`border${side}Color`],
    kind: style[`border${side}Style`],
  }));
  const stroke = ({ width, colour, kind }) => ({
    fill: "none",
    ...coloured("stroke", colour),
    "stroke-width": width,
    "stroke-dasharray": dashes(kind, width),
  });
  const shows = ({ width, colour }) => width > 0 && !isClear(colour);
  if (new Set(edges.map((edge) => JSON.stringify(edge))).size === 1)
    return shows(edges[0]) && rectangle(box, radius, -edges[0].width / 2, stroke(edges[0]));
  // Sides meet at a slant, which is how CSS draws an arrowhead.
  const corners = (share) => {
    const [top, right, bottom, left] = edges.map(({ width }) => width * share);
    const [x0, x1, y0, y1] = [
      box.left + left,
      box.right - right,
      box.top + top,
      box.bottom - bottom,
    ];
    return [`${x0},${y0}`, `${x1},${y0}`, `${x1},${y1}`, `${x0},${y1}`];
  };
  const along = (share, at) => [at, (at + 1) % 4].map((corner) => corners(share)[corner]);
  return edges.map((edge, at) => {
    if (!shows(edge)) return null;
    if (edge.kind !== "solid")
      return svg("polyline", { points: along(0.5, at).join(" "), ...stroke(edge) });
    const points = [...along(0, at), ...along(1, at).reverse()].join(" ");
    return svg("polygon", { points, ...coloured("fill", edge.colour) });
  });
}

// What lies under a box's content.
export function background(style, box) {
  const radius = radiusOf(style, box);
  const colour = style.backgroundColor;
  const shadows = parts(style.boxShadow).reverse();
  const isOpaque = plainColour(colour)[1] === 1; // then it hides the middle of a shadow
  return [
    shadows.map((css) => !css.includes("inset") && shadow(css, box, radius, isOpaque)),
    !isClear(colour) && rectangle(box, radius, 0, coloured("fill", colour)),
    style.backgroundImage !== "none" &&
      parts(style.backgroundImage)
        .map((image, layer) => gradient(image, placed(style, layer, box), radius))
        .reverse(),
    shadows.map((css) => css.includes("inset") && shadow(css, box, radius, false)),
    borders(style, box, radius),
  ];
}

export function outline(style, box) {
  const width = parseFloat(style.outlineWidth);
  if (style.outlineStyle === "none" || !width) return null;
  return rectangle(box, radiusOf(style, box), parseFloat(style.outlineOffset) + width / 2, {
    fill: "none",
    ...coloured("stroke", style.outlineColor),
    "stroke-width": width,
    "stroke-dasharray": dashes(style.outlineStyle, width),
  });
}
