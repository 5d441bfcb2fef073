// Notes whether input had any effect, so that an action that had none can be reported.

/** Input that follows other input within this time is part of the same action. */
const SAME_ACTION_MS = 250;

const stir = {
  pressedAt: 0,
  effectAt: 0,
  /** What unobserved() gave before the action. */
  before: "",
  /** What asked for a new tab: a call, or an event that may yet be cancelled. @type {{defaultPrevented: boolean} | null} */
  opener: null,
  /** @type {Element | null} */
  pressed: null,
  /** The fields that the action's keys went to. @type {Set<HTMLInputElement>} */
  keyed: new Set(),
  /** What those held at the last key, if there were several. */
  spread: "",
  /** What was added to the page since an action last asked for its element. @type {Set<Node>} */
  added: new Set(),
};

const noteEffect = () => void (stir.effectAt = now());

/** The state that a script can change with no event and no change to the DOM. */
const unobserved = () => location.href + Array.from(document.querySelectorAll("input, textarea, select"), (element) => {
  const field = /** @type {HTMLInputElement} */ (element);
  return field.checked + field.value;
}).join();

function beginAction() {
  stir.keyed.clear();
  stir.added.clear();
  stir.spread = "";
  settling.beganAt = now();
  settling.mutationsBefore = activity.mutations;
}

/** Returns when the last input began and when something last changed, and forgets that input. */
function takeStir() {
  if (stir.pressedAt && stir.before !== unobserved()) noteEffect();
  const taken = { pressedAt: stir.pressedAt, effectAt: stir.effectAt, opensTab: stir.opener?.defaultPrevented === false };
  [stir.pressedAt, stir.opener] = [0, null];
  return taken;
}

/** @param {Event} event */
function originOf(event) {
  const [origin] = event.composedPath();
  return origin instanceof Element ? origin : null;
}

/** @param {Event} event */
function notePress(event) {
  if (!stir.pressedAt || now() - activity.inputAt > SAME_ACTION_MS) [stir.pressedAt, stir.before] = [now(), unobserved()];
  const origin = originOf(event);
  stir.pressed = event.type === "pointerdown" ? origin : null;
  // What a canvas draws, or a click in a field that has the focus does, cannot be seen from here.
  if (origin && is(origin, event.type === "keydown" ? "canvas" : "canvas, video, audio, input, textarea, select")) noteEffect();
  if (event.type === "keydown" && origin instanceof HTMLInputElement) stir.keyed.add(origin);
}

// The browser reports a new tab some time after the page has asked for it.
function watchOpeners() {
  window.open = new Proxy(window.open, {
    apply(target, self, args) {
      if (!args[1] || args[1] === "_blank") stir.opener = { defaultPrevented: false };
      return Reflect.apply(target, self, args);
    },
  });
  addEventListener("click", (event) => {
    const link = event.composedPath().find((node) => node instanceof Element && is(node, "a[href][target=_blank]"));
    if (link && /^https?:/.test(/** @type {HTMLAnchorElement} */ (link).href)) stir.opener = event;
  }, true);
}

/** Waits for what a key has put off until the next frame or task. */
const breathe = () => new Promise((resolve) => requestAnimationFrame(() => realSetTimeout(() => resolve(true), 0)));

// This comes before watchPage, whose listeners move activity.inputAt.
function watchEffects() {
  watchOpeners();
  for (const type of ["pointerdown", "keydown", "drop"]) addEventListener(type, notePress, true);
  for (const type of ["input", "change", "toggle", "scroll", "select", "reset", "invalid", "copy", "cut", "play", "pause", "beforeunload", "fullscreenchange"]) {
    addEventListener(type, noteEffect, true);
  }
  // A button takes the focus when it is pressed, whether or not it works.
  addEventListener("focusin", (event) => {
    const origin = originOf(event);
    if (!origin?.contains(stir.pressed) || (origin instanceof HTMLElement && origin.isContentEditable)) noteEffect();
  }, true);
  addEventListener("keyup", () => {
    if (stir.keyed.size > 1) stir.spread = Array.from(stir.keyed, (field) => field.value).join("");
  }, true);
}
