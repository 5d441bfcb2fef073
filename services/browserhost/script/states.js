// What state a control is in, and what it holds.

/** @param {Element} element @param {string} attribute */
function flag(element, attribute) {
  const value = element.getAttribute(attribute);
  return value === null ? undefined : value !== "false";
}

/** @param {Element} element @param {string} role @param {Facts} [states] What to add them to. */
function statesOf(element, role, states = {}) {
  states.expanded = flag(element, "aria-expanded");
  states.selected = flag(element, "aria-selected") ?? flag(element, "aria-pressed") ?? flag(element, "aria-current");
  if (is(element, ":enabled, :disabled, a[href], [aria-disabled], [role]")) {
    states.disabled = is(element, ":disabled, .disabled, a[disabled]:not([disabled=false])") || around(element, "[aria-disabled=true]") !== null;
  }
  if (CHECKABLE.has(role)) {
    states.checked = isChecked(element);
    states.mixed = is(element, "input[type=checkbox]:indeterminate, [aria-checked=mixed]");
  }
  if (element instanceof HTMLOptionElement) states.selected = element.selected;
  if (element.localName === "summary") states.expanded = element.parentElement?.hasAttribute("open");
  if (is(element, "input, select, textarea")) states.required = is(element, ":required, [aria-required=true]");
  if (element instanceof HTMLSelectElement) {
    states.value = Array.from(element.selectedOptions, (option) => option.label).join(", ");
  } else if ((element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) && role !== "button" && !CHECKABLE.has(role)) {
    Object.assign(states, { value: element.value, editable: true, read_only: element.readOnly });
    states.password = (element instanceof HTMLInputElement && isPassword(element)) || undefined;
  } else if (role === "slider" || role === "spinbutton") {
    states.value = element.getAttribute("aria-valuenow") ?? element.getAttribute("aria-valuetext") ?? undefined;
  }
  states.entry = entryOf(element, role);
  const text = editorText(element);
  if (text !== undefined) {
    Object.assign(states, { value: text, editable: true, read_only: false });
    const name = editorName(element);
    if (name) states.name = name;
  } else if (states.entry === "code") {
    states.visibility = HIDDEN; // It only takes the keys for its editor, which is the field.
  }
  return states;
}

/** @param {Element} element */
function isChecked(element) {
  if (element instanceof HTMLInputElement) return element.checked;
  if (element.hasAttribute("role")) return element.getAttribute("aria-checked") === "true";
  return /(?:^|[-_ ])(?:checked|active|selected|on)(?: |$)/.test(element.getAttribute("class") ?? "");
}
