// Tells the host what text the document has held, and where a part of it is
// drawn, so that the host can paint over secrets. The page is never told a
// secret, and nothing here changes it.

/** How much text that has come and gone is kept between two surveys. */
const MOST_GONE = 2_000_000;
const UNDRAWN = "script, style, noscript, title, textarea";
const TEXTLESS = new Set(["password", "hidden", "checkbox", "radio", "range", "color"]);

/** @typedef {{x: number, y: number, width: number, height: number}} Box */
/** @typedef {HTMLInputElement | HTMLTextAreaElement} Field */
/** A part of a text, a whole element, or what is at those boxes in a frame. @typedef {{node: Node, from?: number, to?: number, inside?: Box[]}} Spot */

const shown = {
  /** Whether the document has been watched since before it had anything to draw. */
  fromBirth: false,
  /** @type {MutationObserver | null} */
  observer: null,
  surveys: 0,
  /** @type {Set<ShadowRoot>} */
  roots: new Set(),
  /** What each field showed when the last frame was drawn. @type {Map<Field, string>} */
  values: new Map(),
  /** The texts that have left since the last survey. @type {Set<string>} */
  gone: new Set(),
  goneLength: 0,
  /** The nodes of the last survey's texts. @type {Node[]} */
  nodes: [],
  /** The fields that a secret was typed in, whatever they have made of it. @type {Set<Element>} */
  typedIn: new Set(),
  /** @type {Spot[]} */
  spots: [],
  /** Where they were when last located, and in a window of what size. */
  place: "[]",
  size: "",
  moved: false,
};

/** @param {Field} field */
const fieldText = (field) => (TEXTLESS.has(field.type) ? "" : field.value || field.placeholder);

/** @param {Node} node @returns {node is Field} */
const isField = (node) => node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement;

/** A picture that does not load shows its alt text. @param {Node} node @returns {node is HTMLImageElement} */
const isBroken = (node) => node instanceof HTMLImageElement && node.naturalWidth === 0 && node.alt !== "";

/** @param {Node} node A text, a field or a picture. */
const shownText = (node) => (isField(node) ? fieldText(node) : isBroken(node) ? node.alt : (node.nodeValue ?? "")).replaceAll("\0", " ");

/**
 * Lists the texts and fields in a node, those of its shadow roots included.
 * @param {Node} top @param {Node[]} [found]
 */
function textNodesIn(top, found = []) {
  const walker = document.createTreeWalker(top, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
  for (let /** @type {Node | null} */ node = top; node; node = walker.nextNode()) {
    if (isField(node) || isBroken(node) || (node instanceof Text && !(node.parentElement && is(node.parentElement, UNDRAWN)))) found.push(node);
    const root = node instanceof Element ? (node.shadowRoot ?? closedRootOf.get(node)) : null;
    if (!root) continue;
    if (root.isConnected) watchRoot(root);
    textNodesIn(root, found);
  }
  return found;
}

/** @param {string} text Several are joined by NUL. */
function noteGone(text) {
  if (shown.goneLength > MOST_GONE || shown.gone.has(text)) return;
  shown.gone.add(text);
  shown.goneLength += text.length;
}

/** @param {MutationRecord[]} records */
function noteRemovals(records) {
  for (const { oldValue, removedNodes } of records) {
    noteGone(oldValue ?? [...removedNodes].flatMap((node) => textNodesIn(node)).map(shownText).join("\0"));
  }
}

/** @param {Document | ShadowRoot} root */
function watchRoot(root) {
  if (!shown.observer || shown.roots.has(/** @type {ShadowRoot} */ (root))) return;
  if (root instanceof ShadowRoot) shown.roots.add(root);
  shown.observer.observe(root, { subtree: true, childList: true, characterDataOldValue: true });
}

// Neither a field's value nor an element's place can be observed, so they are read for each frame.
function sample() {
  for (const [field, text] of shown.values) {
    if (field.isConnected && fieldText(field) === text) continue;
    noteGone(text);
    shown.values.delete(field);
  }
  /** @type {Iterable<Field>[]} */
  const lists = [document.getElementsByTagName("input"), document.getElementsByTagName("textarea")];
  for (const root of shown.roots) if (root.isConnected) lists.push(/** @type {NodeListOf<Field>} */ (root.querySelectorAll("input, textarea")));
  for (const list of lists) for (const field of list) shown.values.set(field, fieldText(field));
  // A full-page screenshot gives the window another size for a moment, in which it draws nothing that is kept.
  if (shown.spots.length > 0 && !shown.moved && shown.size === windowSize()) shown.moved = placeOf(shown.spots) !== shown.place;
}

const windowSize = () => `${innerWidth}x${innerHeight}`;

/** Begins to note what comes and goes. Only sessions that have a secret ask for that. */
function watchShown() {
  if (shown.observer) return;
  shown.fromBirth = !document.body?.firstChild;
  shown.observer = new MutationObserver(noteRemovals);
  watchRoot(document);
  requestAnimationFrame(function again() {
    requestAnimationFrame(again);
    sample();
  });
}

/**
 * Returns the texts that the document holds, and those that it has lost since the last survey, each list joined by NUL.
 * @param {boolean} mobile
 */
function survey(mobile) {
  watchShown();
  noteRemovals(shown.observer?.takeRecords() ?? []);
  for (const root of shown.roots) if (!root.isConnected) shown.roots.delete(root);
  shown.nodes = textNodesIn(document);
  sample();
  for (const field of shown.typedIn) {
    if (!field.isConnected || (isField(field) ? field.value : editorText(field)) === "") shown.typedIn.delete(field);
  }
  const [first, page] = [shown.surveys++ === 0, document.scrollingElement];
  const paint = performance.getEntriesByType("paint")[0];
  const answer = {
    texts: shown.nodes.map(shownText).join("\0"), gone: [...shown.gone].join("\0\n\0"), overflowed: shown.goneLength > MOST_GONE,
    first, unwatched: first && !shown.fromBirth, paintedAt: paint ? Math.ceil(now() - performance.now() + paint.startTime) : 0,
    follows: shown.spots.length + shown.typedIn.size > 0,
    view: windowBox(mobile),
    startsRight: page !== null && page.scrollWidth > page.clientWidth && [document.documentElement, document.body].some(flowsLeft),
  };
  shown.gone.clear();
  shown.goneLength = 0;
  return stringify(answer);
}

/** @param {Element | null} element */
function flowsLeft(element) {
  const style = element && getComputedStyle(element);
  return style !== null && (style.direction === "rtl" || style.writingMode.endsWith("-rl"));
}

/** @param {Spot} spot @returns {Box[]} */
function boxesOf({ node, from = 0, to = 0, inside }) {
  const parent = node.parentElement ?? (node.parentNode instanceof ShadowRoot ? node.parentNode.host : null);
  // A select draws its options itself.
  const element = node instanceof Element ? node : parent && around(parent, "select");
  if (element) {
    if (!element.checkVisibility({ visibilityProperty: true }) || (isField(element) && fieldText(element) === "")) return [];
    return inside ? throughFrame(/** @type {HTMLElement} */ (element), inside) : [plainBox(element.getBoundingClientRect())];
  }
  if (!node.isConnected || !parent || getComputedStyle(parent).visibility !== "visible") return [];
  const [range, length] = [document.createRange(), node.nodeValue?.length ?? 0];
  range.setStart(node, Math.min(from, length));
  range.setEnd(node, Math.min(to, length));
  return Array.from(range.getClientRects(), plainBox);
}

/**
 * Moves boxes from a frame's window to this one. A frame that is scaled or turned is covered whole.
 * @param {HTMLElement} frame @param {Box[]} boxes
 */
function throughFrame(frame, boxes) {
  const outer = frame.getBoundingClientRect();
  if (Math.abs(outer.width - frame.offsetWidth) > 1 || Math.abs(outer.height - frame.offsetHeight) > 1) return [plainBox(outer)];
  const style = getComputedStyle(frame);
  const [left, top] = [outer.x + frame.clientLeft + parseFloat(style.paddingLeft), outer.y + frame.clientTop + parseFloat(style.paddingTop)];
  return boxes.flatMap((box) => {
    const [x, y] = [Math.max(left + box.x, outer.left), Math.max(top + box.y, outer.top)];
    const [width, height] = [Math.min(left + box.x + box.width, outer.right) - x, Math.min(top + box.y + box.height, outer.bottom) - y];
    return width > 0 && height > 0 ? [{ x, y, width, height }] : [];
  });
}

/** Moves a box from the viewport to the window, which a phone pans and zooms within it. @param {Box} box */
const inWindow = (box) => ({ ...box, x: box.x - (visualViewport?.offsetLeft ?? 0), y: box.y - (visualViewport?.offsetTop ?? 0), zoom: visualViewport?.scale });

/** @param {Spot[]} spots */
const placeOf = (spots) => `[${spots.flatMap(boxesOf).filter((box) => box.width > 0 && box.height > 0).map((box) => stringify(inWindow(box))).join()}]`;

/**
 * Says where parts of the last survey's texts are, and whether they are all that
 * was asked about last time and have stood still since.
 * @param {{parts: {text: number, from: number, to: number}[], frames: {element: Element, boxes: Box[]}[]}} wanted
 */
function locate({ parts, frames }) {
  /** @type {Spot[]} */
  const spots = [
    ...parts.map(({ text, from, to }) => (shown.nodes[text] instanceof Element ? { node: shown.nodes[text] } : { node: shown.nodes[text], from, to })),
    ...frames.map(({ element, boxes }) => ({ node: element, inside: boxes })),
    ...[...shown.typedIn].map((node) => ({ node })),
  ];
  const place = placeOf(spots);
  const same = spots.length === shown.spots.length && spots.every(({ node }, i) => node === shown.spots[i].node);
  const moved = shown.moved || !same || place !== shown.place || shown.size !== windowSize();
  Object.assign(shown, { spots, place, size: windowSize(), moved: false });
  return `{"boxes":${place},"moved":${moved}}`;
}

/**
 * Notes whether the field of the last action, and any other that got its keys, now holds a secret.
 * @param {{ref: string, secret: boolean}} typed
 */
function noteTyped({ ref, secret }) {
  const field = lookUp(ref)?.element;
  if (!field) return false;
  for (const each of [codeEditorAround(field) ?? field, ...(field instanceof HTMLInputElement ? stir.keyed : [])]) {
    if (!secret) shown.typedIn.delete(each);
    else if (!is(each, "[type=password]")) shown.typedIn.add(each);
  }
  return true;
}
