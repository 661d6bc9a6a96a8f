// Turns what an element shows on screen into SVG shapes and text, at the same coordinates.
import { background, outline, radiusOf } from "./boxes.js";
import { drawing } from "./drawings.js";
import { clipped, matrix, rectangle, svg } from "./svg.js";
import { writing } from "./text.js";

// Controls are left out. A button that is a part of a diagram, or that shows a value, stays.
const LEFT_OUT = `.field, .segments, .menu, .onward, .transport, input, select, textarea,
  :is(h2, h3, p, .toolbar) > .button:not(:has(small)), .button:is(.primary, .quiet, .player)`;
const EVERYWHERE = { sees: () => true, edge: Infinity, lines: [] };

const overlap = (a, b) =>
  a.left <= b.right && b.left <= a.right && a.top <= b.bottom && b.top <= a.bottom;

// Nothing moves while it is measured: each animation jumps to its end.
export function paint(element) {
  const finish = () =>
    element
      .getAnimations({ subtree: true })
      .filter(({ effect }) => effect.getComputedTiming().endTime < Infinity)
      .forEach((animation) => animation.finish());
  element.toggleAttribute("data-painting", true);
  finish();
  try {
    return paintElement(element, EVERYWHERE);
  } finally {
    finish();
    element.toggleAttribute("data-painting", false);
  }
}

function paintElement(element, context) {
  const style = getComputedStyle(element);
  const isHidden = style.display === "none" || style.opacity === "0";
  if (isHidden || style.clipPath === "inset(50%)" || element.matches(LEFT_OUT)) return null;
  if (element.matches("details:not([open]) > :not(summary)")) return null;
  if (element.matches(".verdict") && document.documentElement.matches(".veil-verdicts"))
    return null;
  const turn = turnOf(style);
  if (turn) return paintTurned(element, turn, context);
  const box = element.getBoundingClientRect();
  if (box.width && box.height && !context.sees(box)) return null;

  const boxes = style.visibility === "visible" ? [...element.getClientRects()] : [];
  const under = boxes.map((each) => background(style, each));
  const over = element.matches(":focus-visible") ? null : boxes.map((each) => outline(style, each));
  if (element instanceof SVGElement) {
    const embedded = [...element.querySelectorAll("foreignObject > *")];
    return [under, drawing(element, box), embedded.map((html) => paintElement(html, context))];
  }
  const painted = [under, paintContent(element, style, box, context), over];
  return style.opacity === "1" ? painted : svg("g", { opacity: style.opacity }, painted);
}

function paintContent(element, style, box, outer) {
  const clips = style.overflowX !== "visible" && !/^(inline|contents)$/.test(style.display);
  const isRuled = style.textDecorationLine !== "none" && !element.matches(".term, a");
  const context = {
    sees: clips ? (inner) => overlap(box, inner) && outer.sees(inner) : outer.sees,
    edge: clips && style.textOverflow === "ellipsis" ? box.right : outer.edge,
    lines: isRuled ? [...outer.lines, style] : outer.lines,
  };
  const layers = [
    paintPseudo(element, "before", context),
    ...[...element.childNodes].map((child) => {
      if (child.nodeType === Node.ELEMENT_NODE) return paintLayer(child, context);
      const shows = child.nodeType === Node.TEXT_NODE && style.visibility === "visible";
      return [0, shows && writing(child, style, context)];
    }),
    paintPseudo(element, "after", context),
  ];
  const content = layers.sort(([a], [b]) => a - b).map(([, painted]) => painted);
  return clips ? clipped(rectangle(box, radiusOf(style, box), 0), content) : content;
}

// [height in the stack of its siblings, what it shows]
function paintLayer(element, context) {
  const { zIndex, position } = getComputedStyle(element);
  return [Number(zIndex) || (position === "static" ? 0 : 0.5), paintElement(element, context)];
}

// A ::before or ::after cannot be measured, so an element with its style briefly takes its place.
function paintPseudo(element, side, context) {
  const style = getComputedStyle(element, `::${side}`);
  if (/^(none|normal)$/.test(style.content) || element.matches(".term, x-stand-in")) return [0];
  const standIn = document.createElement("x-stand-in");
  for (const name of style) standIn.style.setProperty(name, style.getPropertyValue(name));
  Object.assign(standIn.style, { content: "normal", animation: "none" });
  const [, text = "", attribute] = style.content.match(/^(?:"(.*?)"|attr\((.*?)\))/) ?? [];
  standIn.textContent = attribute ? element.getAttribute(attribute) : text;
  element.dataset.without = side;
  element[side === "before" ? "prepend" : "append"](standIn);
  try {
    return paintLayer(standIn, context);
  } finally {
    standIn.remove();
    delete element.dataset.without;
  }
}

// The element's transform, if that does more than move it.
function turnOf({ transform, rotate, scale }) {
  const turn = new DOMMatrix()
    .rotate(parseFloat(rotate) || 0)
    .scale(...(scale === "none" ? [] : scale.split(" ").map(Number)))
    .multiply(new DOMMatrix(transform));
  return turn.a === 1 && turn.d === 1 && !turn.b && !turn.c ? null : turn;
}

// A turned box has no rectangle of its own. It is measured straight, and the copy is turned.
function paintTurned(element, turn, context) {
  const [across, down] = getComputedStyle(element).transformOrigin.split(" ").map(parseFloat);
  element.toggleAttribute("data-straight", true);
  try {
    const { x, y } = element.getBoundingClientRect();
    const pivot = new DOMMatrix().translate(x + across, y + down);
    const transform = matrix(pivot.multiply(turn).multiply(pivot.inverse()));
    return svg("g", { transform }, paintElement(element, { ...context, sees: () => true }));
  } finally {
    element.toggleAttribute("data-straight", false);
  }
}
