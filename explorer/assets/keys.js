// The keyboard, and picking a row or cell of a chart.
import { act, press } from "./actions.js";

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const clamp = (value, count) => Math.max(0, Math.min(count - 1, value));

// data-pick holds an axis for `row`, `column` or both: {name, count, at, last, framed}.
function pick(stage, move) {
  const axes = JSON.parse(stage.dataset.pick);
  const action = JSON.parse(stage.dataset.also ?? "{}");
  const set = (action.set ??= {});
  for (const [side, axis] of Object.entries(axes)) {
    axis.at = clamp(move(side, axis), axis.count);
    stage.style.setProperty(`--${side}`, axis.at);
    set[axis.name] = axis.last && axis.at === axis.count - 1 ? axis.last : axis.at;
  }
  stage.dataset.pick = JSON.stringify(axes);
  stage.closest(".view").html = null;
  const like = { ...action, set: { ...set } };
  for (const { name, framed } of Object.values(axes)) if (!framed) delete like.set[name];
  act(action, { like });
}

document.addEventListener("click", ({ target, clientX, clientY }) => {
  const stage = target.closest?.("[data-pick]");
  if (!stage) return;
  const box = stage.querySelector(".overlay").getBoundingClientRect();
  const share = { row: (clientY - box.top) / box.height, column: (clientX - box.left) / box.width };
  if (share.row < 0 || share.row > 1) return;
  stage.focus({ preventScroll: true });
  pick(stage, (side, axis) => Math.floor(share[side] * axis.count));
});

function isInView(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return top >= 0 && bottom <= innerHeight;
}

// Within one of these, the arrow keys move the selection from one action to the next.
const GROUPS = ".strip, [data-arrows]";

function arrow(target, [down, right]) {
  const group = target.closest(GROUPS);
  const items = [...(group?.querySelectorAll("[data-action]") ?? [])];
  if (items.length) {
    const at = items.findIndex((item) => item.matches(".selected"));
    group.focus({ preventScroll: true });
    const item = items[clamp(at + down + right, items.length)];
    items[at]?.classList.remove("selected"); // the next key may come before the answer does
    item.classList.add("selected");
    item.scrollIntoView({ block: "nearest", inline: "nearest" });
    group.closest(".view").html = null;
    press(item);
    return true;
  }
  const main = document.querySelector("[data-pick]");
  const stage = target.closest("[data-pick]") ?? (main && isInView(main) ? main : null);
  if (!stage) return false;
  const both = Object.keys(JSON.parse(stage.dataset.pick)).length > 1;
  pick(stage, (side, { at }) => at + (both ? (side === "row" ? down : right) : down + right));
  return true;
}

// Dragging along such a group chooses each item that the pointer passes.
document.addEventListener("pointermove", ({ buttons, target, clientX, clientY }) => {
  if (buttons !== 1 || !target.closest?.("[data-arrows]")) return;
  const item = document.elementFromPoint(clientX, clientY)?.closest("[data-arrows] [data-action]");
  if (item && item !== passed && item.closest("[data-arrows]") === dragged) press((passed = item));
});
let dragged, passed;
document.addEventListener("pointerdown", ({ target }) => {
  dragged = target.closest?.("[data-arrows]");
  passed = target.closest?.("[data-action]");
});

// Space presses a button that Tab has reached. One that was merely clicked does not keep the key.
let byPointer = false;
document.addEventListener("pointerdown", () => (byPointer = true));

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (key === "Tab") byPointer = false;
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog")) return;
  const typing = target.matches("textarea, select, input:not([type=range])");
  if (typing && !/^(Page|Escape)/.test(key)) return;
  const ownsArrows = target.closest(`[data-pick], ${GROUPS}`);
  // Some clickers send arrows. So in presenter mode a page gets ← and → only with Shift.
  const isForClicker = !event.shiftKey && (ARROWS[key]?.[1] || (ARROWS[key] && !ownsArrows));
  const onward = isForClicker && (Math.min(...ARROWS[key]) < 0 ? "PageUp" : "PageDown");
  const clicker = document.querySelector(`.clicker [aria-keyshortcuts=${onward}]`);
  if (clicker) {
    event.preventDefault();
    return clicker.click();
  }
  if (ARROWS[key] && target.matches("input, .scroll, [role^=menu], [role^=menu] *")) return;
  const name = key === " " ? "Space" : key;
  if (name === "Space" && !byPointer && target.matches("button, summary, [role=button]")) return;
  const shortcut = [...document.querySelectorAll(".view [aria-keyshortcuts]")].find(
    (button) => button.getAttribute("aria-keyshortcuts").toLowerCase() === name.toLowerCase(),
  );
  if (shortcut && name === "Space") target.blur(); // or the key's release would press it too
  if (shortcut && !(ARROWS[key] && ownsArrows)) shortcut.click();
  else if (!(ARROWS[key] && arrow(target, ARROWS[key]))) return;
  event.preventDefault();
});

// A term's explanation opens beside it, and stays inside the window.
for (const type of ["pointerover", "focusin"]) {
  document.addEventListener(type, ({ target }) => {
    if (!target.matches?.(".term")) return;
    const { left, top, bottom } = target.getBoundingClientRect();
    const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
    const { style } = document.body;
    style.setProperty("--tip-left", `${Math.max(4, Math.min(left, innerWidth - 17.5 * rem))}px`);
    style.setProperty("--tip-top", `${bottom + 6 * rem > innerHeight ? top - 5 * rem : bottom}px`);
  });
}
