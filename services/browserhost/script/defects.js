// Measures what an audit reports beside axe-core's rules.

const MOST_INSTANCES = 5;
/** The least size of a target, as in WCAG 2.2. */
const TAP_TARGET = 24;
/** A viewport narrower than this is taken to be touched. */
const TOUCH_WIDTH = 768;
/** How many texts and controls are compared for overlap. */
const MOST_COMPARED = 3000;

/** @param {Element} element @param {string} detail @param {DOMRect} [box] */
function instance(element, detail, box = element.getBoundingClientRect()) {
  return { element: callName(element), detail, box: { x: box.x + scrollX, y: box.y + scrollY, width: box.width, height: box.height } };
}

/**
 * True if an element is in something that lies over the page on purpose, as a dialog, a menu or a fixed bar does.
 * @param {Element} element
 */
function isLaidOver(element) {
  for (let outer = /** @type {Element | null} */ (element); outer; outer = outer.parentElement) {
    if (/fixed|sticky/.test(getComputedStyle(outer).position) || is(outer, "dialog, [popover], [role$=dialog], [role=menu], [role=listbox], [role=tooltip]")) return true;
  }
  return false;
}

/**
 * The boxes of an element's own lines of text, less the space that a font leaves above and below them.
 * @param {Element} element
 */
function linesOfText(element) {
  const range = document.createRange();
  return [...element.childNodes].filter((child) => child instanceof Text && /\S/.test(child.data)).flatMap((text) => {
    range.selectNode(text);
    return [...range.getClientRects()].map((line) => new DOMRect(line.x, line.y + line.height / 5, line.width, line.height * 0.6));
  });
}

/** @param {DOMRect} a @param {DOMRect} b */
function shared(a, b) {
  const [left, top] = [Math.max(a.left, b.left), Math.max(a.top, b.top)];
  return new DOMRect(left, top, Math.max(0, Math.min(a.right, b.right) - left), Math.max(0, Math.min(a.bottom, b.bottom) - top));
}

/** @typedef {{element: Element, box: DOMRect, control: boolean}} Piece */

/** @param {Piece} a @param {Piece} b */
function collide(a, b) {
  const both = shared(a.box, b.box);
  if (both.width < 4 || both.height < 4 || a.element.contains(b.element) || b.element.contains(a.element)) return false;
  // A label, an icon or a button is often put inside a field, and a badge on a button's corner.
  const within = (/** @type {Piece} */ inner, /** @type {Piece} */ outer) =>
    outer.control && ((is(outer.element, FIELDS) && both.width * both.height > 0.4 * inner.box.width * inner.box.height && (inner.control || around(inner.element, "label") !== null || inner.box.width < 40)) || (!inner.control && inner.box.width < 24));
  return !within(a, b) && !within(b, a) && !isLaidOver(a.element) && !isLaidOver(b.element);
}

/** @param {Element} element @param {DOMRect} box */
function isTooSmall(element, box) {
  if (!is(element, CONTROLS) || is(element, ":disabled") || box.width <= 1 || box.height <= 1 || labelsOf(element).length > 0) return false;
  // WCAG excepts a link in a sentence.
  const inSentence = getComputedStyle(element).display === "inline" && [...(element.parentElement?.childNodes ?? [])].some((child) => child instanceof Text && /\p{L}/u.test(child.data));
  // An inline link's box leaves out the picture that it holds.
  const height = Math.max(box.height, element.firstElementChild?.getBoundingClientRect().height ?? 0);
  return !inSentence && (innerWidth < TOUCH_WIDTH ? Math.min : Math.max)(box.width, height) < TAP_TARGET;
}

/** Returns Defect messages. */
function defects() {
  /** @type {Map<string, {rule: string, count: number, instances: ReturnType<typeof instance>[]}>} */
  const found = new Map();
  const note = (/** @type {string} */ rule, /** @type {Parameters<typeof instance>} */ ...place) => {
    const defect = found.get(rule) ?? { rule, count: 0, instances: [] };
    if (++defect.count <= MOST_INSTANCES) defect.instances.push(instance(...place));
    found.set(rule, defect);
  };
  /** @type {Piece[]} */
  const pieces = [];
  const root = document.documentElement;
  const { page_width: pageWidth, viewport_width: viewport } = layout("");
  let widest = { element: /** @type {Element} */ (root), right: 0 };

  walk(root, (element, { visibility, box, style }) => {
    if (element instanceof HTMLImageElement && element.complete && element.naturalWidth === 0 && element.getAttribute("src") && element.checkVisibility()) {
      note("broken-image", element, element.currentSrc.split("?")[0].slice(0, 200));
    }
    if (visibility !== VISIBLE) return;
    if (box.right > widest.right && !is(element, "html, body") && box.right > viewport && clippersOf(element).length === 0) widest = { element, right: box.right };
    if (isTooSmall(element, box)) note("tap-target", element, `${Math.round(box.width)} by ${Math.round(box.height)} pixels`);
    const control = is(element, `${FIELDS}, ${BUTTONS}`);
    const lines = control ? [box] : around(element, BUTTONS) || box.width <= 1 ? [] : linesOfText(element);
    if (/hidden|clip/.test(style.overflowX) && style.textOverflow === "clip" && element.clientWidth > 8 && !is(element, FIELDS) && linesOfText(element).some((line) => line.right > box.right + 4)) {
      note("clipped-text", element, "");
    }
    if (lines.length === 0 || pieces.length >= MOST_COMPARED) return;
    const rooms = [...clippersOf(element), ...(style.overflowX === "visible" ? [] : [element])].map((clipper) => clipper.getBoundingClientRect());
    for (const line of lines) pieces.push({ element, control, box: rooms.reduce(shared, line) });
  });
  if (pageWidth > viewport + 1) note("overflow", widest.element, `the page is ${pageWidth} pixels wide, in a viewport of ${viewport}`);

  const reported = new Set();
  pieces.sort((a, b) => a.box.top - b.box.top);
  pieces.forEach((a, i) => {
    for (let j = i + 1; j < pieces.length && pieces[j].box.top < a.box.bottom && !reported.has(a.element); j++) {
      if (reported.has(pieces[j].element) || !collide(a, pieces[j])) continue;
      reported.add(a.element).add(pieces[j].element);
      note("overlap", a.element, `overlaps ${callName(pieces[j].element)}`);
    }
  });
  return { defects: [...found.values()] };
}

/**
 * Runs axe-core, which the host has just loaded, with the rules of WCAG 2.2 A and AA. Returns Defect messages.
 * @param {boolean} inFrame
 */
async function violations(inFrame) {
  const key = Symbol.for("qamesh.axe");
  const axe = Reflect.get(window, key);
  Reflect.deleteProperty(window, key);
  // The size of targets is measured above. A frame needs no title or language of its own.
  const off = ["target-size", ...(inFrame ? ["document-title", "html-has-lang", "bypass"] : [])];
  /** @type {{violations: {id: string, impact: string, help: string, tags: string[], nodes: {element: Element, failureSummary?: string}[]}[]}} */
  const results = await axe.run(document, {
    runOnly: ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"], rules: Object.fromEntries(off.map((id) => [id, { enabled: false }])),
    resultTypes: ["violations"], elementRef: true, selectors: false, iframes: false, preload: false,
  });
  return {
    defects: results.violations.map(({ id, impact, help, tags, nodes }) => ({
      rule: `axe:${id}`, impact, help, tags, count: nodes.length,
      instances: nodes.slice(0, MOST_INSTANCES).map(({ element, failureSummary }) => instance(element, failureSummary?.split("\n")[1]?.trim() ?? "")),
    })),
  };
}
