// A student's answers and places in the lessons, kept in this browser: see lessons/saved.py.
// Only what has changed is written, so that one tab never undoes another's.
const KEY = "gpt-explorer-progress";
const VERSION = 1;
const PARTS = ["answers", "places"];

const fresh = () => ({ version: VERSION, answers: {}, places: {} });
let kept = fresh(); // storage may be full or switched off, and this still outlives the server
let known = fresh(); // what the server last said, or was given

function load() {
  try {
    const stored = JSON.parse(localStorage.getItem(KEY));
    if (stored?.version === VERSION) kept = { ...fresh(), ...stored };
  } catch {}
  return kept;
}

function store() {
  try {
    localStorage.setItem(KEY, JSON.stringify(kept));
  } catch {}
}

// What a new visit should start from, as text; nothing if no lesson has been begun.
export function handOver() {
  known = structuredClone(load());
  if (PARTS.some((part) => Object.keys(known[part]).length)) return JSON.stringify(known);
}

export function keepProgress(now) {
  const changes = PARTS.flatMap((part) =>
    Object.keys({ ...known[part], ...now[part] })
      .filter((name) => known[part][name] !== now[part][name])
      .map((name) => [part, name]),
  );
  const hasMoved = known.latest && known.latest !== now.latest;
  known = now;
  if (!changes.length && !hasMoved) return;
  load().latest = now.latest;
  for (const [part, name] of changes) {
    if (name in now[part]) kept[part][name] = now[part][name];
    else delete kept[part][name];
  }
  store();
}

// The predictions that a student made in a live class.
export function keepAnswers(answers) {
  Object.assign(load().answers, answers);
  store();
}
