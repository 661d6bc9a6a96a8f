// Sends numbered actions to the server, which takes each in once. The next message waits for the
// last one's receipt, so none is lost when a newer run replaces an older one.
import { marks, restored } from "./copy.js";
import { handOver, keepProgress } from "./progress.js";

const RESEND_MS = 3000;

let post; // Streamlit's way to send a message
let visit;
let page;
let unanswered = [];
let timer;
let restoredAt = 0; // the action that brought this visit what the browser had stored
let awaited = 0; // the newest action that has been sent
export let latest = 0; // the newest that has been made

export const allAnswered = () => !unanswered.length;
const isUnderWay = () => unanswered[0]?.seq <= awaited;

function send() {
  clearTimeout(timer);
  if (allAnswered() || !post) return; // until the server has started, actions wait here
  awaited = latest;
  post("message", { visit, actions: unanswered, marks: marks() });
  timer = setTimeout(send, RESEND_MS);
}

// `action` is {set, do}, with `to` if it leads to a page; or {copy}; or {}, to ask again.
// With a pause, others that follow it share its message.
export function enqueue(action, pause = 0) {
  const underWay = isUnderWay();
  unanswered.push({ seq: ++latest, on: page, ...action });
  delete document.documentElement.dataset.settled;
  if (underWay) return;
  clearTimeout(timer);
  if (pause) timer = setTimeout(send, pause);
  else send();
}

// Each header says which visit and page this is, and the last action that was taken in.
export function receipt(header, setStateValue) {
  const isNewVisit = visit !== header.visit; // a reload, or a restarted server
  const wasUnderWay = isUnderWay();
  ({ visit, page } = header);
  post = setStateValue;
  unanswered = unanswered.filter(({ seq }) => seq > header.seq);

  if (isNewVisit) {
    const copy = restored();
    const waiting = unanswered.splice(0); // the new server ignored what was meant for the old one
    const progress = handOver();
    const restores = header.incomplete || progress || Object.keys(copy).length;
    if (restores) waiting.unshift({ copy, do: progress && { progress } });
    restoredAt = restores ? latest + 1 : 0;
    unanswered = waiting.map((action) => ({ ...action, seq: ++latest }));
    if (waiting.length) delete document.documentElement.dataset.settled;
    send();
  } else if (wasUnderWay && header.seq >= awaited) send();
  if (header.seq >= restoredAt) keepProgress(header.progress);
}
