// References to elements, and the facts that an action needs about one.

const DOCUMENT_ID = Array.from(crypto.getRandomValues(new Uint32Array(2)), (n) => n.toString(36)).join("");

/** @type {WeakMap<Element, number>} */
const ids = new WeakMap();
/**
 * What each element was at the last scan that came to it; shownAt is that scan's number if it was visible.
 * @type {Map<number, {element: Element, role: string, name: string, shownAt: number}>}
 */
const remembered = new Map();
let lastId = 0;

/** @param {Element} element */
function idOf(element) {
  if (!ids.has(element)) ids.set(element, ++lastId);
  return /** @type {number} */ (ids.get(element));
}

/** @param {Element} element @param {string} role @param {string} name @param {number} [visibility] */
function remember(element, role, name, visibility) {
  const id = idOf(element);
  remembered.set(id, { element, role, name, shownAt: visibility === VISIBLE ? scanning.count : 0 });
  return id;
}

/** @param {string} ref "document:id" */
function lookUp(ref) {
  const [documentId, id] = ref.split(":");
  return documentId === DOCUMENT_ID ? remembered.get(Number(id)) : undefined;
}

/**
 * Returns the element, unless the reference has lapsed.
 * @param {string} ref
 */
function recall(ref) {
  const was = lookUp(ref);
  labelsByRoot.clear();
  // A glance may have taken it on trust that the element is still in sight.
  const trusted = was && was.shownAt > 0 && was.shownAt < scanning.count;
  if (!was?.element.isConnected || roleOf(was.element) !== was.role || nameOf(was.element, was.role) !== was.name || (trusted && look(was.element).visibility !== VISIBLE)) {
    noteUnknownChange();
    throw new Error("qamesh:lapsed");
  }
  was.shownAt = 0;
  return was.element;
}

/**
 * A styled checkbox hides its input, and people click the label instead.
 * @param {Element} element
 * @returns {Element | undefined} Nothing if the input itself can be clicked.
 */
function labelToClick(element) {
  if (!is(element, "input[type=checkbox], input[type=radio]")) return undefined;
  const input = look(element);
  const label = labelsOf(element).find((candidate) => look(candidate).visibility === VISIBLE && candidate.offsetWidth > 0);
  if (!label || (input.visibility === VISIBLE && input.box.width > 4)) return undefined;
  const box = label.getBoundingClientRect();
  const [x, y] = [box.left + box.width / 2, box.top + box.height / 2];
  const covers = input.visibility === USABLE && x > input.box.left && x < input.box.right && y > input.box.top && y < input.box.bottom;
  return covers ? undefined : label;
}

/**
 * The element that Playwright should act on.
 * @param {string} ref
 */
function actionable(ref) {
  // In the middle of an action, as where a drag ends, an element may have changed
  // its words, and it is too late to say that nothing was done.
  if (ref.endsWith(":held")) {
    const held = lookUp(ref)?.element;
    if (!held?.isConnected) throw new Error("the element left the page in the middle of the action");
    return held;
  }
  const element = recall(ref);
  beginAction();
  if (ref.endsWith(":file")) return fileInputOf(element) ?? element;
  return (element instanceof HTMLOptionElement ? around(element, "select") : labelToClick(element)) ?? element;
}

/**
 * Waits for a control, or the one drawn in its place, to reach a state. One that
 * leaves the page, as a finished item leaves a list, has done what it was asked.
 * @param {{ref: string, state: string, want: boolean, waitMs: number}} wanted
 */
async function reaches({ ref, state, want, waitMs }) {
  const was = lookUp(ref);
  if (!was) return true;
  const rowText = (/** @type {Element} */ element) => (around(element, "li, tr") ?? element.parentElement)?.textContent ?? "";
  const twin = (/** @type {Element} */ other) =>
    roleOf(other) === was.role && nameOf(other, was.role) === was.name && (was.name !== "" || rowText(other) === rowText(was.element));
  const deadline = now() + waitMs;
  for (;;) {
    labelsByRoot.clear();
    const current = was.element.isConnected ? [was.element] : [...document.querySelectorAll(`input, summary, [aria-${state}]`)].filter(twin);
    if (current.length === 0 || current.some((element) => (statesOf(element, was.role)[state] ?? false) === want)) return true;
    if (now() >= deadline) return false;
    await delay(20);
  }
}

/**
 * Says what keeps an element from being used: a code, and for "covered" what by.
 * @param {string} ref
 */
function obstacle(ref) {
  const own = recall(ref);
  const element = actionable(ref);
  const { visibility, box } = look(element);
  if (statesOf(own, roleOf(own)).disabled || is(element, ":disabled")) return { code: "disabled" };
  if (is(element, "[readonly]")) return { code: "read-only" };
  if (visibility === HIDDEN || box.width === 0 || box.height === 0) return { code: "hidden" };
  const top = /** @type {Document} */ (element.getRootNode()).elementFromPoint(box.left + box.width / 2, box.top + box.height / 2);
  if (!top) return { code: "out of view" };
  if (element.contains(top)) return { code: "unsteady" };
  const cover = document.querySelector(":modal") ?? top.closest("dialog, [role], [aria-label], [id]") ?? top;
  const role = roleOf(cover);
  return { code: "covered", role: role || cover.localName + (cover.id ? `#${cover.id}` : ""), name: nameOf(cover, role) || visibleText(cover) };
}

/** @param {Element} element @param {boolean} vertical */
function canScroll(element, vertical) {
  const style = getComputedStyle(element);
  const room = vertical ? element.scrollHeight - element.clientHeight : element.scrollWidth - element.clientWidth;
  return room > 1 && (element === document.scrollingElement || /auto|scroll/.test(vertical ? style.overflowY : style.overflowX));
}

/**
 * Scrolls an element or the page, or else the largest thing in it that can
 * scroll, or else the nearest thing around it.
 * @param {{ref: string, x: number, y: number, pixels: number, toEnd: boolean}} how x and y are -1, 0 or 1.
 * @returns {boolean} Whether anything could scroll that way.
 */
function scrollPart({ ref, x, y, pixels, toEnd }) {
  const start = ref ? recall(ref) : (document.scrollingElement ?? document.documentElement);
  const scrolls = (/** @type {Element} */ element) => canScroll(element, y !== 0);
  const area = (/** @type {Element} */ element) => element.clientWidth * element.clientHeight;
  /** @type {Element | null | undefined} */
  let target = scrolls(start) ? start : [...start.querySelectorAll("*")].filter(scrolls).sort((a, b) => area(b) - area(a))[0];
  for (let outer = start.parentElement; !target && outer; outer = outer.parentElement) target = scrolls(outer) ? outer : null;
  if (!target) return false;
  const distance = toEnd ? target.scrollHeight + target.scrollWidth : pixels || 0.8 * (y ? target.clientHeight : target.clientWidth);
  target.scrollBy({ left: x * distance, top: y * distance, behavior: "instant" });
  activity.promptedAt = now();
  return true;
}

const { addEventListener: listen, dispatchEvent: dispatch } = EventTarget.prototype;

/**
 * Answers the selector engine of script.go, which runs in Playwright's own world and shares only the DOM with this one.
 * @param {Event} question
 */
function answerSelector(question) {
  try {
    dispatch.call(actionable(/** @type {CustomEvent<string>} */ (question).detail), new CustomEvent("qamesh:answer", { composed: true }));
  } catch (error) {
    dispatch.call(window, new CustomEvent("qamesh:answer", { detail: /** @type {Error} */ (error).message }));
  }
}

/** It is repeated for each scan, because writing a document anew drops its listeners. */
const listenForSelector = () => listen.call(window, "qamesh:question", answerSelector);
