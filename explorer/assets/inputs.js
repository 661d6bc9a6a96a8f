// Boxes, menus and sliders: when their values are sent, and when the server's replace them.
import { act, stopStepping } from "./actions.js";

const TYPING_PAUSE_MS = 600;
const DRAG_PAUSE_MS = 150;
const NUMBER_LIMIT = 100;

const isOurs = (input) => input.name && input.matches(".view [data-value]");

export function showValues(root) {
  for (const input of root.querySelectorAll("[data-value]")) {
    const { value, limit } = input.dataset;
    const cut = value.length > limit;
    if (!input.typing && !cut && input.value !== value) input.value = value;
  }
}

function submit(input, value = input.value) {
  clearTimeout(input.typing);
  input.typing = null;
  if (value === input.dataset.value || !input.isConnected) return;
  input.dataset.value = value;
  input.closest(".view").html = null;
  if (input.name === "text" || input.name === "model") stopStepping();
  const sent = value.slice(0, Number(input.dataset.limit ?? NUMBER_LIMIT) + 1).toWellFormed();
  act({ [input.name]: input.type === "number" && !sent ? null : sent }, { pause: DRAG_PAUSE_MS });
}

// A box takes seconds to lay out megabytes, so these never go in. The clipboard still has them.
document.addEventListener("beforeinput", (event) => {
  const { target: input, data } = event;
  if (!data || !isOurs(input)) return;
  const { value, selectionStart, selectionEnd } = input;
  const { limit = NUMBER_LIMIT, shown = limit } = input.dataset;
  const result = value.slice(0, selectionStart) + data + value.slice(selectionEnd);
  if (result.length <= shown) return;
  event.preventDefault();
  if (result.length > limit) act({ refused: limit });
  else submit(input, result);
});

document.addEventListener("input", ({ target: input, inputType }) => {
  if (!isOurs(input)) return;
  if (input.matches("select, [type=range]") || inputType === "insertFromPaste")
    return submit(input);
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
