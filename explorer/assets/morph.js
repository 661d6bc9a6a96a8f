// Makes the page match new HTML by changing only what differs, so that focus and motion survive.

export function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

export function morph(root, html) {
  patchChildren(root, parse(html));
}

export function patch(old, fresh) {
  if (old.nodeName !== fresh.nodeName || old.name !== fresh.name) return old.replaceWith(fresh);
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  for (const { name } of [...old.attributes]) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  if (old.localName !== "x-plot") patchChildren(old, fresh);
}

function patchChildren(old, fresh) {
  const before = [...old.childNodes];
  const after = [...fresh.childNodes];
  after.forEach((node, at) => (before[at] ? patch(before[at], node) : old.append(node)));
  before.slice(after.length).forEach((node) => node.remove());
}
