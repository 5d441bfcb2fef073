// Notes whether input had any effect, so that an action that had none can be reported.

/** Input that follows other input within this time is part of the same action. */
const SAME_ACTION_MS = 250;

const stir = {
  pressedAt: 0,
  effectAt: 0,
  href: "",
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

function beginAction() {
  stir.keyed.clear();
  stir.added.clear();
  stir.spread = "";
}

/** Returns when the last input began and when something last changed, and forgets that input. */
function takeStir() {
  if (stir.pressedAt && stir.href !== location.href) noteEffect();
  const taken = { pressedAt: stir.pressedAt, effectAt: stir.effectAt };
  stir.pressedAt = 0;
  return taken;
}

/** @param {Event} event */
function originOf(event) {
  const [origin] = event.composedPath();
  return origin instanceof Element ? origin : null;
}

/** @param {Event} event */
function notePress(event) {
  if (!stir.pressedAt || now() - activity.inputAt > SAME_ACTION_MS) [stir.pressedAt, stir.href] = [now(), location.href];
  const origin = originOf(event);
  stir.pressed = event.type === "pointerdown" ? origin : null;
  // What a canvas draws, or a click in a field that has the focus does, cannot be seen from here.
  if (origin && is(origin, event.type === "keydown" ? "canvas" : "canvas, video, audio, input, textarea, select")) noteEffect();
  if (event.type === "keydown" && origin instanceof HTMLInputElement) stir.keyed.add(origin);
}

// This comes before watchPage, whose listeners move activity.inputAt.
function watchEffects() {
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
