// Plotly measures every piece of text, which takes longer than all the rest of a figure. So text
// traces, and the ticks and titles whose places Python has given, are placed here.
// The text is HTML that Python has escaped, as Plotly needs it too.

const share = (value, [from, to]) => (value - from) / (to - from);
const each = (value, at) => (Array.isArray(value) ? value[at] : value);
const hasTokens = (axis) => axis.ticktext && axis.range && axis.tickfont?.family;

// Takes the writing out of a figure, and returns it as HTML.
export function liftWriting(figure) {
  const { xaxis, yaxis, margin, width, height, font } = figure.layout;
  const across = (x) => margin.l + share(x, xaxis.range) * (width - margin.l - margin.r);
  const down = (y) => height - margin.b - share(y, yaxis.range) * (height - margin.t - margin.b);
  const [centre, middle] = [(margin.l + width - margin.r) / 2, (margin.t + height - margin.b) / 2];
  const spans = [];

  // `anchor` is the point of the text that lies at (left, top): 0 its start, 1 its end.
  function write(kind, text, left, top, anchor, { size, family = font.family, color }, angle = 0) {
    const place = `left:${left}px;top:${top}px;transform:rotate(${angle}deg) translate(${-100 * anchor}%,-50%)`;
    spans.push(
      `<span class=${kind} style='${place};font:${size}px/1.1 ${family};color:${color}'><bdi>${text}</bdi></span>`,
    );
  }

  const muted = (look) => ({ ...font, ...look });

  function liftAxis(axis, writeTick, writeTitle) {
    axis.tickvals.forEach((value, at) => writeTick(axis.ticktext[at], value));
    if (axis.title) writeTitle(axis.title.text, muted(axis.title.font));
    Object.assign(axis, { showticklabels: false, title: undefined });
  }

  function liftColourBar(trace) {
    const { tickvals, ticktext, tickfont, title, thickness, len, xpad } = trace.colorbar;
    const [left, length] = [width - margin.r + xpad, len * (height - margin.t - margin.b) - 20];
    const stops = trace.colorscale.map(([at, colour]) => `${colour} ${100 * at}%`);
    const box = `left:${left}px;top:${middle - length / 2}px;width:${thickness}px;height:${length}px`;
    spans.push(
      `<span class=colorbar style='${box};background:linear-gradient(to top,${stops})'></span>`,
    );
    tickvals.forEach((value, at) => {
      const top = middle + (0.5 - share(value, [trace.zmin, trace.zmax])) * length;
      write("colorbar", ticktext[at], left + thickness + 3, top, 0, muted(tickfont));
    });
    write(
      "colorbar",
      title.text,
      width - title.font.size * 0.7,
      middle,
      0.5,
      muted(title.font),
      -90,
    );
    trace.showscale = false;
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

  figure.data
    .filter((trace) => trace.colorbar?.ticktext && trace.showscale !== false)
    .forEach(liftColourBar);

  if (hasTokens(yaxis)) {
    liftAxis(
      yaxis,
      (text, y) => write("ytick", text, margin.l - 7, down(y), 1, yaxis.tickfont),
      (text, look) => write("g-ytitle", text, look.size * 0.8, middle, 0.5, look, -90),
    );
  }
  if (hasTokens(xaxis) && xaxis.side === "top") {
    const { tickangle: angle, tickfont } = xaxis;
    const top = margin.t - tickfont.size * 0.8;
    liftAxis(
      xaxis,
      (text, x) => write("xtick", text, across(x), top, angle ? 0 : 0.5, tickfont, angle),
      (text, look) => write("g-xtitle", text, centre, look.size * 0.8, 0.5, look),
    );
  }
  return spans.join("");
}
