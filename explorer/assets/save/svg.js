// The pieces of a standalone SVG, in the plain forms that slide programs can read.

// XML cannot hold these characters at all.
const FORBIDDEN = /[^\t\n\r\u0020-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;
const pixel = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
const colours = new Map();
let ids = 0;

export const newId = () => `saved-${++ids}`;

// An attribute that is null or undefined is left out, and so is a child that is falsy.
export function svg(name, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) {
    if (value != null)
      made.setAttribute(key, typeof value === "number" ? +value.toFixed(3) : value);
  }
  for (const child of children.flat(Infinity).filter(Boolean)) {
    made.append(typeof child === "string" ? child.replace(FORBIDDEN, "\ufffd") : child);
  }
  return made;
}

// Any CSS colour as [hex, opacity]. A browser may compute it as oklab() or color(), among others.
export function plainColour(css) {
  if (!colours.has(css)) {
    pixel.clearRect(0, 0, 1, 1);
    pixel.fillStyle = css;
    pixel.fillRect(0, 0, 1, 1);
    const [red, green, blue, alpha] = pixel.getImageData(0, 0, 1, 1).data;
    const hex = [red, green, blue].map((part) => part.toString(16).padStart(2, "0")).join("");
    colours.set(css, [`#${hex}`, alpha / 255]);
  }
  return colours.get(css);
}

export const isClear = (css) => plainColour(css)[1] === 0;

// The attributes that give a "fill" or a "stroke" this colour.
export function coloured(part, css) {
  const [hex, opacity] = plainColour(css);
  return { [part]: hex, [`${part}-opacity`]: opacity < 1 ? opacity : null };
}

export const matrix = ({ a, b, c, d, e, f }) => `matrix(${[a, b, c, d, e, f].join(" ")})`;

// A box with corners of this radius, `grown` on every side.
export function rectangle({ x, y, width, height }, radius, grown, attributes) {
  const size = { width: Math.max(0, width + 2 * grown), height: Math.max(0, height + 2 * grown) };
  const rx = radius ? Math.max(0, radius + grown) : null;
  return svg("rect", { x: x - grown, y: y - grown, ...size, rx, ...attributes });
}

export function clipped(outline, ...children) {
  const id = newId();
  return [svg("clipPath", { id }, outline), svg("g", { "clip-path": `url(#${id})` }, children)];
}
