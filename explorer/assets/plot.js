// <x-plot figure> draws a Plotly figure that Python built, in the page's colours and type size.
import { element } from "./elements.js";
import { morph } from "./morph.js";
import { liftWriting } from "./writing.js";

// Nothing can be drawn while Plotly starts. So it starts only when a chart needs it or the visitor
// would not notice: all is still, or it has been fetched already and the server is busy.
const PLOTLY = new URL("../plotly/plotly.min.js", import.meta.url);
let started;

function startPlotly() {
  started ??= new Promise((onload) =>
    window.Plotly ? onload() : document.head.append(element("script", { src: PLOTLY, onload })),
  );
  return started;
}

function startPlotlyWhenIdle() {
  const isMoving = document.getAnimations().some(({ playState }) => playState === "running");
  const isStill = "settled" in document.documentElement.dataset && !isMoving;
  const isFetched = document.querySelector("link[href$='plotly.min.js']");
  if (isStill || (isFetched && document.querySelector(".working"))) startPlotly();
  else if (!started) setTimeout(startPlotlyWhenIdle, 250);
}

const probe = document.body.appendChild(document.createElement("span"));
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
  const least = root.matches(".presenting") && innerWidth > 900 ? 1.25 : 1;
  const scale = Math.max(least, parseFloat(getComputedStyle(root).fontSize) / 16);
  const key = `${root.dataset.scheme} ${scale}`;
  if (key === look.key) return;
  if (!look.key) setTimeout(startPlotlyWhenIdle, 250);
  look = { key, scale, colours: {} };
  root.style.setProperty("--scale", scale);
  document.querySelectorAll("x-plot").forEach((plot) => (plot.drawn = plot.draw()));
}

addEventListener("resize", () => look.key && redrawAll());

const nextFrame = () => new Promise(requestAnimationFrame);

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
      startPlotly();
    }

    disconnectedCallback() {
      resizes.unobserve(this);
      window.Plotly?.purge(this.canvas);
    }

    // It waits for the frame, when all that decides its size is in place, and so is drawn once.
    attributeChangedCallback() {
      if (!this.size || this.isDue) return;
      this.isDue = true;
      this.drawn = nextFrame().then(async () => {
        if (this.closest(".heads")) await nextFrame(); // the main picture comes first
        this.isDue = false;
        this.measure();
        await this.draw();
      });
    }

    // Says whether the size has changed.
    measure() {
      const size = { width: this.clientWidth, height: this.clientHeight };
      if (!size.width || JSON.stringify(size) === JSON.stringify(this.size)) return false;
      return Boolean((this.size = size));
    }

    fit() {
      if (!this.measure() || this.isDue) return;
      if (this.closest(".heads")) this.attributeChangedCallback();
      else this.drawn = this.draw();
    }

    get figure() {
      const figure = JSON.parse(this.getAttribute("figure"), dress);
      Object.assign(figure.layout, this.size);
      // Writing in cells says which widths it suits: from `needs` pixels up, or `below` some.
      const width = this.size.width / look.scale;
      figure.data = figure.data.filter(
        ({ meta }) => !(width < meta?.needs || width >= meta?.below),
      );
      return figure;
    }

    async draw() {
      if (!window.Plotly) await startPlotly();
      if (!this.isConnected || !this.size) return;
      const { figure } = this;
      const writing = liftWriting(figure);
      const staticPlot = !figure.layout.hovermode;
      const options = { displayModeBar: false, staticPlot };
      const plot = () => Plotly.react(this.canvas, figure.data, figure.layout, options);
      // Bars that glide start from where they are, so the first frame need not wait for them.
      const glides = this.closest(".candidates") && this.canvas.firstChild;
      const plotted = glides ? nextFrame().then(() => this.isConnected && plot()) : plot();
      morph(this.writing, writing); // after Plotly, which would lay it out over and over
      await plotted;
    }
  },
);
