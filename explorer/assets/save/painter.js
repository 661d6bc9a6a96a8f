// Turns what an element shows on screen into SVG shapes and text, at the same coordinates.
import { background, outline, radiusOf } from "./boxes.js";
import { drawing } from "./drawings.js";
import { clipped, matrix, rectangle, svg } from "./svg.js";
import { writing } from "./text.js";

// Controls are left out. A button that is a part of a diagram, or that shows a value, stays.
const LEFT_OUT = `.field, .segments, .menu, .onward, .transport, input, select, textarea, [role=switch],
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
    return stacked(EVERYWHERE, (context) => paintElement(element, context));
  } finally {
    finish();
    element.toggleAttribute("data-painting", false);
  }
}

// Paints, and then lays over that whatever has been lifted into the `stack` by its z-index.
function stacked(context, draw) {
  const stack = [];
  const layers = [{ height: 0, painted: draw({ ...context, stack }) }, ...stack];
  return layers.sort((a, b) => a.height - b.height).map(({ painted }) => painted);
}

function paintLayer(element, context) {
  const { zIndex, position } = getComputedStyle(element);
  if (zIndex === "auto" && position === "static") return paintElement(element, context);
  const layer = { height: Number(zIndex) || 0 };
  context.stack.push(layer);
  const draw = (inner) => paintElement(element, inner);
  layer.painted = zIndex === "auto" ? draw(context) : stacked(context, draw);
  return null;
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
    stack: outer.stack,
    sees: clips ? (inner) => overlap(box, inner) && outer.sees(inner) : outer.sees,
    edge: clips && style.textOverflow === "ellipsis" ? box.right : outer.edge,
    lines: isRuled ? [...outer.lines, style] : outer.lines,
  };
  const draw = (inner) => [
    paintPseudo(element, "before", inner),
    [...element.childNodes].map((child) => {
      if (child.nodeType === Node.ELEMENT_NODE) return paintLayer(child, inner);
      const shows = child.nodeType === Node.TEXT_NODE && style.visibility === "visible";
      return shows && writing(child, style, inner);
    }),
    paintPseudo(element, "after", inner),
  ];
  if (clips) return clipped(rectangle(box, radiusOf(style, box), 0), stacked(context, draw));
  return style.opacity === "1" ? draw(context) : stacked(context, draw);
}

// A ::before or ::after cannot be measured, so an element with its style briefly takes its place.
function paintPseudo(element, side, context) {
  const style = getComputedStyle(element, `::${side}`);
  if (/^(none|normal)$/.test(style.content) || element.matches(".term, x-stand-in")) return null;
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
    const draw = (inner) => paintElement(element, inner);
    return svg("g", { transform }, stacked({ ...context, sees: () => true }, draw));
  } finally {
    element.toggleAttribute("data-straight", false);
  }
}
