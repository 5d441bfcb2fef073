// Lists a document's elements and text as qamesh.core.v1.Node values.

const MOST_NODES = 60000;
const ATTRIBUTES = ["id", "class", "name", "href", "placeholder", "title", "alt", "lang", "autocomplete", "usemap"];
const TOOLTIPS = ["data-tooltip-content", "data-tooltip", "data-original-title", "data-bs-original-title", "data-bs-title", "data-tip", "data-title"];
const TEST_IDS = ["data-testid", "data-test-id", "data-test", "data-qa", "data-cy"];
const NOT_CONTENT = new Set(["head", "script", "style", "template", "noscript", "link", "meta", "title", "desc", "defs", "path", "area"]);
const CONTROLS = "a[href], button, input, select, textarea, [role=button], [role=link], [role=tab], [role=menuitem], [role=menuitemradio], [role=menuitemcheckbox]";
const CHECKABLE = new Set(["checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio"]);

const stringify = JSON.stringify;

/** @typedef {Record<string, unknown>} Facts */

let scans = 0;
/** The last scan that saw each element, and since when it has been in sight. @type {WeakMap<Element, {scan: number, since: number}>} */
const sightings = new WeakMap();

/** @param {Element} element One that is visible now. */
function isFresh(element) {
  const last = sightings.get(element);
  const since = scans === 1 ? 0 : last?.scan === scans - 1 ? last.since : now();
  sightings.set(element, { scan: scans, since });
  return activity.inputAt > 0 && since >= activity.inputAt;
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

/** Returns each node as JSON, in document order. */
function scan() {
  /** @type {string[]} */
  const nodes = [];
  labelsByRoot.clear();
  piecesByGrid.clear();
  remembered.clear();
  scans++;

  /**
   * @param {Element} element @param {number} depth @param {Surroundings} outer
   * @returns {boolean} Whether it is a block, after which white space means nothing.
   */
  function visit(element, depth, outer) {
    if (NOT_CONTENT.has(element.localName) || nodes.length >= MOST_NODES) return false;
    const seen = look(element, outer);
    if (seen.inner.removed) {
      const alone = is(element, CONTROLS);
      const marked = !alone && is(element, "[id], [class], [role]");
      if (marked) nodes.push(stringify(describe(element, depth, { ...seen, visibility: HIDDEN }, outer)));
      for (const control of alone ? [element] : element.querySelectorAll(CONTROLS)) {
        const usable = (alone || element.checkVisibility()) && isStoodInFor(control);
        nodes.push(stringify(describe(control, marked ? depth + 1 : depth, { ...seen, visibility: usable ? USABLE : HIDDEN }, outer)));
      }
      return false;
    }
    if (seen.visibility !== VISIBLE && labelToClick(element)) seen.visibility = USABLE;
    else if (outer.transparent && is(element, "input, select")) seen.visibility = HIDDEN;
    const [first, ...rest] = piecesOf(element, element.getAttribute("role") ?? "");
    if (first !== element) return true;
    const facts = describe(element, depth, seen, outer);
    nodes.push(stringify(facts));

    const shown = seen.visibility === VISIBLE ? shownValue(element) : "";
    if (shown) nodes.push(stringify({ depth: depth + 1, text: shown }));
    if (element instanceof HTMLSelectElement) {
      for (const option of element.options) {
        const visibility = option.hidden || seen.visibility === HIDDEN ? HIDDEN : USABLE;
        nodes.push(stringify(describe(option, depth + 1, { ...seen, visibility }, outer)));
      }
    }
    for (const { area, box } of areasOf(element)) nodes.push(stringify(describe(area, depth + 1, { ...seen, box }, outer)));
    if (OPAQUE.has(element.localName)) return facts.block === true;
    if (element.shadowRoot) watch(element.shadowRoot);
    const readable = showsText(element, seen);
    // An unlabelled tick box is named by the words beside it, so those need a place.
    const placed = readable && element.querySelector(":scope > input, :scope > select, :scope > textarea, :scope > button") !== null;
    let spaceWanted = true;
    for (const child of drawnChildrenOf(element)) {
      if (child instanceof Element) {
        spaceWanted = !visit(child, depth + 1, seen.inner);
      } else if (child instanceof Text && readable && child.data !== "" && (spaceWanted || /\S/.test(child.data))) {
        nodes.push(stringify({ depth: depth + 1, text: child.data.replace(/\s+/g, " "), box: placed ? textBox(child) : undefined }));
        spaceWanted = true;
      }
    }
    for (const piece of rest) {
      const { inner } = look(piece);
      for (const cell of piece.children) visit(cell, depth + 1, inner);
    }
    return facts.block === true;
  }

  if (document.documentElement) visit(document.documentElement, 0, IN_THE_OPEN);
  return nodes;
}

/** @param {DOMRect} box */
const plainBox = (box) => ({ x: Math.round(box.x), y: Math.round(box.y), width: Math.ceil(box.width), height: Math.ceil(box.height) });

/** @param {Text} text */
function textBox(text) {
  const range = document.createRange();
  range.selectNode(text);
  return plainBox(range.getBoundingClientRect());
}

/**
 * The words that a control draws itself. What was typed into a field is not
 * among them: a check for text must not pass on the test's own typing.
 * @param {Element} element
 */
function shownValue(element) {
  if (element instanceof HTMLSelectElement) return element.selectedOptions[0]?.label ?? "";
  return element instanceof HTMLInputElement && element.type !== "image" ? nativeName(element) : "";
}

/**
 * @param {Element} element @param {number} depth
 * @param {{style: CSSStyleDeclaration, box: DOMRect, visibility: number}} seen @param {Surroundings} outer
 * @returns {Facts}
 */
function describe(element, depth, { style, box, visibility }, outer) {
  const role = roleOf(element);
  const name = nameOf(element, role);
  /** @type {Record<string, string>} */
  const attributes = {};
  for (const key of ATTRIBUTES) {
    const value = element.getAttribute(key);
    if (value && value.length <= 2000) attributes[key] = value;
  }
  const testId = TEST_IDS.map((key) => element.getAttribute(key)).find(Boolean);
  if (testId) attributes.testid = testId;
  const bound = element.getAttribute(is(element, "input[type=radio]") ? "value" : "formcontrolname") ?? element.getAttribute("aria-controls");
  if (bound && bound.length <= 300) attributes.bound = bound;
  const tooltip = attributes.title ? "" : TOOLTIPS.map((key) => element.getAttribute(key)).find(Boolean);
  if (tooltip && tooltip.length <= 300) attributes.title = tooltip;
  const icon = box.width <= 64 && (box.height <= 64 || role === "button") ? iconOf(element, style) : "";
  if (icon) attributes.icon = icon;
  if (element instanceof HTMLInputElement || (element instanceof HTMLButtonElement && element.form)) attributes.type = element.type;

  const rendered = visibility !== HIDDEN && style.display !== "none";
  return {
    depth,
    block: (rendered && (!/^(inline|contents|ruby)/.test(style.display) || is(element, "br, select"))) || undefined,
    tag: element.localName,
    id: remember(element, role, name),
    role: role || undefined,
    name: name || undefined,
    attributes,
    box: plainBox(box),
    visibility,
    clickable: (style.cursor === "pointer" && outer.cursor !== "pointer") || /** @type {HTMLElement} */ (element).onclick != null || undefined,
    label_for: element instanceof HTMLLabelElement && element.control ? idOf(element.control) : undefined,
    modal: is(element, ":modal, [aria-modal=true]") || undefined,
    focused: (element !== document.body && /** @type {Document} */ (element.getRootNode()).activeElement === element) || undefined,
    opens_popup: is(element, "[aria-haspopup]:not([aria-haspopup=false]), [data-toggle=dropdown], [data-bs-toggle=dropdown], [popovertarget]") || undefined,
    invalid: is(element, ":user-invalid, [aria-invalid=true]") || undefined,
    fresh: (visibility === VISIBLE && isFresh(element)) || undefined,
    ...(rendered ? looksOf(element, style, box, outer) : {}),
    ...statesOf(element, role),
  };
}

