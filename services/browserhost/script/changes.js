// Knows which parts of a document may have changed since the last scan. It can miss
// what CSS alone does inside a part that keeps its size, unless that brings
// something into sight. So what a glance copies is good only for finding an element by its words.

/** An element has changed, or something in it has; or anything in it may look different. */
const [WITHIN, THROUGHOUT] = [1, 2];
/** Past this many changed elements, it is as quick to scan all. */
const MOST_CHANGES = 500;

/** @typedef {Map<Element, number>} Changed */
/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Control */

const changes = {
  /** Null if there is no telling. @type {Changed | null} */
  known: null,
  /** What each field held when it was last listed. @type {Map<Control, string>} */
  fields: new Map(),
  /** How each element was out of sight. @type {Map<Element, {outer: Surroundings, sight: string}>} */
  unseen: new Map(),
};

const noteUnknownChange = () => void (changes.known = null);

/** @param {Element | null | undefined} element @param {number} extent */
function noteChange(element, extent) {
  const { known } = changes;
  if (!known || !element) return;
  if (known.size > MOST_CHANGES) return noteUnknownChange();
  known.set(element, Math.max(extent, known.get(element) ?? 0));
  // A shadow root's host is restless, so the way up can end at the root.
  for (let outer = element.parentElement; outer && !known.has(outer); outer = outer.parentElement) known.set(outer, WITHIN);
}

/** @param {MutationRecord} record */
function noteMutation({ type, target, addedNodes, removedNodes }) {
  if (!changes.known) return;
  const element = target instanceof Element ? target : target instanceof ShadowRoot ? target.host : target.parentElement;
  if (!element || around(element, "head, style")) return noteUnknownChange();
  noteChange(element, type === "attributes" ? THROUGHOUT : WITHIN);
  noteChange(/** @type {HTMLLabelElement | null} */ (around(element, "label"))?.control, WITHIN);
  for (const node of type === "childList" ? [...addedNodes, ...removedNodes] : []) {
    // These bear on elements elsewhere.
    if (node instanceof Element && (is(node, "style, link, label") || node.querySelector("style, link, label"))) return noteUnknownChange();
    if (node instanceof Element && node.isConnected) noteChange(node, THROUGHOUT);
  }
}

/** @param {Element} element @returns {element is Control} */
const isControl = (element) => element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement || element instanceof HTMLSelectElement;

/** @param {Control} field */
function heldBy(field) {
  const held = field instanceof HTMLSelectElement ? Array.from(field.selectedOptions, (option) => option.index).join() : field.value;
  return `${is(field, ":checked")} ${is(field, ":indeterminate")} ${is(field, INVALID)} ${held}`;
}

/** @param {Control} field */
const watchField = (field) => void changes.fields.set(field, heldBy(field));

/** @param {Element} element @param {Look} seen */
const sightKey = (element, seen) => `${seen.visibility} ${seen.inner.removed} ${showsText(element, seen)}`;

/** @param {Element} element @param {Look} seen @param {Surroundings} outer */
const watchUnseen = (element, seen, outer) => void changes.unseen.set(element, { outer, sight: sightKey(element, seen) });

/**
 * True if an element's facts can change, or cease to be true, with no sign in or around it.
 * @param {Element} element @param {Look} seen @param {Facts} facts
 */
function isRestless(element, { position }, facts) {
  return Boolean(
    facts.fresh || facts.focused || facts.extent || facts.modal || position === "fixed" || position === "sticky" || element.shadowRoot ||
    ((facts.editable || facts.entry) && !isControl(element)) || is(element, "slot, iframe, frame, [usemap], [aria-labelledby], [aria-rowindex]"),
  );
}

/**
 * True if an element has at most been moved, by whole pixels.
 * @param {Look} was @param {Look} seen
 */
function looksAlike(was, seen) {
  const [a, b] = [was.box, seen.box];
  if (a.width !== b.width || a.height !== b.height || (a.x - b.x) % 1 !== 0 || (a.y - b.y) % 1 !== 0 || was.visibility !== seen.visibility) return false;
  return SURROUNDINGS.every((key) => was.inner[key] === seen.inner[key]);
}

/** Adds the changes that no observer is told of. False if only a whole scan will do. */
function findChanges() {
  noteChange(document.activeElement, WITHIN);
  for (const [field, held] of changes.fields) {
    if (!field.isConnected) changes.fields.delete(field);
    else if (heldBy(field) !== held) noteChange(field, THROUGHOUT);
  }
  for (const [element, { outer, sight }] of changes.unseen) {
    if (!element.isConnected) changes.unseen.delete(element);
    else if (!changes.known || sightKey(element, look(element, outer)) !== sight) return false;
  }
  return changes.known !== null;
}

/**
 * Returns what has changed, or null for everything, and starts afresh.
 * @param {boolean} copying
 */
function takeChanges(copying) {
  const taken = copying ? changes.known : null;
  changes.known = new Map();
  if (!copying) [changes.fields, changes.unseen] = [new Map(), new Map()];
  return taken;
}
