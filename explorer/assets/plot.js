// <x-plot figure> draws a Plotly figure that Python built, in the page's colours and type size.

// Plotly is large, so it loads after the page's first paint, while the server loads the model.
let load;
const loaded = new Promise((onload) => {
  const src = new URL("../plotly/plotly.min.js", import.meta.url);
  const script = Object.assign(document.createElement("script"), { src, onload });
  load = () => setTimeout(() => document.head.append(script), 100);
});

const probe = document.body.appendChild(document.createElement("i"));
let look = { key: null, scale: 1, colours: {} };

function colour(name) {
  if (!look.colours[name]) {
    probe.style.color = name;
    look.colours[name] = getComputedStyle(probe).color;
  }
  return look.colours[name];
}

// Only keys that hold a colour or a size are touched, never a user's text.
function dress(key, value) {
  const resolve = (item) =>
    Array.isArray(item) ? item.map(resolve) : item?.startsWith?.("var(") ? colour(item) : item;
  if (/color/.test(key)) return resolve(value);
  if (/font$/.test(key) && value.size) value.size *= look.scale;
  if (key === "margin") for (const side of "lrtb") value[side] *= look.scale;
  return value;
}

export function redrawAll() {
  const root = document.documentElement;
  const scale = root.matches(".presenting") && innerWidth > 900 ? 1.25 : 1;
  const key = `${root.dataset.scheme} ${scale}`;
  if (key === look.key) return;
  if (!look.key) load();
  look = { key, scale, colours: {} };
  root.style.setProperty("--scale", scale);
  document.querySelectorAll("x-plot").forEach((plot) => plot.draw());
}

const isWriting = (trace) => trace.mode === "text";

// Plotly measures every piece of text, which takes as long as all the rest of a figure. On screen,
// a text trace is placed here instead. Its text is HTML that Python has escaped, as Plotly needs.
function write({ x, y, text, textfont, textposition }, layout) {
  const { l, r, t, b } = layout.margin;
  const share = (value, [from, to]) => (value - from) / (to - from);
  const each = (value, at) => (Array.isArray(value) ? value[at] : value);
  const font = `${textfont.size}px ${textfont.family ?? layout.font.family}`;
  const spans = x.map((_, at) => {
    const left = l + share(x[at], layout.xaxis.range) * (layout.width - l - r);
    const top = t + (1 - share(y[at], layout.yaxis.range)) * (layout.height - t - b);
    const shift = { "middle right": 0, "middle left": -100 }[each(textposition, at)] ?? -50;
    const place = `left:${left}px;top:${top}px;translate:${shift}% -50%`;
    return `<span style='${place};font:${font};color:${each(textfont.color, at)}'>${each(text, at)}</span>`;
  });
  return spans.join("");
}

const resizes = new ResizeObserver((changes) => changes.forEach(({ target }) => target.fit()));

customElements.define(
  "x-plot",
  class extends HTMLElement {
    static observedAttributes = ["figure"];

    connectedCallback() {
      this.canvas ??= this.appendChild(document.createElement("div"));
      this.writing ??= this.appendChild(document.createElement("div"));
      this.writing.className = "writing";
      resizes.observe(this);
    }

    disconnectedCallback() {
      resizes.unobserve(this);
      window.Plotly?.purge(this.canvas);
    }

    attributeChangedCallback() {
      if (!this.size) return;
      // The overview of heads waits until the main picture is on screen.
      if (this.closest(".heads")) requestAnimationFrame(() => setTimeout(() => this.draw(), 16));
      else this.draw();
    }

    fit() {
      const size = { width: this.clientWidth, height: this.clientHeight };
      if (!size.width || JSON.stringify(size) === JSON.stringify(this.size)) return;
      this.size = size;
      this.draw();
    }

    get figure() {
      const figure = JSON.parse(this.getAttribute("figure"), dress);
      Object.assign(figure.layout, this.size);
      // Writing in cells says which widths it suits: from `needs` pixels up, or `below` some.
      const width = this.size.width / look.scale;
      figure.data = figure.data.filter(({ meta }) => !(width < meta?.needs || width >= meta?.below));
      return figure;
    }

    draw() {
      if (!window.Plotly) return loaded.then(() => this.draw());
      if (!this.isConnected || !this.size) return;
      const { data, layout } = this.figure;
      const staticPlot = !layout.hovermode;
      this.writing.innerHTML = data.filter(isWriting).map((trace) => write(trace, layout)).join("");
      const drawn = data.filter((trace) => !isWriting(trace));
      Plotly.react(this.canvas, drawn, layout, { displayModeBar: false, staticPlot });
    }

    async image(format) {
      const { data, layout } = this.figure;
      layout.paper_bgcolor = colour("var(--paper)");
      return Plotly.toImage({ data, layout }, { format, ...this.size, scale: format === "png" ? 2 : 1 });
    }
  },
);
