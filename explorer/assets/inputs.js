// Boxes, menus and sliders: when their values are sent, and when the server's replace them.
import { act, play } from "./actions.js";
import { fillMirrors } from "./mirror.js";

const TYPING_PAUSE_MS = 600;
const DRAG_PAUSE_MS = 150;
const NUMBER_LIMIT = 100;

const isOurs = (input) => input.name && input.matches(".view [data-value]");
const isBox = (input) => input.matches("textarea, input:not([type=range], [readonly])");

// A box that has the focus is never rewritten: that would change text under the cursor.
export function showValues(root) {
  for (const input of root.querySelectorAll("[data-value]")) {
    const inUse = input.typing || (input === document.activeElement && isBox(input));
    if (!inUse && input.value !== input.dataset.value) input.value = input.dataset.value;
  }
  fillMirrors();
}

function submit(input, value = input.value) {
  clearTimeout(input.typing);
  input.typing = null;
  const halfTyped = input.type === "number" && !value;
  if (value === input.dataset.value || halfTyped || !input.isConnected) return;
  const limit = Number(input.dataset.limit ?? NUMBER_LIMIT);
  if (value.length <= limit) input.dataset.value = value;
  input.closest(".view").html = null;
  if (input.matches("textarea, select")) play(null); // a new text or model ends the playing
  const sent = value.slice(0, limit + 1).toWellFormed(); // one over is enough to be refused
  act({ set: { [input.name]: sent } }, { pause: DRAG_PAUSE_MS });
}

// A box with `data-command` holds a draft. Only Enter or its button hands that to the command.
function send(input) {
  const { name, value, dataset } = input;
  if (!value.trim()) return;
  if (value.length > dataset.limit) return submit(input); // it is refused, and stays in the box
  clearTimeout(input.typing);
  input.typing = null;
  input.value = dataset.value = "";
  input.closest(".view").html = null;
  act({ set: { [name]: null }, do: { [dataset.command]: value.toWellFormed() } });
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest?.("[data-sends]");
  if (button) send(document.getElementById(button.dataset.sends));
});

// A box takes seconds to lay out megabytes, so these never go in. The clipboard still has them.
document.addEventListener("beforeinput", (event) => {
  const { target: input, data } = event;
  if (!data || !isOurs(input) || input.type === "number") return;
  const { value, selectionStart, selectionEnd } = input;
  const { limit, shown = limit } = input.dataset;
  const result = value.slice(0, selectionStart) + data + value.slice(selectionEnd);
  if (result.length <= shown) return;
  event.preventDefault();
  submit(input, result);
});

document.addEventListener("input", ({ target: input, inputType }) => {
  if (!isOurs(input)) return;
  fillMirrors();
  if (!isBox(input) || inputType === "insertFromPaste") return submit(input);
  clearTimeout(input.typing);
  input.typing = setTimeout(submit, Number(input.dataset.pause ?? TYPING_PAUSE_MS), input);
});

document.addEventListener("focusout", ({ target: input }) => {
  if (!isOurs(input)) return;
  if (input.typing) submit(input);
  setTimeout(showValues, 0, input.closest(".view"));
});

document.addEventListener("keydown", (event) => {
  const { target: input, key, shiftKey, isComposing } = event;
  if (key !== "Enter" || shiftKey || isComposing || !isOurs(input) || input.rows > 1) return;
  event.preventDefault();
  (input.dataset.command ? send : submit)(input);
});
