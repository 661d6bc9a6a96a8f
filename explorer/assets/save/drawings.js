// A copy of an inline SVG that needs no style sheet: what CSS gave it becomes attributes.
import { matrix, plainColour, svg } from "./svg.js";

const INHERITED = `fill fill-opacity fill-rule stroke stroke-opacity stroke-width stroke-dasharray
  stroke-dashoffset stroke-linecap stroke-linejoin paint-order marker-start marker-mid marker-end
  font-family font-size font-weight font-style letter-spacing text-anchor dominant-baseline
  direction visibility shape-rendering`.split(/\s+/);
// The others, with the values that need no mention.
const OWN = {
  opacity: "1",
  "clip-path": "none",
  mask: "none",
  "unicode-bidi": "normal",
  "stop-color": "rgb(0, 0, 0)",
  "stop-opacity": "1",
};
const GEOMETRY =
  /^(id|d|[crdf]?[xy][12]?|r|width|height|points|offset|rotate|transform|viewBox|preserveAspectRatio|pathLength|textLength|lengthAdjust|startOffset|spreadMethod|orient|ref[XY]|marker(Width|Height)|\w+(Units|Transform))$/;
const LEFT_OUT = "title, desc, style, script, foreignObject, animate, animateMotion, .hoverlayer";
const MOST_POINTS = 200;
const OPACITIES = { fill: "fill-opacity", stroke: "stroke-opacity", "stop-color": "stop-opacity" };

function looks(style) {
  const found = {};
  for (const name of [...INHERITED, ...Object.keys(OWN)]) {
    const value = style.getPropertyValue(name) || OWN[name];
    const reference = value?.match(/url\(.*(#[^")]+)/);
    found[name] = reference ? `url(${reference[1]})` : value?.replace(/calc\(([\d.]+)px\)/, "$1");
  }
  for (const [name, opacity] of Object.entries(OPACITIES)) {
    if (/^(none|url|context)/.test(found[name]) || found[name] === OWN[name]) continue;
    const [hex, alpha] = plainColour(found[name]);
    [found[name], found[opacity]] = [hex, `${+(found[opacity] * alpha).toFixed(3)}`];
  }
  return found;
}

function isStretched(node) {
  const { a, d } = (node instanceof SVGGeometryElement && node.getScreenCTM()) || { a: 1, d: 1 };
  return a !== 1 || d !== 1;
}

// A stroke that keeps its width in a stretched drawing would keep it on a slide too, however large
// the figure is set there. So the shape is traced point by point, as it lies on screen.
function traced(shape, attributes) {
  const [toScreen, length] = [shape.getScreenCTM(), shape.getTotalLength()];
  const { width, height } = shape.getBoundingClientRect();
  const steps = Math.ceil(Math.min(width + height, MOST_POINTS)) || 1;
  const points = Array.from({ length: steps + 1 }, (_, at) =>
    shape.getPointAtLength((length * at) / steps),
  );
  const moves = points.map((point, at) => {
    const last = points[at - 1];
    const jumps = !last || Math.hypot(point.x - last.x, point.y - last.y) > (2 * length) / steps;
    const { x, y } = point.matrixTransform(toScreen);
    return `${jumps ? "M" : "L"}${x.toFixed(2)} ${y.toFixed(2)}`;
  });
  const transform = matrix(shape.parentNode.getScreenCTM().inverse());
  return svg("path", { ...attributes, d: moves.join(""), transform });
}

function copy(node, inherited) {
  if (node.nodeType === Node.TEXT_NODE) {
    const keepsSpaces = getComputedStyle(node.parentNode).whiteSpace.startsWith("pre");
    return keepsSpaces ? node.data : node.data.replace(/\s+/g, " ");
  }
  if (node.nodeType !== Node.ELEMENT_NODE || node.matches(LEFT_OUT)) return null;
  const style = getComputedStyle(node);
  if (style.opacity === "0" || (style.display === "none" && node instanceof SVGGraphicsElement))
    return null;
  const look = looks(style);
  const attributes = {};
  for (const { localName, value } of node.attributes) {
    if (GEOMETRY.test(localName)) attributes[localName] = value;
    else if (localName === "href" && /^(#|data:image)/.test(value)) attributes.href = value;
  }
  for (const [name, value] of Object.entries(look)) {
    if (value !== (name in OWN ? OWN[name] : inherited[name])) attributes[name] = value;
  }
  if (node.matches("svg")) attributes.overflow = style.overflowX === "visible" ? "visible" : null;
  else if (node.getScreenCTM && !node.closest("defs, clipPath, marker, pattern, symbol, mask")) {
    const isMoved = ["transform", "translate", "rotate", "scale"].some((p) => style[p] !== "none");
    const [outer, own] = isMoved ? [node.parentNode.getScreenCTM(), node.getScreenCTM()] : [];
    if (own) attributes.transform = matrix(outer.inverse().multiply(own));
  }
  const isStroked = look.stroke !== "none" && parseFloat(look["stroke-width"]) > 0;
  if (isStroked && style.vectorEffect === "non-scaling-stroke" && isStretched(node))
    return traced(node, attributes);
  if (node.matches("image")) attributes.style = "image-rendering:pixelated"; // a heatmap's cells
  const children = [...node.childNodes].map((child) => copy(child, look));
  if (node.matches("g") && !node.id && !children.some(Boolean)) return null;
  return svg(node.matches("a") ? "g" : node.localName, attributes, children);
}

// `box` is where the drawing lies on screen.
export function drawing(node, box) {
  const copied = copy(node, {});
  for (const side of ["x", "y", "width", "height"]) copied?.setAttribute(side, box[side]);
  return copied;
}
