// This tab's copy of every page's settings. It outlives a reload or the server, and holds what is
// too long for the address.
const KEY = "gpt-explorer";

let pages = {}; // path: {mark, settings}
let handedOver = false; // the server has been given what was stored

const field = (name) =>
  Object.fromEntries(Object.entries(pages).map(([path, page]) => [path, page[name]]));

export const marks = () => field("mark");

export function restored() {
  handedOver = true;
  return field("settings");
}

// Storage may be full or switched off. The copy in memory still outlives the server.
function store() {
  try {
    sessionStorage.setItem(KEY, JSON.stringify(pages));
  } catch {}
}

// After a reload, the new visit's empty settings may come before the header that asks for the old.
export function keep(changed) {
  pages = handedOver ? { ...pages, ...changed } : { ...changed, ...pages };
}

try {
  const followedLink = performance.getEntriesByType("navigation")[0].type === "navigate";
  if (!followedLink) pages = JSON.parse(sessionStorage.getItem(KEY)) ?? {};
} catch {}

addEventListener("pagehide", store);
document.addEventListener("visibilitychange", store); // a phone may drop a tab that is out of sight
