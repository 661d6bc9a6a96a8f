// Finishes a page's blocks outside the app, where its controls only show their values.
import { fillMirrors } from "./mirror.js";
import { redrawAll } from "./plot.js";
import { scrollStrips } from "./strips.js";

export function finishStills() {
  for (const input of document.querySelectorAll(".still [data-value]")) {
    input.value = input.dataset.value;
  }
  for (const control of document.querySelectorAll(".still :is(a, button, input, select, textarea)")) {
    control.tabIndex = -1;
  }
  fillMirrors();
  document.querySelectorAll(".still").forEach(scrollStrips);
  redrawAll();
}
