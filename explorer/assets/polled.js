// <x-polled src ms> keeps showing the line at an address, such as how many students have answered.
customElements.define(
  "x-polled",
  class extends HTMLElement {
    async connectedCallback() {
      while (this.isConnected) {
        try {
          const answer = await fetch(this.getAttribute("src"), { cache: "no-store" });
          const line = await answer.text();
          if (answer.ok && line !== this.textContent) this.textContent = line;
        } catch {} // the server may be restarting
        await new Promise((resolve) => setTimeout(resolve, this.getAttribute("ms")));
      }
    }
  },
);
