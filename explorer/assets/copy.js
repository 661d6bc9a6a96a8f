// This tab's copy of every page's settings. It outlives a reload or the server, and holds what is
// too long for the address.
const KEY = "gpt-explorer";

let pages = {}; // path: {mark, settings}

const field = (name) =>
  Object.fromEntries(Object.entries(pages).map(([path, page]) => [path, page[name]]));

export const marks = () => field("mark");
export const restored = () => field("settings");

// Storage may be full or switched off. The copy in memory still outlives the server.
function store() {
  try {
    sessionStorage.setItem(KEY, JSON.stringify(pages));
  } catch {}
}

export function keep(changed) {
  Object.assign(pages, changed);
}

try {
  const followedLink = performance.getEntriesByType("navigation")[0].type === "navigate";
  if (!followedLink) pages = JSON.parse(sessionStorage.getItem(KEY)) ?? {};
} catch {}

addEventListener("pagehide", store);
document.addEventListener("visibilitychange", store); // a phone may drop a tab that is out of sight
