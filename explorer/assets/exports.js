// The Save menu, which offers whatever is on screen when it opens, and copying the link.
// The code that saves is in save/, and loads on first use.
import { element, isSeen } from "./elements.js";

const FORMATS = {
  png: "An image, for slides and documents",
  svg: "Sharp at any size, and you can edit its text",
};

const pictures = () => [...document.querySelectorAll(".picture:not(.picture *)")];

function item(title, detail, save) {
  const button = element("button", {}, element("b", {}, title), element("span", {}, detail));
  button.onclick = () => {
    const menu = button.closest(".menu");
    menu.querySelector("summary").focus();
    save().catch((error) => {
      fill(menu, note(`Nothing was saved, so please try again. ${error.message}`));
      menu.open = true;
    });
  };
  return button;
}

const note = (text) => element("p", { className: "caption", role: "status" }, text);
const fill = (menu, ...items) => menu.querySelector(".items").replaceChildren(...items);

function offers() {
  if (!pictures().length) return [note("There is no picture here to save.")];
  if (document.documentElement.matches(".veil-pictures"))
    return [note("The picture is hidden for now. You can save it once it is revealed.")];
  const images = Object.entries(FORMATS).map(([format, detail]) =>
    item(`Picture as ${format.toUpperCase()}`, detail, async () =>
      (await import("./save/figure.js")).saveFigure(pictures(), format),
    ),
  );
  const numbers = [...document.querySelectorAll(".picture figure[data-name]")]
    .filter(isSeen)
    .map((figure) => {
      const isChart = figure.matches(".chart");
      return item(
        isChart ? "Numbers as a table" : "Table as CSV",
        figure.dataset.name,
        async () => {
          const { showTable, saveCsv } = await import("./save/tables.js");
          return isChart ? showTable(figure) : saveCsv(figure);
        },
      );
    });
  return [...images, ...numbers];
}

document.addEventListener("click", ({ target }) => {
  const menu = target.closest?.(".menu.save > summary")?.parentElement;
  if (menu && !menu.open) fill(menu, ...offers());
  if (target.dataset?.copy) {
    document.getElementById(target.dataset.copy).select();
    // The clipboard API needs HTTPS, which a classroom's server rarely has.
    target.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl-C";
  }
});
