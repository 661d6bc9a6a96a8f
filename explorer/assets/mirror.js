// Behind a text box lies a mirror with the same text. It makes the box grow, and it can show what
// a textarea cannot: marks on the text, and the model's words after it.
import { morph } from "./morph.js";

export function fillMirrors() {
  for (const mirror of document.querySelectorAll(".mirror")) {
    const box = mirror.nextElementSibling;
    const source = (mirror.closest(".still") ?? document).querySelector(`#${box.name}-continued`);
    const current = source?.firstChild.textContent === box.value;
    const own = Object.assign(document.createElement("span"), { className: "own" });
    own.textContent = box.value;
    const html = current ? source.innerHTML : own.outerHTML;
    if (html === mirror.html) continue;
    morph(mirror, (mirror.html = html));
    const scroller = mirror.closest(".typed");
    if (current && document.activeElement !== box) scroller.scrollTop = scroller.scrollHeight;
  }
}
