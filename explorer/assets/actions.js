// Turns clicks and typing into changes of settings, and sends them to the server.
import { parse, patch } from "./morph.js";

const TYPING_PAUSE_MS = 600;
const DRAG_PAUSE_MS = 150;

let send = () => {};
let knownVisit, lastAction;
let latest = 0; // the number of the newest action
let taken = 0; // the newest that the server has taken in
let unsent = {}; // changes that it may not have seen
let frames = {};
let timer;
let playing = null; // the button that is being pressed over and over
const queued = [];

export function connect(setStateValue, { visit, seq }) {
  const restarted = knownVisit && knownVisit !== visit;
  knownVisit = visit;
  send = (action) => setStateValue("action", { ...action, visit });
  taken = Math.max(taken, seq);
  if (taken === latest) unsent = {};
  else if (restarted) send(lastAction); // the new server ignored what was meant for the old one
}

// An answer to an older action would undo what the visitor has done since.
export const isStale = (seq) => seq < latest && taken < latest;

export function offerFrames(offered) {
  frames = offered;
  document.documentElement.dataset.settled = latest;
}

export function act(set, { page, pause = 0 } = {}) {
  const pairs = Object.entries(set).sort();
  const frame = page === undefined && frames[pairs.map((pair) => pair.join("=")).join("&")];
  const names = pairs.map(([name]) => `${name}=`);
  frames = Object.fromEntries(
    Object.entries(frames).filter(([key]) => names.length === 1 && key.startsWith(names[0])),
  );
  for (const fresh of frame ? [...parse(frame).children] : []) {
    const old = document.getElementById(fresh.id);
    if (!old) continue;
    Object.assign(old.closest(".view"), { html: null, seq: latest + 1 });
    patch(old, fresh);
  }
  for (const [name] of pairs) delete unsent[name]; // the server applies changes in their order
  unsent = page === undefined ? { ...unsent, ...set } : set;
  lastAction = { seq: ++latest, set: unsent, page };
  delete document.documentElement.dataset.settled;
  clearTimeout(timer);
  if (frame) timer = setTimeout(send, pause || 20, lastAction); // paint first
  else send(lastAction);
}

export function painted(root) {
  root.seq = latest;
  for (const input of root.querySelectorAll("[data-value]")) {
    const value = input.dataset.value;
    const cut = input.dataset.limit && value.length >= input.dataset.limit;
    if (!input.typing && !cut && input.value !== value) input.value = value;
  }
  for (const strip of root.querySelectorAll(".strip")) {
    for (const chip of strip.querySelectorAll("button")) chip.tabIndex = -1;
    const shown = strip.querySelector(".selected, .next");
    if (shown && strip.scrollHeight > strip.clientHeight + 4) {
      const top = shown.offsetTop - strip.scrollTop;
      if (top < 0 || top > strip.clientHeight - shown.offsetHeight) {
        strip.scrollTop = shown.offsetTop - strip.clientHeight / 2;
      }
    }
  }
  if (root.querySelector("[data-play]")) {
    showPlaying();
    for (const id of queued.splice(0)) press(document.getElementById(id));
  }
}

const isBehind = (element) => element.closest(".view").seq < latest;

// A step continues the text on screen, so a press that comes before the picture waits for it.
function press(button) {
  if (!button) return false;
  const set = JSON.parse(button.dataset.set ?? "null");
  const stepping = button.closest("#transport") || "steps" in (set ?? {});
  if (stepping && isBehind(button)) return button.id && queued.push(button.id);
  if (set) act(set, { page: button.dataset.page });
  return Boolean(set);
}

function play(button) {
  clearInterval(playing?.timer);
  playing = null;
  if (button) {
    const { play: target, ms } = button.dataset;
    const tick = () => {
      const step = document.getElementById(target);
      if (!step || (!isBehind(step) && !press(step))) play(null);
    };
    playing = { target, timer: setInterval(tick, ms) };
    tick();
  }
  showPlaying();
}

function showPlaying() {
  for (const button of document.querySelectorAll("[data-play]")) {
    button.ariaPressed = button.dataset.play === playing?.target;
  }
}

document.addEventListener("click", (event) => {
  const button = event.target.closest?.("[data-set], #transport button, .verdict");
  if (!button || event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (button.matches(".verdict")) {
    return button.matches(".veil-verdicts:not(.in-lesson) *") && act({ shown: 1 });
  }
  event.preventDefault();
  if (button.dataset.play) return play(button.ariaPressed === "true" ? null : button);
  play(null);
  press(button);
});

function submit(input) {
  clearTimeout(input.typing);
  input.typing = null;
  if (input.value === input.dataset.value || !input.isConnected) return;
  input.dataset.value = input.value;
  input.closest(".view").html = null;
  if (input.name === "text" || input.name === "model") play(null);
  queued.length = 0;
  const value = input.value.slice(0, input.dataset.limit ?? 1000).toWellFormed();
  act({ [input.name]: input.type === "number" && !value ? null : value }, { pause: DRAG_PAUSE_MS });
}

const isOurs = (input) => input.name && input.matches(".view [data-value]");

document.addEventListener("input", ({ target: input }) => {
  if (!isOurs(input)) return;
  if (input.matches("select, [type=range]")) return submit(input);
  clearTimeout(input.typing);
  input.typing = setTimeout(submit, TYPING_PAUSE_MS, input);
});

document.addEventListener("change", ({ target: input }) => {
  if (isOurs(input) && input.typing) submit(input);
});

document.addEventListener("keydown", (event) => {
  const { target: input, key, shiftKey, isComposing } = event;
  if (key !== "Enter" || shiftKey || isComposing || !isOurs(input) || input.rows > 1) return;
  event.preventDefault();
  submit(input);
});

// <x-tick ms seq> asks for the page again after a while, as long as it is on the page.
customElements.define(
  "x-tick",
  class extends HTMLElement {
    connectedCallback() {
      this.timer = setInterval(() => taken === latest && act({}), this.getAttribute("ms"));
    }
    disconnectedCallback() {
      clearInterval(this.timer);
    }
  },
);

// <x-reveal target seq> scrolls a newly opened panel into view.
customElements.define(
  "x-reveal",
  class extends HTMLElement {
    static observedAttributes = ["seq"];
    attributeChangedCallback() {
      const show = () => document.getElementById(this.getAttribute("target"))?.scrollIntoView();
      setTimeout(show, 60);
    }
  },
);
