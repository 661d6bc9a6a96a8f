// What Streamlit is given as the component: it loads view.js once, and hands it every block.
// Old browsers must be able to read this file, so it keeps to old syntax. It also awaits nothing
// at its top level: before Safari 27 that fails, as Streamlit imports it once for each block.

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
  if (document.getElementById("too-old")) return Promise.resolve(() => {}); // see too_old.js
  // Our files lie beside the address that was first opened, as Streamlit's own do.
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
