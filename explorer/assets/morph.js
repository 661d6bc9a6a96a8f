// Makes the page match new HTML by changing only what differs, so that focus and motion survive.
// An element whose `data-key` changes is replaced, which starts its animations afresh.

export function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

export function morph(root, html) {
  patchChildren(root, parse(html));
}

const isSame = (old, fresh) =>
  old.nodeName === fresh.nodeName &&
  old.name === fresh.name &&
  old.dataset?.key === fresh.dataset?.key;

export function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return; // far quicker than a walk, and true of most
  if (!isSame(old, fresh)) return old.replaceWith(fresh);
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  for (const { name } of [...old.attributes]) {
    if (!fresh.hasAttribute(name) && name !== "open") old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  if (!old.matches("x-plot, [data-filled-by-script]")) patchChildren(old, fresh);
}

function patchChildren(old, fresh) {
  const before = [...old.childNodes];
  const after = [...fresh.childNodes];
  after.forEach((node, at) => (before[at] ? patch(before[at], node) : old.append(node)));
  before.slice(after.length).forEach((node) => node.remove());
}
