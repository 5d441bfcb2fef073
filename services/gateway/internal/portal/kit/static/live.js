// Keeps a page that is marked data-live up to date. A run's events come over a WebSocket; without one, the page polls.
import { all, on, one } from "./dom.js";
import { refresh } from "./parts.js";

const POLL_MS = 5000;
/** However fast events come, the page is fetched no more often than this. */
const REST_MS = 350;

const isLive = () => one("[data-live]", HTMLElement);
/** @param {string} text */
const say = (text) => document.getElementById("connection")?.replaceChildren(text);

let busy = false;
let owed = false;
let reached = true;

async function catchUp() {
  owed = true;
  if (busy) return;
  for (busy = true; owed; await new Promise((resolve) => setTimeout(resolve, REST_MS))) {
    owed = false;
    reached = await refresh();
  }
  busy = false;
}

let sequence = 0;
/** @type {WebSocket | undefined} */
let socket;

/** @param {string} path */
function listen(path) {
  const url = new URL(path, location.href.replace(/^http/, "ws"));
  url.searchParams.set("after", String(sequence));
  socket = new WebSocket(url);
  socket.onopen = () => say("Live");
  socket.onmessage = (message) => {
    sequence = JSON.parse(message.data).sequence;
    catchUp();
  };
  socket.onclose = (event) => {
    socket = undefined;
    say(event.code === 1000 ? "" : "No live connection. Updating every 5 seconds.");
  };
}

async function poll() {
  if (isLive() && !document.hidden && (socket?.readyState !== WebSocket.OPEN || !reached)) {
    await catchUp();
    if (isLive()?.dataset.live) say(reached ? "No live connection. Updating every 5 seconds." : "The server does not answer. Trying every 5 seconds.");
    else say("");
  }
  const path = isLive()?.dataset.live;
  if (path && !socket) listen(path);
}

const first = isLive()?.dataset.live;
if (first) listen(first);
setInterval(poll, POLL_MS);

// While the video plays, the step that it shows is marked.
on("timeupdate", "video", HTMLVideoElement, (video) => {
  const steps = all(".steps [data-at]", HTMLElement);
  const shown = steps.filter((step) => Number(step.dataset.at) <= video.currentTime + 0.001).at(-1);
  for (const step of steps) step.classList.toggle("playing", step === shown);
});

on("error", ".shot img", HTMLImageElement, (image) => {
  const frame = image.closest(".frame");
  frame?.classList.add("absent");
  frame?.replaceChildren("The picture could not be loaded. It may no longer be kept.");
});
