// A student's page in a live class. The server sends the whole screen, so a late joiner, a reload
// and a phone that has slept all catch up in the same way: by connecting.
import { morph } from "./morph.js";
import { keepAnswers } from "./progress.js";
import { finishStills } from "./still.js";

const SILENCE_MS = 35_000; // the server speaks at least every 15 s
const REFUSED = 4000;

const root = document.getElementById("screen");
const connection = document.getElementById("connection");
let socket, timer;
let screen = { closed: [] };
let votes = {}; // those that the server has counted, by stop
let pending = null; // a vote that it has not yet confirmed
let unpacking = Promise.resolve();

function connect() {
  if (socket) socket.onclose = socket.onmessage = null;
  socket?.close();
  const url = new URL(`join/follow?code=${root.dataset.code}`, location);
  socket = new WebSocket(url.href.replace("http", "ws"));
  socket.onopen = sendVote;
  socket.onmessage = receive;
  socket.onclose = ({ code, reason }) => {
    connection.textContent = code === REFUSED ? reason : "Reconnecting…";
    connectIn(code === REFUSED ? SILENCE_MS : 500 + 1500 * Math.random());
  };
  connectIn(SILENCE_MS);
}

function connectIn(ms) {
  clearTimeout(timer);
  timer = setTimeout(connect, ms);
}

function sendVote() {
  if (pending && socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(pending));
}

function receive({ data }) {
  connection.textContent = "";
  connectIn(SILENCE_MS);
  if (data instanceof Blob) {
    const unpacked = new Response(data.stream().pipeThrough(new DecompressionStream("gzip")));
    unpacking = unpacking.then(() => unpacked.json()).then(show, console.error);
  } else if (data) {
    votes = JSON.parse(data);
    if (pending && votes[pending.stop] === pending.choice) pending = null;
    showOwn();
  }
}

function show(next) {
  if (next.stop !== screen.stop) scrollTo(0, 0);
  screen = next;
  morph(root, screen.html);
  finishStills();
  showOwn();
}

function showOwn() {
  const isClosed = screen.closed.includes(screen.stop);
  const waiting = pending?.stop === screen.stop ? pending?.choice : null;
  const counted = votes[screen.stop];
  const chosen = isClosed ? counted : (waiting ?? counted);
  for (const element of root.querySelectorAll("[data-choice]")) {
    element.classList.toggle("own", element.dataset.choice === chosen);
    if (element.matches("button")) element.ariaPressed = element.dataset.choice === chosen;
  }
  const line = document.getElementById("own");
  if (line) line.textContent = remark(isClosed, waiting, counted);
  keepAnswers(Object.fromEntries(Object.entries(votes).filter(([stop]) => screen.closed.includes(stop))));
}

function remark(isClosed, waiting, counted) {
  if (isClosed && waiting) return "Your last tap came after the reveal, so it was not counted.";
  if (isClosed) return counted ? "" : "You made no prediction here.";
  if (waiting) return "Sending…";
  return counted ? "Counted. You can change it until the reveal." : "Tap one. It is anonymous.";
}

root.addEventListener("click", ({ target }) => {
  // The projector's controls do nothing here, so a tap on one leads to where they work.
  if (target.closest(".still :is(.sentence, .toolbar)")) root.querySelector("footer a")?.click();
  const choice = target.closest("button[data-choice]")?.dataset.choice;
  if (choice === undefined) return;
  pending = { stop: screen.stop, choice };
  sendVote();
  showOwn();
});

const dark = matchMedia("(prefers-color-scheme: dark)");
dark.onchange = () => {
  document.documentElement.dataset.scheme = dark.matches ? "dark" : "light";
  finishStills();
};
dark.onchange();

document.addEventListener("visibilitychange", () => document.hidden || connect());
addEventListener("online", connect);
connect();
