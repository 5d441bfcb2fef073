// How a control takes input, and what it holds afterwards.

const WANTS_KEYS = `[role=combobox], [aria-autocomplete], [list], [type=tel], [type=number], [inputmode=numeric], [inputmode=decimal],
  [inputmode=tel], [onkeydown], [onkeypress]`;
/** A field that takes no more characters than this may be one box of a code. */
const LONGEST_BOX = 4;
/** The bound given to a slider that declares none. */
const UNBOUNDED = 1e15;

/**
 * Says how an element takes input, where the usual way will not do.
 * @param {Element} element @param {string} role
 */
function entryOf(element, role) {
  if (element instanceof HTMLInputElement) {
    return element.maxLength > 0 && element.maxLength <= LONGEST_BOX ? "boxes" : is(element, WANTS_KEYS) ? "keys" : undefined;
  }
  if (role === "option") {
    // A list may mark the option under the cursor as selected, though it is not.
    const underCursor = () => element.id !== "" && document.querySelector(`[aria-activedescendant="${CSS.escape(element.id)}"]`) !== null;
    return is(element, "[aria-multiselectable=true] [aria-selected]") && !underCursor() ? "toggle" : undefined;
  }
  if ((role === "slider" || role === "spinbutton") && !is(element, "[contenteditable]")) return "arrows";
  if (editableBody(element)) return "frame";
  return codeIn(element) || ((role === "textbox" || element.localName === "textarea") && codeEditorAround(element)) ? "code" : undefined;
}

/**
 * The element of a reference or, once that has left the page, the only one
 * like it, which the reference then stands for.
 * @param {string} ref
 */
function successor(ref) {
  const was = lookUp(ref);
  if (!was || was.element.isConnected) return was?.element;
  labelsByRoot.clear();
  const alike = [...document.getElementsByTagName(was.element.localName)].filter(
    (other) => ["id", "name", "type"].every((key) => other.getAttribute(key) === was.element.getAttribute(key)) && nameOf(other, was.role) === was.name && other.checkVisibility(),
  );
  if (alike.length !== 1 || !(was.name || is(was.element, "[id], [name]"))) return undefined;
  return (was.element = alike[0]);
}

/** @param {string} ref */
function readBack(ref) {
  const replaced = !lookUp(ref)?.element.isConnected;
  const element = successor(ref);
  if (!element) return { gone: true };
  const field = element instanceof HTMLOptionElement ? (around(element, "select") ?? element) : (codeEditorAround(element) ?? element);
  let value = editorText(field) ?? /** @type {HTMLInputElement} */ (field).value ?? "";
  if (field instanceof HTMLSelectElement) value = Array.from(field.selectedOptions, (option) => option.label).join("\n");
  // What an autocomplete proposes is selected, after what was typed.
  if (field instanceof HTMLInputElement && field.selectionStart && field.selectionEnd === value.length) value = value.slice(0, field.selectionStart);
  return { replaced, value, spread: stir.spread, chips: chipsBeside(field) };
}

/**
 * The texts that the action added near a field, messages aside.
 * @param {Element} field
 */
function chipsBeside(field) {
  let holder = field;
  for (let level = 0; level < 3 && holder.parentElement; level++) holder = holder.parentElement;
  /** @type {string[]} */
  const chips = [];
  for (const node of stir.added) {
    if (!(node instanceof Element) || !holder.contains(node) || field.contains(node) || around(node, `${TOAST}, [role=listbox], [role=option]`)) continue;
    const texts = document.createTreeWalker(node, NodeFilter.SHOW_TEXT);
    while (chips.length < JOURNAL_ENTRIES && texts.nextNode()) {
      const { parentElement, textContent } = texts.currentNode;
      if (parentElement?.checkVisibility() && !around(parentElement, "select") && textContent?.trim()) chips.push(tidy(textContent).slice(0, JOURNAL_TEXT));
    }
  }
  return chips;
}

/**
 * Finds an option in its select: that option, or the one with that text.
 * @param {{ref: string, text: string}} wanted
 */
function optionIn({ ref, text }) {
  const element = recall(ref);
  const named = (/** @type {HTMLOptionElement} */ option) => tidy(option.label).toLowerCase() === tidy(text).toLowerCase();
  const option = element instanceof HTMLSelectElement ? [...element.options].find(named) : element;
  const select = around(element, "select");
  if (!(select instanceof HTMLSelectElement && option instanceof HTMLOptionElement) || option.disabled || option.closest("optgroup[disabled]")) return { index: -1 };
  return { index: option.index, label: option.label, multiple: select.multiple, selected: Array.from(select.selectedOptions, (chosen) => chosen.index) };
}

/**
 * Reads a slider, first giving it a moment to move on from a value.
 * @param {{ref: string, from?: number}} request
 */
async function gauge({ ref, from }) {
  for (const deadline = now() + 100; ; await delay(5)) {
    const slider = successor(ref);
    if (!slider) throw new Error("qamesh:lapsed");
    const native = slider instanceof HTMLInputElement;
    const read = (/** @type {string} */ key, /** @type {number} */ otherwise) => {
      const number = parseFloat(slider.getAttribute(native ? key : `aria-value${key}`) ?? "");
      return Number.isFinite(number) ? number : otherwise;
    };
    const spins = roleOf(slider) === "spinbutton";
    const at = native ? slider.valueAsNumber : read("now", 0);
    if (at !== from || now() >= deadline) {
      return { now: at, min: read("min", spins ? -UNBOUNDED : 0), max: read("max", spins ? UNBOUNDED : 100), text: slider.getAttribute("aria-valuetext") ?? "", native };
    }
  }
}

/**
 * Gives a CSS colour in the form that a colour input takes; nothing if it is not one.
 * @param {string} text
 */
function readColour(text) {
  const colour = [text.trim(), text.replaceAll(" ", ""), `#${text.trim()}`].find((form) => CSS.supports("color", form));
  const paint = new OffscreenCanvas(1, 1).getContext("2d");
  if (!colour || !paint) return [];
  // A word such as "inherit" leaves the style as it was.
  paint.fillStyle = "transparent";
  paint.fillStyle = colour;
  return /^#[\da-f]{6}$/.test(paint.fillStyle) ? [paint.fillStyle] : [];
}

/**
 * Finds what declares whether an element is expanded: itself, the control that
 * it labels, or the one control that it holds.
 * @param {string} ref
 */
function expander(ref) {
  const element = recall(ref);
  const declares = "[aria-expanded], summary";
  const inner = element.querySelectorAll(declares);
  const outer = around(element, `${declares}, [role=treeitem], [role=group]`);
  const toggle = is(element, "details") ? inner[0] : is(element, declares) ? element : inner.length === 1 ? inner[0] : outer;
  if (!toggle || !is(toggle, declares)) return { ref: "" };
  const role = roleOf(toggle);
  return { ref: `${DOCUMENT_ID}:${remember(toggle, role, nameOf(toggle, role))}`, expanded: statesOf(toggle, role).expanded, tree: role === "treeitem" };
}

const FILE_INPUT = "input[type=file]";
const PRESSABLE = "button, a, input[type=button], [role=button], [role=menuitem], [onclick], [tabindex='0']";

/**
 * The file input that an element stands for, if the markup leaves no doubt.
 * @param {Element} element
 */
function fileInputOf(element) {
  const only = (/** @type {Element | null} */ part) => {
    const inputs = !part ? [] : is(part, FILE_INPUT) ? [part] : part.querySelectorAll(FILE_INPUT);
    return inputs.length === 1 ? /** @type {HTMLInputElement} */ (inputs[0]) : null;
  };
  const label = /** @type {HTMLLabelElement | null} */ (around(element, "label"));
  const own = only(element) ?? only(label?.control ?? null);
  if (own || is(element, PRESSABLE)) return own;
  // A caption belongs to the input after it or around it, unless that has another.
  const captions = "h1, h2, h3, h4, h5, h6, legend, label";
  const next = element.nextElementSibling;
  for (const part of [next, element.parentElement, element.parentElement?.parentElement ?? null]) {
    const input = only(part);
    if (!part || !input || is(part, "body, html")) continue;
    const rival = (/** @type {Element} */ caption) => !caption.contains(element) && !caption.contains(input) && !labelsOf(input).some((one) => one === caption);
    if (![...part.querySelectorAll(captions)].some(rival) && (part === next || !part.querySelector("input:not([type=file], [type=hidden]), select, textarea"))) return input;
  }
  return null;
}

/** @param {string} ref */
function fileInput(ref) {
  const element = recall(ref);
  const input = fileInputOf(element);
  const pressable = around(element, PRESSABLE) !== null || getComputedStyle(element).cursor === "pointer";
  return { found: input !== null, multiple: input?.multiple ?? false, disabled: input !== null && is(input, ":disabled"), pressable };
}
