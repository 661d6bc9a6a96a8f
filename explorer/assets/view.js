// The Streamlit component behind every block of a page. Python sends HTML; this puts it in place.
import { offerFrames, showPlaying } from "./actions.js";
import { keep } from "./copy.js";
import "./exports.js";
import { showValues } from "./inputs.js";
import "./keys.js";
import "./menus.js";
import { morph } from "./morph.js";
import { allAnswered, latest, receipt } from "./outbox.js";
import { redrawAll } from "./plot.js";
import "./polled.js";
import { scrollStrips } from "./strips.js";
import { listen, newest } from "./wire.js";

// An address that is no page of ours gets Streamlit's own HTML, which lacks our styles.
export const styled = new Promise((resolve) => {
  if (document.querySelector("link[href='assets/styles.css']")) return resolve();
  const href = new URL("styles.css", import.meta.url);
  const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href });
  link.onload = link.onerror = resolve;
  document.body.append(link);
});

// Streamlit adds a history entry for each change of settings. Back should go to the last page.
const push = history.pushState.bind(history);
history.pushState = (state, title, url) =>
  new URL(url, location).pathname === location.pathname
    ? history.replaceState(state, title, url)
    : push(state, title, url);

// Streamlit's menu floats over the page, so it shows only beside the navigation bar.
function hideMenuWhenScrolled({ target }) {
  document.documentElement.toggleAttribute("data-scrolled", target.scrollTop > 8);
}

// The boxes around a picture stretch with it. Finding them with :has() would make every change
// restyle the whole page.
function markAroundPicture(root) {
  const holdsPicture = Boolean(root.querySelector(":scope > .picture"));
  const outside = root.closest(".stElementContainer").parentElement;
  for (let box = root; box !== outside; box = box.parentElement) {
    box.toggleAttribute("data-around-picture", holdsPicture);
  }
}

// The picture that came with the HTML gives way with the real page's last block.
const firstSight = document.getElementById("first-sight");
if (firstSight) showValues(firstSight);

function leaveFirstSight(main) {
  if (!firstSight?.isConnected) return;
  const { scrollTop } = firstSight;
  firstSight.remove();
  main.scrollTop = scrollTop;
}

let scene;
let early = []; // Streamlit may hand over the first blocks before the header that they belong to
const places = new Map(); // each block as it was last painted

export default function view(block) {
  if (early && !block.data.modes) return void early.push(block);
  const waiting = early ?? [];
  early = null;
  for (const { data: given, ...place } of [block, ...waiting]) {
    const data = newest.get(given.block) ?? given;
    const last = places.get(data.block);
    const isDone = last?.data === data && last.parentElement === place.parentElement;
    // The header comes again when the theme changes.
    if (place.parentElement.isConnected && (!isDone || data.modes)) paint({ ...place, data });
  }
}

// Another page or visit needs Streamlit, and so does a block that is new.
listen((data) => {
  const last = places.get(data.block);
  if (!last?.parentElement.isConnected) return false;
  if (data.page !== last.data.page || data.visit !== last.data.visit) return false;
  // The frames mark the answer as whole, which it is only once Streamlit has moved its blocks.
  if (!data.frames) paint({ ...last, data });
  return true;
});

function paint(block) {
  const { data, parentElement, setStateValue } = block;
  places.set(data.block, block);
  if (data.modes) {
    if (data.visit) receipt(data, setStateValue);
    document.documentElement.className = data.modes.join(" ");
    document.documentElement.dataset.scheme = getComputedStyle(parentElement).colorScheme;
    redrawAll();
    const main = parentElement.closest("main");
    main.onscroll = hideMenuWhenScrolled;
    if (scene !== data.scene) main.scrollTo(0, 0);
    scene = data.scene;
  }
  // An answer to an older action would undo what the visitor has done since.
  if (data.seq < latest && !allAnswered() && !data.incomplete) return;
  if (data.copy) {
    keep(data.copy);
    leaveFirstSight(parentElement.closest("main"));
  }
  if (data.frames) return offerFrames(data.frames);
  let root = parentElement.querySelector(".view");
  if (!root) {
    root = parentElement.appendChild(document.createElement("div"));
    root.className = "view";
  }
  if (root.html !== data.html) {
    morph(root, (root.html = data.html));
    markAroundPicture(root);
  }
  root.seq = latest;
  showValues(root);
  scrollStrips(root);
  showPlaying();
}
