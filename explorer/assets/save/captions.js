// The words that let a saved picture stand alone: its title, text, model, settings and verdict.
import { element, isSeen } from "../elements.js";

const TEXT_BOXES = ".sentence .sheet textarea";
const LONGEST_TEXT = 360;
const LONGEST_VALUE = 120;
// Controls here choose the page, an example or the lesson's stop. They are not the picture's.
const ELSEWHERE = "nav *, .title *, .examples *, .lesson *, .clicker *, .share *, .invitation *";

const all = (selector) => [...document.querySelectorAll(`.view :is(${selector})`)];
const own = (selector) => all(selector).filter((node) => !node.matches(ELSEWHERE));
const setBy = (node) => Object.entries(JSON.parse(node.dataset.action ?? "{}").set ?? {});
const spoken = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");

function shortened(text, longest) {
  const letters = [...text];
  const ends = [letters.slice(0, longest / 2), letters.slice(-longest / 2)];
  return letters.length > longest ? ends.map((end) => end.join("")).join(" … ") : text;
}

export function title() {
  const tabs = all('.tabs > [aria-pressed="true"]');
  return [...all("h1"), ...tabs].map((node) => node.textContent).join(": ");
}

// Each of these yields [a setting's name, its label, its value as the page shows it].
function* fields(address) {
  for (const box of own(".field [name]")) {
    if (!isSeen(box) && !address.has(box.name)) continue; // folded away, and at its default
    const label = box.closest(".field").firstElementChild.cloneNode(true);
    const shown = label.querySelector("b") ?? box.selectedOptions?.[0];
    label.querySelector("b")?.remove();
    yield [
      box.name,
      label.textContent.replace(/ \(.*/, ""),
      shown?.textContent ?? box.dataset.value,
    ];
  }
  for (const button of own('.segments > [aria-pressed="true"]'))
    yield [setBy(button)[0]?.[0], button.parentElement.ariaLabel, button.textContent];
}

// A picture marks its own selection, so that is spelled out only if the visitor has moved it.
function* selections(address) {
  for (const chip of own(".strip:not(.picture *) > .selected[data-action]"))
    yield [setBy(chip)[0]?.[0], chip.parentElement.ariaLabel, chip.firstChild.textContent];
  for (const stage of own("[data-pick]")) {
    for (const { name, label, count, at, last } of Object.values(JSON.parse(stage.dataset.pick)))
      if (address.has(name)) yield [name, label, last && at === count - 1 ? last : at];
  }
}

// A number or a word in the address, if a click on this screen could set it.
function* linked(address) {
  for (const [name] of own("[data-action]:not(a)").flatMap(setBy))
    yield [name, "", address.get(name)?.match(/^(\d+|[a-z-]+)$/)?.[0]];
}

// A page may offer models that this picture does not use. If it names some, those are the ones.
function models(chosenHere) {
  const offered = all(".picker > span").map(({ textContent }) => textContent);
  const shown = own(".picture, .verdict").map(({ textContent }) => textContent);
  const named = offered.filter((model) => shown.some((text) => text.includes(model)));
  if (named.length || !chosenHere) return (named.length ? named : offered).join(" and ");
  // A switch that says only "GPT" means the model in the picker labelled "GPT model".
  const picker = all(".picker select").find(({ ariaLabel }) => ariaLabel === `${chosenHere} model`);
  return picker?.previousElementSibling.textContent ?? chosenHere;
}

// A map from each label to its value.
function settings() {
  const address = new URLSearchParams(location.search);
  const names = new Set(["panel", ...all(TEXT_BOXES).map(({ name }) => name)]);
  const found = new Map([["Model"]]);
  const stated = [...fields(address), ...selections(address), ...linked(address)];
  for (const [name, label, value] of stated) {
    if (names.has(name) || (value ?? "") === "") continue;
    names.add(name);
    const isTaken = found.get(label) !== undefined;
    found.set((!isTaken && label?.trim()) || spoken(name), shortened(`${value}`, LONGEST_VALUE));
  }
  return found.set("Model", models(found.get("Model")));
}

// The text that the picture was made from, which may not be what is being typed.
function text(box) {
  const marked = document.getElementById(`${box.name}-continued`)?.cloneNode(true).childNodes;
  const parts = marked ?? [element("span", { className: "own" }, box.dataset.value)];
  const made = element("p", { className: "text", dir: "auto" }, ...parts);
  const walker = document.createTreeWalker(made.firstChild, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    walker.currentNode.data = shortened(walker.currentNode.data, LONGEST_TEXT);
  }
  made.classList.toggle("long", made.textContent.length > LONGEST_TEXT / 2);
  return made;
}

export const wholeText = () =>
  all(TEXT_BOXES)
    .map((box) => box.dataset.value)
    .join("\n");

export function above() {
  const listed = [...settings()]
    .filter(([, value]) => value)
    .map(([label, value]) =>
      element("span", {}, `${label}: `, element("b", {}, element("bdi", {}, value))),
    );
  return [
    element("header", {}, element("h2", {}, title()), ...listed),
    ...all(TEXT_BOXES).map(text),
  ];
}

export const below = () =>
  own(":is(.stats, .verdict):not(.picture *)")
    .filter(isSeen)
    .map((part) => part.cloneNode(true));
