// A menu closes when one of its buttons is pressed, on a click elsewhere, and on Escape.
const openMenus = () => document.querySelectorAll("details.menu[open]");

document.addEventListener("click", ({ target }) => {
  for (const menu of openMenus()) {
    if (!menu.contains(target) || target.closest("button")) menu.open = false;
  }
});

document.addEventListener(
  "keydown",
  (event) => {
    const [menu] = openMenus();
    if (event.key !== "Escape" || !menu) return;
    event.stopPropagation();
    menu.open = false;
    menu.querySelector("summary").focus();
  },
  { capture: true },
);
