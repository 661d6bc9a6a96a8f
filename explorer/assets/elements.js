// Making an element, and asking whether one can be seen.

export function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

export const isSeen = (node) =>
  node.checkVisibility() && getComputedStyle(node).visibility === "visible";
