// Measures whether a page, or a part of it, fits the width of the viewport.

const FIELDS = "input:not([type=hidden], [type=submit], [type=button], [type=reset], [type=image]), select, textarea";
const BUTTONS = "button, input[type=submit], input[type=button], input[type=image]";
const MOST_FLAWS = 10;

/** @param {Element} element */
function callName(element) {
  const role = roleOf(element);
  const name = nameOf(element, role) || element.getAttribute("name") || visibleText(element);
  return (role || element.localName + (element.id ? `#${element.id}` : "")) + (name ? ` "${name}"` : "");
}

/**
 * Calls visit for an element and all that it holds, unless that is not rendered.
 * @param {Element} element @param {(element: Element, seen: Look) => void} visit @param {Surroundings} [outer]
 */
function walk(element, visit, outer) {
  if (NOT_CONTENT.has(element.localName)) return;
  const seen = look(element, outer);
  visit(element, seen);
  for (const child of OPAQUE.has(element.localName) ? [] : childrenOf(element)) {
    if (child instanceof Element) walk(child, visit, seen.inner);
  }
}

/**
 * The box of what a person needs to see of an element: all of a control, or else its own text.
 * @param {Element} element @param {DOMRect} box
 */
function needed(element, box) {
  if (is(element, `${FIELDS}, ${BUTTONS}`)) return box;
  if (![...element.childNodes].some((child) => child instanceof Text && /\S/.test(child.data))) return null;
  const range = document.createRange();
  range.selectNodeContents(element);
  return range.getBoundingClientRect();
}

/**
 * What holds an element and clips it or scrolls it sideways, the page aside.
 * @param {Element} element
 */
function clippersOf(element) {
  const clippers = [];
  for (let outer = element.parentElement; outer && !is(outer, "html, body"); outer = outer.parentElement) {
    if (getComputedStyle(outer).overflow !== "visible") clippers.push(outer);
  }
  return clippers;
}

/**
 * Says what is wrong with how a control is shown; "" if nothing is.
 * @param {Element} control @param {Look} seen @param {number} width
 */
function flawOf(control, { visibility, box }, width) {
  const labels = labelsOf(control);
  if (visibility !== VISIBLE || box.width <= 1 || box.height <= 1) {
    // A styled control hides its real one, and a trap for robots is kept from people on purpose.
    const styled = is(control, "[type=checkbox], [type=radio]") ? labels.some((label) => look(label).visibility === VISIBLE) : is(control, FILE_INPUT);
    return styled || is(control, "[aria-hidden=true], [tabindex='-1']") ? "" : "hidden";
  }
  if (box.left + scrollX < -1 || box.right + scrollX > width + 1) return "cut off";
  for (const clipper of clippersOf(control)) {
    const room = clipper.getBoundingClientRect();
    const outside = box.top < room.top - 1 || box.bottom > room.bottom + 1;
    if (box.left < room.left - 1 || box.right > room.right + 1 || (outside && !canScroll(clipper, true))) return "cut off";
    if (canScroll(clipper, true)) return "";
  }
  const top = /** @type {Document} */ (control.getRootNode()).elementFromPoint(box.left + box.width / 2, box.top + box.height / 2);
  if (!top || control.contains(top) || top.contains(control) || labels.some((label) => label.contains(top))) return "";
  // A bar that stays put can be scrolled out from under, unless it fills the screen.
  for (let cover = /** @type {Element | null} */ (top); cover && !cover.contains(control); cover = cover.parentElement) {
    if (/fixed|sticky/.test(getComputedStyle(cover).position) && cover.clientHeight < innerHeight * 0.6) return "";
  }
  return "covered";
}

/** @param {string} ref Empty for the whole page. */
function layout(ref) {
  const root = document.scrollingElement ?? document.documentElement;
  const part = ref ? recall(ref) : document.documentElement;
  const width = root.clientWidth;
  const locked = [document.documentElement, document.body].some((element) => element && /hidden|clip/.test(getComputedStyle(element).overflowX));
  /** @type {{element: string, code: string}[]} */
  const flaws = [];
  // On a phone, innerWidth grows to that of a page that is too wide.
  const viewport = root.scrollWidth > width && innerWidth >= root.scrollWidth ? width : innerWidth;
  const facts = { viewport_width: viewport, page_width: viewport + (locked ? 0 : root.scrollWidth - width), overhang: "", fields: 0, flaws };
  const overhangs = (/** @type {DOMRect} */ box) => box.width > 0 && (box.left + scrollX < -1 || box.right + scrollX > width + 1);
  /** @type {Element[]} */
  const hiddenSubmits = [];
  let submits = 0;
  labelsByRoot.clear();

  walk(part, (element, seen) => {
    const shown = seen.visibility === VISIBLE;
    // Where the page's frame stands still and its main part scrolls, that part is the page.
    if (shown && !ref && seen.box.height > innerHeight * 0.6 && root.scrollHeight <= root.clientHeight + 1 && element !== root && canScroll(element, false) && canScroll(element, true)) {
      facts.page_width = Math.max(facts.page_width, viewport + element.scrollWidth - element.clientWidth);
    }
    const box = !shown || facts.overhang ? null : ref && element === part ? seen.box : needed(element, seen.box);
    // What is wholly off the page, and cannot be scrolled to, is a drawer that is shut.
    if (box && overhangs(box) && (element === part || ((!locked || box.left + scrollX < width) && clippersOf(element).every((clipper) => overhangs(clipper.getBoundingClientRect()))))) {
      facts.overhang = callName(element);
    }
    // No scrolling brings in what is fixed above or below the screen.
    if (box && ref && seen.inner.fixed && (box.top < -1 || box.bottom > innerHeight + 1) && !clippersOf(element).some((clipper) => canScroll(clipper, true))) {
      facts.overhang = callName(element);
    }
    const isField = is(element, FIELDS);
    if (!isField && !is(element, BUTTONS)) return;
    const code = flawOf(element, seen, width);
    // A whole page has many things that are hidden until they are asked for.
    if (code === "hidden" && !ref && !around(element, "form")?.checkVisibility()) return;
    if (isField) facts.fields++;
    const submit = /** @type {HTMLButtonElement} */ (element).type === "submit" && around(element, "form") !== null;
    if (!isField && code === "hidden") {
      if (submit) hiddenSubmits.push(element);
      return;
    }
    if (!isField) submits++;
    if (code && flaws.length < MOST_FLAWS) flaws.push({ element: callName(element), code });
  });
  if (submits === 0 && hiddenSubmits.length > 0) flaws.push({ element: callName(hiddenSubmits[0]), code: "hidden" });
  return facts;
}
