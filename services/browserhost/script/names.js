// Roles and accessible names, after the W3C's HTML-AAM and accname.

/** @type {Record<string, string | undefined>} */
const ROLE_OF_TAG = {
  article: "article", aside: "complementary", button: "button", dialog: "dialog", fieldset: "group", form: "form",
  h1: "heading", h2: "heading", h3: "heading", h4: "heading", h5: "heading", h6: "heading", img: "img", li: "listitem",
  main: "main", menu: "list", nav: "navigation", ol: "list", option: "option", output: "status", progress: "progressbar",
  search: "search", summary: "button", table: "table", td: "cell", textarea: "textbox", tr: "row", ul: "list",
};

/** @type {Record<string, string | undefined>} */
const ROLE_OF_INPUT = {
  button: "button", checkbox: "checkbox", file: "button", hidden: "", image: "button", number: "spinbutton",
  radio: "radio", range: "slider", reset: "button", search: "searchbox", submit: "button",
};

// Rows and cells are named by content too, but the scan has their text already.
const NAMED_BY_CONTENT = new Set([
  "button", "checkbox", "heading", "link", "menuitem", "menuitemcheckbox", "menuitemradio", "option", "radio", "switch", "tab", "treeitem",
]);

const SECTIONING = "article, aside, main, nav, section";

// A form's own methods are hidden by any of its fields that has the same name.
/** @param {Element} element @param {string} selector */
const is = (element, selector) => Element.prototype.matches.call(element, selector);
/** @param {Element} element @param {string} selector @returns {Element | null} */
const around = (element, selector) => Element.prototype.closest.call(element, selector);

/** @param {Element} element */
function roleOf(element) {
  const given = element.getAttribute("role")?.trim().split(/\s+/)[0];
  if (given) return given === "none" || given === "presentation" ? "" : given === "image" ? "img" : given;
  if (element instanceof HTMLInputElement) return element.list ? "combobox" : (ROLE_OF_INPUT[element.type] ?? "textbox");
  if (element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? "listbox" : "combobox";
  switch (element.localName) {
    case "a":
    case "area":
      return element.hasAttribute("href") ? "link" : "";
    case "header":
      return around(element, SECTIONING) ? "" : "banner";
    case "footer":
      return around(element, SECTIONING) ? "" : "contentinfo";
    case "section":
      return is(element, "[aria-label], [aria-labelledby]") ? "region" : "";
    case "span":
    case "div":
      return isDrawnCheckbox(element) ? "checkbox" : "";
    case "table":
    case "tr":
    case "td":
      if (laysOut(around(element, "table"))) return "";
      break;
    case "th":
      return element.getAttribute("scope") === "row" || (element.parentElement?.querySelector("td") && !is(element, "thead > tr > *, [scope=col]")) ? "rowheader" : "columnheader";
  }
  return ROLE_OF_TAG[element.localName] ?? "";
}

/** Found once for a scan. @type {Map<HTMLTableElement, boolean>} */
const layoutTables = new Map();

/**
 * True for a table that only places the parts of a page: a few rows with no header, around a table that has one, or around a title and a form.
 * @param {Element | null} table
 */
function laysOut(table) {
  const MOST_ROWS = 5;
  if (!(table instanceof HTMLTableElement) || table.rows.length > MOST_ROWS) return false;
  if (!layoutTables.has(table)) {
    const headed = table.caption ?? table.tHead ?? table.querySelector(":scope > * > tr > th");
    const framesPage = table.rows.length > 1 && table.querySelectorAll("h1, h2").length === 1 && table.querySelector("form, nav") !== null;
    layoutTables.set(table, !headed && !table.hasAttribute("role") && (framesPage || table.querySelector(":scope table th") !== null));
  }
  return layoutTables.get(table);
}

/**
 * True for a box that only its class calls a checkbox, with no input or role near it to say more.
 * @param {Element} element
 */
function isDrawnCheckbox(element) {
  return (
    /(?:^|[-_ ])checkbox(?: |$)/.test(element.getAttribute("class") ?? "") && element.textContent === "" &&
    element.parentElement?.querySelector("input, [role=checkbox]") === null && around(element, "[role=checkbox], [aria-checked], [aria-selected], label") === null
  );
}

/** @param {string} text */
const tidy = (text) => text && text.replace(/\s+/g, " ").trim();

/**
 * The children that are rendered, through open shadow roots and slots.
 * @param {Element} element
 * @returns {Iterable<Node>}
 */
function childrenOf(element) {
  if (element.shadowRoot) return childNodesOf(element.shadowRoot);
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return assigned.length > 0 ? assigned : childNodesOf(element);
}

/**
 * Several times faster than going through `childNodes`.
 * @param {Node} parent
 */
function childNodesOf(parent) {
  const children = [];
  for (let child = parent.firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

/**
 * The labels of each control, found once for a scan: the DOM's own `labels`
 * searches the whole document for every control.
 * @type {Map<Node, Map<Element, HTMLLabelElement[]>>}
 */
const labelsByRoot = new Map();

/** @param {Element} control */
function labelsOf(control) {
  const root = control.getRootNode();
  let labels = labelsByRoot.get(root);
  if (!labels) {
    labelsByRoot.set(root, (labels = new Map()));
    for (const label of /** @type {ParentNode} */ (/** @type {unknown} */ (root)).querySelectorAll("label")) {
      if (label.control) labels.set(label.control, [...(labels.get(label.control) ?? []), label]);
    }
  }
  return labels.get(control) ?? [];
}

/** @param {Element} element @param {string} role */
function nameOf(element, role) {
  const referenced = element.getAttribute("aria-labelledby")?.split(/\s+/).map((id) => /** @type {Document} */ (element.getRootNode()).getElementById(id));
  return (
    (referenced && nameFromLabels(element, referenced)) ||
    tidy(element.getAttribute("aria-label") ?? "") ||
    ("labels" in element ? nameFromLabels(element, labelsOf(element)) : "") ||
    tidy(nativeName(element)) ||
    (NAMED_BY_CONTENT.has(role) ? tidy(spoken(element, null, true)) : "") ||
    (role ? tidy(element.getAttribute("title") ?? element.getAttribute("placeholder") ?? "") : "")
  );
}

/** @param {Element} element @param {(Element | null)[]} labels */
const nameFromLabels = (element, labels) => tidy(labels.map((label) => (label ? spoken(label, element, true) : "")).join(" "));

/** The child that gives each of these its name. */
const TITLED_BY = new Map([["fieldset", "legend"], ["table", "caption"], ["figure", "figcaption"], ["svg", "title"]]);

/** @param {Element} element */
function nativeName(element) {
  if (element instanceof HTMLInputElement) {
    if (element.type === "submit" || element.type === "reset") return element.value || (element.type === "submit" ? "Submit" : "Reset");
    return element.type === "button" ? element.value : element.type === "image" ? element.alt : "";
  }
  if (element instanceof HTMLImageElement) return element.alt;
  if (element.localName === "area") return element.getAttribute("alt") ?? "";
  if (element instanceof HTMLOptionElement) return element.label;
  const titled = TITLED_BY.get(element.localName);
  return titled ? (element.querySelector(`:scope > ${titled}`)?.textContent ?? "") : "";
}

/**
 * What a screen reader says for a node that is part of a name.
 * @param {Node} node
 * @param {Element | null} named The control being named, which a label may hold.
 * @param {boolean} top
 * @returns {string}
 */
function spoken(node, named, top) {
  if (node instanceof Text) return node.data;
  if (!(node instanceof Element) || (node === named && !top)) return "";
  const style = getComputedStyle(node);
  if (!top) {
    if (style.display === "none" || style.visibility === "hidden" || node.getAttribute("aria-hidden") === "true") return "";
    const own = node.getAttribute("aria-label") || nativeName(node);
    if (own || node.matches("select, textarea, svg")) return ` ${own} `;
  }
  let text = "";
  for (const child of childrenOf(node)) text += spoken(child, named, false);
  text = generated(node, "::before") + text + generated(node, "::after");
  if (text.trim() === "" && !top) text = node.getAttribute("title") ?? text;
  return style.display === "inline" && node.localName !== "br" ? text : ` ${text} `;
}
