// Streamlit renders its whole page anew for each message from the server, which takes longer than
// most answers do. So this reads the messages first: a block that is on the page already is painted
// at once, and Streamlit gets them all afterwards, in their order, as if the network were slow.

const LONGEST_HOLD_MS = 400;
// Field numbers in Streamlit's ForwardMsg, Delta, Element and BidiComponent.
const [NEW_RUN, DELTA, CACHED, RUN_STATUS, NAVIGATION] = [4, 5, 11, 9, 23];
const [ELEMENT, EMPTY, COMPONENT, JSON_DATA] = [3, 2, 59, 10];

// The nested messages and texts in a protocol buffer, by field number.
function fields(bytes = []) {
  const found = {};
  let at = 0;
  function number() {
    let value = 0;
    for (let unit = 1; ; unit *= 128) {
      value += (bytes[at] & 127) * unit;
      if (!(bytes[at++] & 128)) return value;
    }
  }
  while (at < bytes.length) {
    const tag = number();
    const length = { 1: 8, 5: 4 }[tag & 7] ?? number();
    if (tag & 7) found[tag >> 3] = bytes.subarray(at, (at += length));
  }
  return found;
}

// The last data that came for each block, which Streamlit may not have seen yet.
export const newest = new Map();

// `paintNow(data)` says whether it could paint that block without Streamlit.
export function listen(paintNow) {
  const Socket = WebSocket;
  window.WebSocket = class extends Socket {
    constructor(...how) {
      super(...how);
      if (!this.url.endsWith("/_stcore/stream")) return;
      readAhead(this, paintNow);
      // A page that is kept for the Back button would keep the server working for it.
      addEventListener("pagehide", () => this.close(), { once: true });
    }
  };
}

function readAhead(socket, paintNow) {
  const held = [];
  let holding = false;
  let timer;

  function release() {
    clearTimeout(timer);
    holding = false;
    for (const data of held.splice(0)) socket.dispatchEvent(new MessageEvent("message", { data }));
  }

  socket.addEventListener("close", release);
  socket.addEventListener("message", (event) => {
    if (!event.isTrusted) return; // one that was held
    const message = fields(new Uint8Array(event.data));
    const element = fields(fields(message[DELTA])[ELEMENT]);
    const json = fields(element[COMPONENT])[JSON_DATA];
    const data = json && JSON.parse(new TextDecoder().decode(json));
    if (data) newest.set(data.block, data);
    if (message[CACHED]) newest.clear(); // only Streamlit knows what that holds
    if (message[NEW_RUN] && !holding && !document.querySelector(".working")) {
      holding = true;
      timer = setTimeout(release, LONGEST_HOLD_MS);
    }
    if (!holding) return;

    event.stopImmediatePropagation();
    held.push(event.data);
    const isRoutine = [NEW_RUN, RUN_STATUS, NAVIGATION].some((kind) => message[kind]);
    const isLast = data?.copy || !(isRoutine || element[EMPTY] || data);
    if (data && !paintNow(data)) release();
    else if (isLast) requestAnimationFrame(() => setTimeout(release)); // once it is on screen
  });
}
