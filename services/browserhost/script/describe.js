// The facts of one element, as a qamesh.core.v1.Node but for two savings: its box is
// written as "at", and it is visible unless it says otherwise.

const ATTRIBUTES = ["id", "class", "name", "href", "placeholder", "title", "alt", "lang", "autocomplete", "usemap"];
const TOOLTIPS = ["data-tooltip-content", "data-tooltip", "data-original-title", "data-bs-original-title", "data-bs-title", "data-tip", "data-title"];
const TEST_IDS = ["data-testid", "data-test-id", "data-test", "data-qa", "data-cy"];
const INVALID = ":user-invalid, [aria-invalid=true]";
const CHECKABLE = new Set(["checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio"]);

/** @typedef {Record<string, unknown>} Facts */

/** @param {DOMRect} box */
const plainBox = (box) => ({ x: Math.round(box.x), y: Math.round(box.y), width: Math.ceil(box.width), height: Math.ceil(box.height) });

/**
 * A box is given from the corner of the node that holds it, so that what has only scrolled or been
 * pushed along reads the same. It is a string because some libraries give arrays a toJSON.
 * @param {DOMRect} box @param {Place} place
 */
const boxIn = (box, place) => `${Math.round(box.x) - place.x} ${Math.round(box.y) - place.y} ${Math.ceil(box.width)} ${Math.ceil(box.height)}`;

/** @param {Text} text */
function textBox(text) {
  const range = document.createRange();
  range.selectNode(text);
  return range.getBoundingClientRect();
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

/** @param {Element} element */
function attributesOf(element) {
  /** @type {Record<string, string>} */
  const attributes = {};
  if (!element.hasAttributes()) return attributes;
  for (const key of ATTRIBUTES) {
    const value = element.getAttribute(key);
    if (value && value.length <= 2000) attributes[key] = value;
  }
  const testId = firstAttribute(element, TEST_IDS);
  if (testId) attributes.testid = testId;
  const bound = element.getAttribute(is(element, "input[type=radio]") ? "value" : "formcontrolname") ?? element.getAttribute("aria-controls");
  if (bound && bound.length <= 300) attributes.bound = bound;
  const tooltip = attributes.title ? "" : firstAttribute(element, TOOLTIPS);
  if (tooltip && tooltip.length <= 300) attributes.title = tooltip;
  return attributes;
}

/** @param {Element} element @param {string[]} keys */
function firstAttribute(element, keys) {
  for (const key of keys) {
    const value = element.getAttribute(key);
    if (value) return value;
  }
  return "";
}

/** @param {Element} element @param {Place} place @param {Look} seen @param {Surroundings} outer */
function describe(element, place, seen, outer) {
  const { style, box, visibility, display } = seen;
  const role = roleOf(element);
  const name = nameOf(element, role);
  const attributes = attributesOf(element);
  const icon = box.width <= 64 && (box.height <= 64 || role === "button") ? iconOf(element, style) : "";
  if (icon) attributes.icon = icon;
  const styled = scanning.styled && visibility === VISIBLE ? styledText(element) : "";
  if (styled) attributes.styled = styled;
  if (element instanceof HTMLInputElement || (element instanceof HTMLButtonElement && element.form)) attributes.type = element.type;
  const rendered = visibility !== HIDDEN && display !== "none";
  /** @type {Facts} */
  const facts = { depth: place.depth, tag: element.localName, id: remember(element, role, name, visibility), at: boxIn(box, place) };
  if (visibility !== VISIBLE) facts.visibility = visibility;
  if (role) facts.role = role;
  if (name) facts.name = name;
  if (Object.keys(attributes).length > 0) facts.attributes = attributes;
  if (rendered && (!/^(inline|contents|ruby)/.test(display) || is(element, "br, select"))) facts.block = true;
  if ((seen.inner.cursor === "pointer" && outer.cursor !== "pointer") || /** @type {HTMLElement} */ (element).onclick != null) facts.clickable = true;
  if (element instanceof HTMLLabelElement && element.control) facts.label_for = idOf(element.control);
  if (is(element, ":modal, [aria-modal=true]")) facts.modal = true;
  if (/** @type {Document} */ (element.getRootNode()).activeElement === element && element !== document.body) facts.focused = true;
  if (is(element, "[aria-haspopup]:not([aria-haspopup=false]), [data-toggle=dropdown], [data-bs-toggle=dropdown], [popovertarget]")) facts.opens_popup = true;
  if (is(element, INVALID) || (element instanceof HTMLImageElement && element.complete && element.naturalWidth === 0 && element.currentSrc !== "")) facts.invalid = true;
  if (rendered) addLooks(facts, element, seen, outer);
  statesOf(element, role, facts);
  // Faded and deaf to the pointer, it is greyed out. One that is wholly transparent waits for a hover.
  if (facts.disabled === false && (role === "button" || role === "link") && style.pointerEvents === "none" && style.opacity !== "1" && !seen.inner.transparent) facts.disabled = true;
  return facts;
}
