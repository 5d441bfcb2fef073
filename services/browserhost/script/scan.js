// Lists a document's elements and text, a line of JSON for each. A glance is a
// scan that copies the lines of the parts in which changes.js knows of no change.

const MOST_NODES = 60000;
const NOT_CONTENT = new Set(["head", "script", "style", "template", "noscript", "link", "meta", "title", "desc", "defs", "path", "area"]);
const CONTROLS = "a[href], button, input, select, textarea, [role=button], [role=link], [role=tab], [role=menuitem], [role=menuitemradio], [role=menuitemcheckbox]";
const HOLDS_WORDS = new Set(["input", "select", "textarea", "button"]);
const stringify = JSON.stringify;

/**
 * What a scan found of an element.
 * @typedef {object} Listing
 * @property {number} scan The last that came to it. One that copied it with its parent did not.
 * @property {Listing | null} parent
 * @property {number} depth
 * @property {Look} seen
 * @property {number} since When it came into sight.
 * @property {boolean} block White space after it means nothing.
 * @property {boolean} restless It, or something in it, can change with no sign.
 * @property {string[]} lines Those from `from` to `to` are what it holds.
 * @property {number} from
 * @property {number} to
 */

/**
 * Where a node is listed: its depth, and the listing and corner of what holds it.
 * @typedef {{depth: number, x: number, y: number, parent: Listing | null}} Place
 */

/** @type {WeakMap<Element, Listing>} */
const listings = new WeakMap();
/** The scan that is under way, or the last. Each of copied is the start and length of a run of lines, as JSON. */
const scanning = { count: 0, styled: false, lines: /** @type {string[]} */ ([]), copied: /** @type {string[]} */ ([]), screens: /** @type {Element[]} */ ([]) };

/**
 * Returns the lines in document order, and those that were copied.
 * @param {boolean} glance @param {boolean} styled Whether to read the words that CSS adds.
 */
function scan(glance, styled) {
  labelsByRoot.clear();
  piecesByGrid.clear();
  layoutTables.clear();
  const copies = glance && findChanges();
  if (!copies) remembered.clear();
  Object.assign(scanning, { count: scanning.count + 1, styled, lines: [], copied: [], screens: [] });
  const changed = takeChanges(copies);
  if (document.documentElement) visit(document.documentElement, { depth: 0, x: 0, y: 0, parent: null }, IN_THE_OPEN, changed);
  if (scanning.lines.length >= MOST_NODES) noteUnknownChange();
  return { lines: scanning.lines, copied: scanning.copied };
}

/** @param {Facts} facts */
const list = (facts) => scanning.lines.push(stringify(facts));

/** @param {Place} place @param {DOMRect} box @param {Listing | null} parent @returns {Place} */
const inside = (place, box, parent) => ({ depth: place.depth + 1, x: Math.round(box.x), y: Math.round(box.y), parent });

/**
 * The element's listing, if the scan before this one had it.
 * @param {Element} element
 */
function lastListing(element) {
  const last = listings.get(element);
  let holder = last ?? null;
  while (holder && holder.scan < scanning.count - 1) holder = holder.parent;
  return holder ? last : undefined;
}

/**
 * @param {Element} element @param {Place} place @param {Surroundings} outer
 * @param {Changed | null} changed Null if nothing here may be copied.
 * @returns {boolean} Whether it is a block.
 */
function visit(element, place, outer, changed) {
  if (NOT_CONTENT.has(element.localName) || scanning.lines.length >= MOST_NODES) return false;
  const seen = look(element, outer);
  if (seen.visibility !== VISIBLE) watchUnseen(element, seen, outer);
  if (seen.inner.removed) {
    listRemoved(element, place, seen, outer);
    return false;
  }
  if (seen.visibility !== VISIBLE && labelToClick(element)) seen.visibility = USABLE;
  else if (outer.transparent && is(element, "input, select")) seen.visibility = HIDDEN;
  const pieces = piecesOf(element, element.getAttribute("role") ?? "");
  if (pieces[0] !== element) return true;

  const last = lastListing(element);
  const since = scanning.count === 1 ? 0 : last?.seen.visibility === VISIBLE ? last.since : now();
  const facts = describe(element, place, seen, outer);
  if (seen.visibility === VISIBLE && activity.inputAt > 0 && since >= activity.inputAt) facts.fresh = true;
  list(facts);
  const found = { scan: scanning.count, parent: place.parent, depth: place.depth, seen, since, block: facts.block === true };
  const screens = mayBeScreen(seen);
  if (screens) scanning.screens.push(element);
  const restless = screens || pieces.length > 1 || isRestless(element, seen, facts);
  if (changed && found.block && last && !last.restless && !restless && !changed.has(element) && last.depth === place.depth && looksAlike(last.seen, seen)) {
    if (last.to > last.from) scanning.copied.push(`[${scanning.lines.length},${last.to - last.from}]`);
    for (let i = last.from; i < last.to; i++) scanning.lines.push(last.lines[i]);
    return Object.assign(last, found).block;
  }
  const listing = Object.assign(found, { restless, lines: scanning.lines, from: scanning.lines.length, to: 0 });
  listings.set(element, listing);
  const within = inside(place, seen.box, listing);
  listContents(element, within, seen, outer, changed?.get(element) === THROUGHOUT ? null : changed);
  for (let i = 1; i < pieces.length; i++) {
    const { inner } = look(pieces[i]);
    for (const cell of pieces[i].children) visit(cell, within, inner, null);
  }
  listing.to = scanning.lines.length;
  if (listing.restless && place.parent) place.parent.restless = true;
  return listing.block;
}

/** @param {Element} element @param {Place} place @param {Look} seen @param {Surroundings} outer @param {Changed | null} changed */
function listContents(element, place, seen, outer, changed) {
  const { depth } = place;
  if (isControl(element)) {
    watchField(element);
    const shown = seen.visibility === VISIBLE ? shownValue(element) : "";
    if (shown) list({ depth, text: shown });
    for (const option of element instanceof HTMLSelectElement ? element.options : []) {
      list(describe(option, place, { ...seen, visibility: option.hidden || seen.visibility === HIDDEN ? HIDDEN : USABLE }, outer));
    }
  }
  if (element.localName === "img") for (const { area, box } of areasOf(element)) list(describe(area, place, { ...seen, box }, outer));
  if (OPAQUE.has(element.localName)) return;
  if (element.shadowRoot) watch(element.shadowRoot);
  /** @type {boolean | undefined} */
  let readable;
  /** @type {boolean | undefined} */
  let placed;
  let spaceWanted = true;
  for (const child of drawnChildrenOf(element, seen)) {
    if (child instanceof Element) {
      spaceWanted = !visit(child, place, seen.inner, changed);
    } else if (child instanceof Text && child.data !== "" && (spaceWanted || /\S/.test(child.data)) && (readable ??= showsText(element, seen))) {
      // An unlabelled tick box is named by the words beside it, so those need a place.
      placed ??= holdsControl(element);
      list({ depth, text: child.data.replace(/\s+/g, " "), at: placed ? boxIn(textBox(child), place) : undefined });
      spaceWanted = true;
    }
  }
  if (readable === false && seen.visibility === VISIBLE) watchUnseen(element, seen, outer);
}

/** @param {Element} element */
function holdsControl(element) {
  for (let child = element.firstElementChild; child; child = child.nextElementSibling) if (HOLDS_WORDS.has(child.localName)) return true;
  return false;
}

/**
 * Of what is not rendered, only the outermost element and the controls are listed.
 * @param {Element} element @param {Place} place @param {Look} seen @param {Surroundings} outer
 */
function listRemoved(element, place, seen, outer) {
  const alone = is(element, CONTROLS);
  if (!alone && is(element, "[id], [class], [role]")) {
    list(describe(element, place, { ...seen, visibility: HIDDEN }, outer));
    place = inside(place, seen.box, place.parent);
  }
  for (const control of alone ? [element] : element.querySelectorAll(CONTROLS)) {
    const usable = (alone || element.checkVisibility()) && isStoodInFor(control);
    if (isControl(control)) watchField(control);
    list(describe(control, place, { ...seen, visibility: usable ? USABLE : HIDDEN }, outer));
  }
}

/**
 * True for an input that is out of sight while its label, or the thumb of a slider, is drawn for it.
 * @param {Element} control
 */
function isStoodInFor(control) {
  if (!(control instanceof HTMLInputElement)) return false;
  if (control.type !== "range") return labelToClick(control) !== undefined;
  const thumb = control.parentElement?.parentElement;
  return control.checkVisibility() && thumb != null && look(thumb).visibility === VISIBLE;
}
