// What Streamlit is given as the component: it loads view.js once, and hands it every block.
// Old browsers must be able to read this file, so it keeps to old syntax. It also awaits nothing
// at its top level: before Safari 27 that fails, as Streamlit imports it once for each block.
const TOO_OLD =
  "This browser is too old for GPT Explorer. It needs Safari 17.5 (iOS 17.5 on an iPhone or " +
  "iPad), Chrome 123, Edge 123, Firefox 121, or a newer version.";
const NEEDED_CSS = [
  "(color: light-dark(red, blue))",
  "(color: color-mix(in srgb, red, blue))",
  "(container-type: inline-size)",
  "(grid-template-columns: subgrid)",
  "selector(:has(a))",
];

function isNewEnough() {
  const hasStyles = NEEDED_CSS.every((feature) => CSS.supports(feature));
  return hasStyles && "toWellFormed" in String.prototype && "ariaPressed" in Element.prototype;
}

function sayTooOld() {
  const message = document.createElement("p");
  message.textContent = TOO_OLD;
  message.setAttribute("role", "alert");
  message.style.cssText =
    "position: fixed; top: 0; right: 0; bottom: 0; left: 0; z-index: 2000000; margin: 0;" +
    "padding: 2em; font: 1.25em/1.5 sans-serif; color: black; background: white";
  document.body.appendChild(message);
}

// Only a server started with --dev states a version.
function reloadOnChange(opened) {
  const version = (opened.serverTiming || []).find((entry) => entry.name === "version");
  if (!version) return;
  function compare(answer) {
    if (answer.headers.get("Server-Timing").endsWith("=" + version.description)) askSoon();
    else location.reload();
  }
  function askSoon() {
    const icon = new URL("assets/icon.svg", opened.name);
    setTimeout(() => fetch(icon, { cache: "no-store" }).then(compare).catch(askSoon), 500);
  }
  askSoon();
}

// Resolves to the function that paints a block.
function start() {
  if (!isNewEnough()) {
    sayTooOld();
    return Promise.resolve(() => {});
  }
  // Under a prefix, Streamlit later shortens "/gpt/" to "/gpt", which is no base for our files.
  const opened = performance.getEntriesByType("navigation")[0];
  reloadOnChange(opened);
  return import(new URL("assets/view.js", opened.name)).then((view) =>
    view.styled.then(() => view.default),
  );
}

// All blocks wait on one promise, so they are painted in the order in which they came.
export default function boot(block) {
  window.explorerStarted = window.explorerStarted || start();
  return window.explorerStarted.then((paint) => {
    if (block.parentElement.isConnected) paint(block);
  });
}
