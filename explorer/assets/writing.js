// Plotly measures every piece of text, which takes longer than all the rest of a figure. So text
// traces and token ticks are placed here.
// The text is HTML that Python has escaped, as Plotly needs it too.

const share = (value, [from, to]) => (value - from) / (to - from);
const each = (value, at) => (Array.isArray(value) ? value[at] : value);
const hasTokens = (axis) => axis.ticktext && axis.range && axis.tickfont?.family;

// Takes the writing out of a figure, and returns it as HTML.
export function liftWriting(figure) {
  const { xaxis, yaxis, margin, width, height, font } = figure.layout;
  const across = (x) => margin.l + share(x, xaxis.range) * (width - margin.l - margin.r);
  const down = (y) => height - margin.b - share(y, yaxis.range) * (height - margin.t - margin.b);
  const spans = [];

  // `anchor` is the point of the text that lies at (left, top): 0 its start, 1 its end.
  function write(kind, text, left, top, anchor, { size, family = font.family, color }, angle = 0) {
    const place = `left:${left}px;top:${top}px;transform:rotate(${angle}deg) translate(${-100 * anchor}%,-50%)`;
    spans.push(
      `<span class=${kind} style='${place};font:${size}px/1.1 ${family};color:${color}'><bdi>${text}</bdi></span>`,
    );
  }

  function liftTicks(axis, room, writeTick) {
    axis.tickvals.forEach((value, at) => writeTick(axis.ticktext[at], value));
    axis.showticklabels = false;
    if (axis.title) axis.title.standoff = room - axis.title.font.size * 1.5;
  }

  for (const { x, y, text, textfont, textposition } of figure.data.filter(
    ({ mode }) => mode === "text",
  )) {
    x.forEach((_, at) => {
      const anchor = { "middle right": 0, "middle left": 1 }[each(textposition, at)] ?? 0.5;
      const look = { ...textfont, color: each(textfont.color, at) };
      write("value", each(text, at), across(x[at]), down(y[at]), anchor, look);
    });
  }
  figure.data = figure.data.filter(({ mode }) => mode !== "text");

  if (hasTokens(yaxis)) {
    liftTicks(yaxis, margin.l, (text, y) =>
      write("ytick", text, margin.l - 7, down(y), 1, yaxis.tickfont),
    );
  }
  if (hasTokens(xaxis) && xaxis.side === "top") {
    const { tickangle: angle, tickfont } = xaxis;
    const top = margin.t - tickfont.size * 0.8;
    liftTicks(xaxis, margin.t, (text, x) =>
      write("xtick", text, across(x), top, angle ? 0 : 0.5, tickfont, angle),
    );
  }
  return spans.join("");
}
