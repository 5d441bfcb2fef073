// Keeps a page that is marked data-live up to date. A run's events come over a WebSocket; without one, the page polls.
import { all, on, one } from "./dom.js";
import { refresh } from "./parts.js";

const POLL_MS = 5000;
/** However fast events come, the page is fetched no more often than this. */
const REST_MS = 350;

const isLive = () => one("[data-live]", HTMLElement);
let busy = false;
let owed = false;
/** @type {Awaited<ReturnType<typeof refresh>>} */
let outcome = "shown";
let sequence = 0;
/** @type {WebSocket | undefined} */
let socket;
let hasFailed = false;

function sayHow() {
  const troubles = { shown: "", failed: "The server does not answer. Trying every 5 seconds.", "signed out": "Your session has ended, so this is no longer updated. Reload to sign in." };
  const how = socket?.readyState === WebSocket.OPEN ? "Live" : hasFailed ? "No live connection. Updating every 5 seconds." : "";
  const [place, text] = [document.getElementById("connection"), troubles[outcome] || (isLive()?.dataset.live ? how : "")];
  if (place?.textContent !== text) place?.replaceChildren(text);
}

async function catchUp() {
  owed = true;
  if (busy) return;
  for (busy = true; owed; await new Promise((resolve) => setTimeout(resolve, REST_MS))) {
    owed = false;
    outcome = await refresh();
    sayHow();
  }
  busy = false;
}

/** @param {string} path */
function listen(path) {
  const url = new URL(path, location.href.replace(/^http/, "ws"));
  url.searchParams.set("after", String(sequence));
  socket = new WebSocket(url);
  socket.onopen = sayHow;
  socket.onmessage = (message) => {
    sequence = JSON.parse(message.data).sequence;
    catchUp();
  };
  socket.onclose = (event) => {
    [socket, hasFailed] = [undefined, event.code !== 1000];
    sayHow();
  };
}

async function poll() {
  if (isLive() && !document.hidden && (socket?.readyState !== WebSocket.OPEN || outcome !== "shown")) {
    hasFailed = true;
    await catchUp();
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
