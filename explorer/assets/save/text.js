// HTML text as SVG text, broken and placed where the browser has laid it out.
import { coloured, isClear, rectangle, svg } from "./svg.js";

const ruler = new OffscreenCanvas(1, 1).getContext("2d");
const graphemes = new Intl.Segmenter();
const range = new Range();

function boxesOf(node, start, end) {
  range.setStart(node, start);
  range.setEnd(node, end);
  return [...range.getClientRects()].filter(({ width }) => width > 0);
}

const holds = (box, { x, y, width, height }) =>
  box.left <= x + width / 2 &&
  x + width / 2 <= box.right &&
  Math.abs(box.y + box.height / 2 - y - height / 2) <= box.height / 4;

// The stretches of a text that each lie on one line and run one way. Past `edge` it ends in "…".
function runs(node, style, edge) {
  const start = node.data.search(/\S/);
  const end = node.data.trimEnd().length;
  const boxes = start < 0 ? [] : boxesOf(node, start, end);
  if (boxes.length === 1 && boxes[0].right <= edge + 0.5)
    return [{ text: node.data.slice(start, end), box: boxes[0] }];
  if (!boxes.length) return [];
  const letters = [...graphemes.segment(node.data)].map(({ segment, index }) => ({
    text: segment,
    index,
    box: boxesOf(node, index, index + segment.length).at(-1),
  }));
  const taken = new Set();
  return boxes.flatMap((line) => {
    const isCut = line.right > edge + 0.5;
    const last = isCut ? edge - parseFloat(style.fontSize) : Infinity;
    const own = letters.filter(
      (letter) => letter.box && letter.text.trim() && !taken.has(letter) && holds(line, letter.box),
    );
    own.forEach((letter) => taken.add(letter));
    const shown = own.filter(({ box }) => box.right <= last);
    if (!shown.length) return [];
    const [first, final] = [shown[0], shown.at(-1)];
    const left = Math.min(first.box.left, final.box.left);
    const right = isCut ? edge : Math.max(first.box.right, final.box.right);
    const text = node.data.slice(first.index, final.index + final.text.length) + (isCut ? "…" : "");
    const box = new DOMRect(left, line.y, right - left, line.height);
    return [{ text, box, backward: first.box.left > final.box.left }];
  });
}

// `sees` tells whether a box is in view, `edge` is where an ellipsis cuts a line,
// and `lines` are the styles that strike through or underline the text.
export function writing(node, style, { sees, edge, lines }) {
  const size = parseFloat(style.fontSize);
  ruler.font = `${style.fontStyle} ${style.fontWeight} ${size}px ${style.fontFamily}`;
  const { fontBoundingBoxAscent: ascent, fontBoundingBoxDescent: descent } = ruler.measureText("x");
  const isUpright = style.writingMode === "horizontal-tb";

  return runs(node, style, edge)
    .filter(({ box }) => sees(box))
    .map(({ text, box, backward = style.direction === "rtl" && /^\P{sc=Latin}+$/u.test(text) }) => {
      const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
      const length = isUpright ? box.width : box.height;
      const baseline = y + (ascent - descent) / 2;
      if (!/^(pre|pre-wrap|break-spaces)$/.test(style.whiteSpace)) text = text.replace(/\s+/g, " ");
      if (style.textTransform === "uppercase") text = text.toUpperCase();
      const letters = svg(
        "text",
        {
          x: x + ((backward ? 1 : -1) * length) / 2,
          y: baseline,
          direction: backward ? "rtl" : null,
          transform: isUpright ? null : `rotate(90 ${x} ${y})`,
          // A program that swaps the font must still keep the text within its room.
          textLength: length,
          lengthAdjust: "spacingAndGlyphs",
          "font-family": style.fontFamily,
          "font-size": size,
          "font-weight": style.fontWeight === "400" ? null : style.fontWeight,
          "font-style": style.fontStyle === "normal" ? null : style.fontStyle,
          ...coloured("fill", style.color),
        },
        text,
      );
      const ruled = lines.map(({ textDecorationLine, textDecorationColor }) => {
        const top = baseline + size * (textDecorationLine === "underline" ? 0.15 : -0.3);
        const line = { x: box.x, y: top, width: box.width, height: size / 12 };
        return rectangle(line, 0, 0, coloured("fill", textDecorationColor));
      });
      return [!isClear(style.color) && letters, ruled];
    });
}
