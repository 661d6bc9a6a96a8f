// <x-count src> keeps showing the line at that address: how many of a class have answered.
const EVERY_MS = 400;

customElements.define(
  "x-count",
  class extends HTMLElement {
    async connectedCallback() {
      while (this.isConnected) {
        try {
          const answer = await fetch(this.getAttribute("src"), { cache: "no-store" });
          const line = await answer.text();
          if (answer.ok && line !== this.textContent) this.textContent = line;
        } catch {} // the server may be restarting
        await new Promise((resolve) => setTimeout(resolve, EVERY_MS));
      }
    }
  },
);
