// Editors whose text is not in the element that takes the keys.

/**
 * A code editor draws only the lines in view, so its text must be asked for.
 * Each of these returns a way to do that if the element is its library's outermost one.
 * @type {((element: any) => (() => string) | undefined)[]}
 */
const CODE_EDITORS = [
  (element) => element.CodeMirror?.getValue && (() => element.CodeMirror.getValue()),
  (element) => {
    const view = element.isContentEditable && (element.cmTile ?? element.cmView)?.view;
    return view?.state ? () => view.state.doc.toString() : undefined;
  },
  (element) => (element.env?.editor?.container === element ? () => element.env.editor.getValue() : undefined),
  (element) => (element.hasAttribute("data-uri") && element.querySelector(":scope .view-lines") ? () => monacoText(element) : undefined),
];

/**
 * Monaco keeps nothing on its elements. Where a bundler hides its global too, the lines in view must do.
 * @param {Element} element
 */
function monacoText(element) {
  const models = /** @type {any} */ (window).monaco?.editor?.getModels?.() ?? [];
  const model = models.find((/** @type {any} */ one) => String(one.uri) === element.getAttribute("data-uri"));
  if (model) return model.getValue();
  const lines = /** @type {HTMLElement[]} */ ([...(element.querySelector(".view-lines")?.children ?? [])]);
  return lines.sort((a, b) => a.offsetTop - b.offsetTop).map((line) => line.textContent?.replaceAll("\u00a0", " ")).join("\n");
}

/** @param {Element} element @returns {(() => string) | undefined} */
function codeIn(element) {
  if (element.localName !== "div" && element.localName !== "pre") return undefined;
  for (const editor of CODE_EDITORS) {
    const read = editor(element);
    if (read) return read;
  }
  return undefined;
}

/**
 * The code editor that an element is, or takes the keys for.
 * @param {Element | null} element
 */
function codeEditorAround(element) {
  for (let level = 0; element && level < 4; level++, element = element.parentElement) {
    if (codeIn(element)) return element;
  }
  return null;
}

/** @param {Element} editor @returns {HTMLElement | null} */
function keyTakerOf(editor) {
  if (editor instanceof HTMLElement && editor.isContentEditable) return editor;
  return editableBody(editor) ?? editor.querySelector("[role=textbox]") ?? editor.querySelector("textarea, [contenteditable=true]");
}

/**
 * The body of a frame that is one editor, as TinyMCE's is.
 * @param {Element | null} element
 */
function editableBody(element) {
  const body = element?.localName === "iframe" ? /** @type {HTMLIFrameElement} */ (element).contentDocument?.body : null;
  return body?.isContentEditable ? body : null;
}

/**
 * An editor is often put in place of a textarea, which is hidden but keeps the label.
 * @param {Element} editor
 */
function editorName(editor) {
  for (let level = 0, at = /** @type {Element | null} */ (editor); at && level < 7; level++, at = at.parentElement) {
    const replaced = [at.previousElementSibling, at.nextElementSibling].find((other) => other?.localName === "textarea" && !other.checkVisibility());
    if (replaced) return nameOf(replaced, "textbox");
  }
  return "";
}

/** @param {HTMLElement} element */
const richText = (element) => element.innerText.replace(/[\u200b\ufeff]/g, "").replaceAll("\u00a0", " ").replace(/\n+$/, "");

/**
 * What an editor holds; nothing for any other element.
 * @param {Element} element
 */
function editorText(element) {
  const code = codeIn(element);
  if (code) return String(code());
  const body = editableBody(element);
  if (body) return richText(body);
  const outermost = element instanceof HTMLElement && element.isContentEditable && !element.parentElement?.isContentEditable;
  // A frame's element stands for its editable document.
  return outermost && !(is(element, "html, body") && editableBody(frameElement)) ? richText(element) : undefined;
}

/** @param {string} ref */
function focusEditor(ref) {
  const element = recall(ref);
  const taker = keyTakerOf(codeEditorAround(element) ?? element);
  if (!taker) return false;
  element.scrollIntoView({ block: "nearest", behavior: "instant" });
  taker.ownerDocument.defaultView?.focus();
  taker.focus();
  return /** @type {Document} */ (taker.getRootNode()).activeElement === taker;
}

/**
 * Offers text to an editor as if from the clipboard; returns whether it took it.
 * @param {{ref: string, text: string}} request
 */
function paste({ ref, text }) {
  const editor = codeEditorAround(lookUp(ref)?.element ?? null);
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  return editor !== null && keyTakerOf(editor)?.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true, composed: true })) === false;
}
