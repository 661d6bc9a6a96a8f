// Handing a file to the browser, under a name made from a title.
import { element } from "../elements.js";

export function download(blob, title, extension) {
  const name = title.toLowerCase().match(/\w+/g)?.join("-").slice(0, 60) ?? "figure";
  const href = URL.createObjectURL(blob);
  element("a", { href, download: `${name}.${extension}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
