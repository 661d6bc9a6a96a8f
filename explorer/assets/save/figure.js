// The picture on screen with its captions, as one standalone SVG or as a PNG of that.
import { element } from "../elements.js";
import { above, below, title, wholeText } from "./captions.js";
import { download } from "./download.js";
import { paint } from "./painter.js";
import { coloured, svg } from "./svg.js";

const MARGIN = 24;
const GAP = 12;
const PNG_SCALE = 2;

function asDataUrl(blob) {
  return new Promise((resolve, onerror) => {
    const reader = Object.assign(new FileReader(), {
      onload: () => resolve(reader.result),
      onerror,
    });
    reader.readAsDataURL(blob);
  });
}

// The page's own @font-face rules for the fonts that the figure uses, with the files inside them.
async function embeddedFonts(figure) {
  const used = (name) =>
    [...figure.querySelectorAll(`[${name}]`)].map((node) => node.getAttribute(name)).join();
  const [families, styles] = [used("font-family"), `normal ${used("font-style")}`];
  const rules = [...document.styleSheets]
    .flatMap((sheet) => [...sheet.cssRules])
    .filter((rule) => rule instanceof CSSFontFaceRule)
    .filter(({ style }) =>
      families.includes(style.getPropertyValue("font-family").replaceAll('"', "")),
    )
    .filter(({ style }) => styles.includes(style.getPropertyValue("font-style")));
  const embedded = rules.map(async ({ cssText, parentStyleSheet }) => {
    const [, path] = cssText.match(/url\("?([^")]+)/);
    const file = await fetch(new URL(path, parentStyleSheet.href ?? location));
    return cssText.replace(path, await asDataUrl(await file.blob()));
  });
  return (await Promise.all(embedded)).join("\n");
}

// The captions are laid out as HTML, off screen, so that one painter draws everything.
function compose(pictures) {
  const width = Math.ceil(Math.max(...pictures.map((picture) => picture.offsetWidth)));
  const [head, foot] = [above(), below()].map((parts) =>
    element(
      "div",
      { className: "view captions", inert: true, style: `width:${width}px` },
      ...parts,
    ),
  );
  document.querySelector(".stApp").append(head, foot);
  try {
    let top = MARGIN;
    const blocks = [head, ...pictures, foot].map((block) => {
      const { x, y, height } = block.getBoundingClientRect();
      const placed = svg("g", { transform: `translate(${MARGIN - x} ${top - y})` }, paint(block));
      top += Math.max(height, block.scrollHeight) + GAP;
      return placed;
    });
    const size = { width: width + 2 * MARGIN, height: Math.ceil(top - GAP + MARGIN) };
    const figure = svg(
      "svg",
      { ...size, viewBox: `0 0 ${size.width} ${size.height}` },
      svg("title", {}, title()),
      svg("desc", {}, wholeText()),
      svg("rect", { ...size, ...coloured("fill", getComputedStyle(head).backgroundColor) }),
      blocks,
    );
    for (const text of figure.querySelectorAll("text"))
      text.setAttributeNS("http://www.w3.org/XML/1998/namespace", "xml:space", "preserve");
    return figure;
  } finally {
    head.remove();
    foot.remove();
  }
}

async function asPng(file) {
  const image = element("img", { src: await asDataUrl(file) });
  await image.decode();
  const canvas = new OffscreenCanvas(image.width * PNG_SCALE, image.height * PNG_SCALE);
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}

export async function saveFigure(pictures, format) {
  if (!pictures.length) throw new Error("The picture has gone.");
  await Promise.all([...document.querySelectorAll(".picture x-plot")].map((plot) => plot.drawn));
  const [figure, name] = [compose(pictures), title()];
  const numerals = "text { font-variant-numeric: tabular-nums }";
  figure.prepend(svg("style", {}, `${await embeddedFonts(figure)}\n${numerals}`));
  const file = new Blob([new XMLSerializer().serializeToString(figure)], { type: "image/svg+xml" });
  download(format === "png" ? await asPng(file) : file, name, format);
}
