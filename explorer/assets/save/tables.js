// A chart's numbers as a table in a dialog, and any table as CSV.
import { element } from "../elements.js";
import { download } from "./download.js";

// A spreadsheet runs a cell that starts with one of these as a formula, unless it is a number.
function csvCell(cell) {
  let text = cell.textContent;
  const isToken = cell.querySelector(".chip") || cell.matches(".token");
  if (!isToken && /^−?[\d,]+(\.\d+)?%?$/.test(text))
    text = text.replace("−", "-").replaceAll(",", "");
  const isNumber = !isToken && text !== "" && Number.isFinite(Number(text));
  if (!isNumber && /^[=+\-@\t\r\n]/.test(text)) text = `'${text}`;
  return `"${text.replaceAll('"', '""')}"`;
}

export function saveCsv(figure) {
  const rows = [...figure.querySelector("table").rows];
  const csv = rows.map((row) => [...row.cells].map(csvCell).join(",")).join("\r\n");
  download(new Blob([`\ufeff${csv}\r\n`], { type: "text/csv" }), figure.dataset.name, "csv");
}

// A heatmap's table gives only its labels: the numbers are those of its trace named "grid".
export function showTable(chart) {
  const { data, table } = chart.querySelector("x-plot").figure;
  const grid = table.grid && data.find((trace) => trace.name === "grid").z;
  const rows = table.rows.map((row, at) => (grid ? [row, ...grid[at]] : row));
  const cell = (name) => (value) =>
    element(
      name,
      { className: typeof value === "string" ? "token" : "" },
      value ?? table.empty ?? "",
    );
  const head = element("thead", {}, element("tr", {}, ...table.head.map(cell("th"))));
  const body = rows.map(([first, ...rest]) =>
    element("tr", {}, cell("th")(first), ...rest.map(cell("td"))),
  );
  const scroll = element("div", { className: "scroll", tabIndex: 0 });
  scroll.append(element("table", {}, head, element("tbody", {}, ...body)));
  const figure = element("figure", { className: "table" }, scroll);
  const title = (figure.dataset.name = chart.dataset.name);
  const dialog = element("dialog", {
    className: "view",
    ariaLabel: title,
    onclose: () => dialog.remove(),
  });
  dialog.append(
    element("h2", {}, title),
    figure,
    element(
      "button",
      { className: "button primary", onclick: () => saveCsv(figure) },
      "Save as CSV",
    ),
    element("button", { className: "button", onclick: () => dialog.close() }, "Close"),
  );
  document.querySelector(".stApp").appendChild(dialog).showModal();
}
