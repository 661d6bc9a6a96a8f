// Turns clicks into changes of settings. What the server has sent ahead is painted at once.
import { parse, patch } from "./morph.js";
import { allAnswered, enqueue, latest } from "./outbox.js";

let frames = {};
let playing = null; // the button that is being pressed over and over
const queued = [];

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
  enqueue({ set, to: page }, frame ? pause || 20 : 0); // paint first
}

// A new text or model ends the steps that were under way.
export function stopStepping() {
  queued.length = 0;
  play(null);
}

export function resumeStepping() {
  showPlaying();
  for (const id of queued.splice(0)) press(document.getElementById(id));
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

// <x-tick ms seq> asks for the page again after a while, as long as it is on the page.
customElements.define(
  "x-tick",
  class extends HTMLElement {
    connectedCallback() {
      this.timer = setInterval(() => allAnswered() && act({}), this.getAttribute("ms"));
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
