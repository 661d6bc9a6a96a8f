// The Streamlit component behind every block of a page. Python sends HTML; this puts it in place.
import { connect, isStale, offerFrames, painted } from "./actions.js";
import "./exports.js";
import "./keys.js";
import { morph } from "./morph.js";
import { redrawAll } from "./plot.js";

await Promise.all(
  ["base", "controls", "pictures", "modes"].map((name) => {
    const href = new URL(`${name}.css`, import.meta.url);
    const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href });
    document.head.append(link);
    return new Promise((resolve) => (link.onload = link.onerror = resolve));
  }),
);

// Streamlit adds a history entry for each change of settings. Back should go to the last page.
const push = history.pushState.bind(history);
history.pushState = (state, title, url) =>
  new URL(url, location).pathname === location.pathname
    ? history.replaceState(state, title, url)
    : push(state, title, url);

let scene;

export default function view({ data, parentElement, setStateValue }) {
  if (data.modes) {
    connect(setStateValue, data);
    document.documentElement.className = data.modes.join(" ");
    document.documentElement.dataset.scheme = getComputedStyle(parentElement).colorScheme;
    redrawAll();
    if (scene !== data.scene) parentElement.closest("main").scrollTo(0, 0);
    scene = data.scene;
  }
  if (isStale(data.seq)) return;
  if (data.frames) return offerFrames(data.frames);
  let root = parentElement.querySelector(".view");
  if (!root) {
    root = parentElement.appendChild(document.createElement("div"));
    root.className = "view";
  }
  if (root.html !== data.html) morph(root, (root.html = data.html));
  painted(root);
}
