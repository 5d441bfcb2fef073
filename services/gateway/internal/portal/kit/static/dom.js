// What the other scripts share.

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} kind
 * @param {ParentNode} [within]
 * @returns {T[]}
 */
export function all(selector, kind, within = document) {
  return [...within.querySelectorAll(selector)].flatMap((each) => (each instanceof kind ? [each] : []));
}

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} kind
 * @param {ParentNode} [within]
 * @returns {T | undefined}
 */
export function one(selector, kind, within = document) {
  const found = within.querySelector(selector);
  return found instanceof kind ? found : undefined;
}

/**
 * Handles an event for every element that matches, now or later.
 * @template {keyof DocumentEventMap} E
 * @template {Element} T
 * @param {E} type
 * @param {string} selector
 * @param {new () => T} kind
 * @param {(element: T, event: DocumentEventMap[E]) => unknown} handle
 */
export function on(type, selector, kind, handle) {
  const listener = (/** @type {DocumentEventMap[E]} */ event) => {
    const element = event.target instanceof Element ? event.target.closest(selector) : null;
    if (element instanceof kind) handle(element, event);
  };
  document.addEventListener(type, listener, true);
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {string} text
 */
export function make(tag, className, text) {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

/**
 * @param {() => unknown} work
 * @param {number} milliseconds
 * @returns {() => void} puts the work off until it has not been called for that long
 */
export function debounce(work, milliseconds) {
  let timer = 0;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(work, milliseconds);
  };
}

/**
 * One with a button stays until that is used, or another takes its place.
 * @param {string} text
 * @param {boolean} [isProblem]
 * @param {() => void} [undo]
 */
export function toast(text, isProblem = false, undo = undefined) {
  const note = make("div", isProblem ? "toast bad" : "toast", text);
  if (undo) note.appendChild(make("button", "", "Undo")).addEventListener("click", undo);
  if (isProblem || undo) note.appendChild(make("button", "plain", "Dismiss"));
  for (const type of ["click", "animationend"]) note.addEventListener(type, (event) => (type !== "click" || event.target !== note) && note.remove());
  document.getElementById("toasts")?.replaceChildren(note);
}

export const UNREACHABLE = "The server could not be reached.";
