// Turns clicks into actions: {set, do}. What the server has sent ahead is painted at once.
import { fillMirrors } from "./mirror.js";
import { parse, patch } from "./morph.js";
import { allAnswered, enqueue, latest } from "./outbox.js";

let frames = []; // each {key, names, html}
let playing = null; // the button that is being pressed over and over

const entries = (named = {}) =>
  Object.entries(named)
    .map(([name, value]) => [name, value === null ? null : String(value)])
    .sort();
const keyOf = (action) => JSON.stringify([entries(action.set), entries(action.do)]);
// A frame outlives an action only if it sets the very same settings anew. A command builds on
// what came before, so it has no names.
const namesOf = (action) => (action.do ? null : String(Object.keys(action.set ?? {}).sort()));

export function offerFrames(offered) {
  frames = offered.map(([action, html]) => ({ key: keyOf(action), names: namesOf(action), html }));
  document.documentElement.dataset.settled = latest;
}

// With `page`, the action leads there. With `pause`, it waits for others to share its message.
// It paints the frame of the action that it is `like`.
export function act(action, { page, pause = 0, like = action } = {}) {
  const [key, names] = [keyOf(like), namesOf(like)];
  const frame = page === undefined && frames.find((frame) => frame.key === key);
  frames = frames.filter((frame) => names && frame.names === names);
  for (const fresh of frame ? [...parse(frame.html).children] : []) {
    const old = document.getElementById(fresh.id);
    if (!old) continue;
    old.closest(".view").html = null;
    patch(old, fresh);
  }
  if (frame) {
    fillMirrors();
    showPlaying();
  }
  enqueue({ ...action, to: page }, frame ? pause || 20 : 0); // paint first
}

export function press(button) {
  const { action, page } = button.dataset;
  if (action || page !== undefined) act(JSON.parse(action ?? "{}"), { page });
}

// Presses a button over and over, each time once the last press is on screen. Null stops that,
// and so does an <x-stop> on the page.
export function play(button) {
  clearInterval(playing?.timer);
  playing = null;
  if (button) {
    const { id } = button;
    playing = { id, timer: setInterval(tick, button.dataset.repeat, id) };
    press(button);
  }
  showPlaying();
}

function tick(id) {
  const button = document.getElementById(id);
  if (!button?.dataset.action || document.querySelector("x-stop")) play(null);
  else if (button.closest(".view").seq === latest) press(button);
}

export function showPlaying() {
  for (const button of document.querySelectorAll("[data-repeat]")) {
    button.setAttribute("aria-pressed", button.id === playing?.id);
  }
}

document.addEventListener("click", (event) => {
  const { target } = event;
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (target.closest?.(".veil-verdicts:not(.in-lesson) .verdict")) {
    return press(document.getElementById("reveal"));
  }
  const button = target.closest?.("[data-action], [data-page]");
  if (!button) return;
  event.preventDefault();
  // On a phone a box keeps the focus through a tap, and what was typed in it must go first.
  if (document.activeElement?.matches("input:not([type=range]), textarea")) {
    document.activeElement.blur();
  }
  if (button.dataset.repeat) return play(button.id === playing?.id ? null : button);
  play(null);
  press(button);
});

// <x-tick ms> asks for the page again after a while, as long as it is on the page. It lets the
// last answer arrive whole, or a slow one would be cut short every time.
customElements.define(
  "x-tick",
  class extends HTMLElement {
    connectedCallback() {
      const { dataset } = document.documentElement;
      const ask = () => allAnswered() && dataset.settled && enqueue({});
      this.timer = setInterval(ask, this.getAttribute("ms"));
    }
    disconnectedCallback() {
      clearInterval(this.timer);
    }
  },
);
