// Finds elements. A selector is a list of [kind, name], each looked for in what the one before it found.

import { FIELDS, TICKS, called, captionsOf, firstOf, isCalled, isUsable, labelsOf, marksOf, mentions, nameOf, withRole } from "./names.js";
import { NOTICES } from "./settle.js";
import { childrenOf, fold, isShown, parentOf, textOf } from "./text.js";

const HEADINGS = "h1, h2, h3, h4, h5, h6, [role=heading]";
const BUTTONS = `${withRole("button")}, a, summary, [role=link], [role=tab], [role=menuitem], [role=option], [role=treeitem], [onclick]`;
const RECORDS = "tr, li, article, [role=row], [role=listitem]";
const DIALOGS = "dialog, [role=dialog], [role=alertdialog], [aria-modal=true], .modal";
const ERRORS = "[role=alert], [class*=error i], [class*=danger i]:not(a, button), [class*=negative i], [class*=invalid i], [class*=problem i]";
const BAD_NEWS = /\b(error|failed|failure|invalid|incorrect|wrong|unable|denied|cannot|can't|could not|couldn't|not (valid|allowed|found)|is required|must)\b/;

/** Things that are known by their own name. @type {Record<string, string>} */
const CONTROLS = {
  control: `${BUTTONS}, ${TICKS}, ${FIELDS}, [role=combobox]`,
  button: BUTTONS,
  link: BUTTONS,
  field: FIELDS,
  checkbox: TICKS,
  dropdown: "select, [role=combobox], [role=listbox], [aria-haspopup], input[list], .dropdown",
  option: `[role=option], [role=menuitem], ${TICKS}`,
  image: "img, svg, [role=img]",
};

/** Parts of a page, which are known by their headings. @type {Record<string, string>} */
const PLACES = {
  list: "ul, ol, table, [role=list], [role=grid], [class*=list i], :has(> article)",
  table: "table, [role=table], [role=grid]",
  form: "form, [role=form]",
  dialog: DIALOGS,
  menu: "[role=menu], .menu",
  navigation: "nav, [role=navigation]",
  header: "header, [role=banner], body > nav, #navbar, .navbar, #header, .header:not(main *, [role=main] *)",
  footer: "footer, [role=contentinfo], #footer, .footer",
  sidebar: "aside, [role=complementary], [class*=sidebar i], [id*=sidebar i]",
  main: "main, [role=main]",
  message: `${NOTICES}, ${DIALOGS}, :is([class*=message i], [class*=banner i], [id*=banner i], [class*=alert i], [class*=notice i], [class*=cookie i], [id*=cookie i])`,
  error: ERRORS,
  spinner: "[role=progressbar], progress, [aria-busy=true], [class*=spin i], [class*=load i]",
  section: "section, fieldset, form, aside, details, [role=region], [role=group], [role=tabpanel]",
};

/** @param {Node[]} roots @param {string} css @returns {Element[]} those in and among the roots, open shadow roots included */
function query(roots, css) {
  /** @type {Set<Element>} */
  const found = new Set();
  /** @param {Node} node */
  const visit = (node) => {
    if (node instanceof Element && node.matches(css)) found.add(node);
    childrenOf(node).forEach(visit);
  };
  roots.forEach(visit);
  return [...found];
}

/** @param {Node[]} roots @param {string} css */
export const shown = (roots, css) => query(roots, css).filter(isUsable);

/** @param {(Element | null | undefined)[]} all @returns {Element[]} those that hold no other */
function innermost(all) {
  const left = new Set(all.filter((element) => !!element));
  for (const element of [...left]) for (let at = parentOf(element); at; at = parentOf(at)) left.delete(at);
  return [...left];
}

/** @param {Node[]} roots @param {string} name @param {(text: string, name: string) => boolean} fits */
function saying(roots, name, fits) {
  const [word] = fold(name).match(/[\p{L}\p{N}]+/u) ?? [""];
  return innermost(query(roots, "body *").filter((element) => fold(element.textContent ?? "").includes(word) && fits(textOf(element), name)));
}

/** @param {Element} element @param {(holder: Element) => boolean} fits @returns {Element | undefined} */
function nearest(element, fits) {
  for (let at = /** @type {Element | null} */ (element); at && at !== document.body; at = parentOf(at)) if (fits(at)) return at;
}

/** @param {Element} element the row, card or item that it is in */
const recordOf = (element) =>
  nearest(element, (at) => at.matches(RECORDS)) ?? nearest(element, (at) => marksOf(at).some((mark) => /\b(card|item|row|tile)$/i.test(mark)));

/** @param {Element} heading @returns {Element[]} what it heads */
function headed(heading) {
  const top = nearest(heading, (at) => textOf(parentOf(at) ?? at) !== textOf(heading)) ?? heading;
  const peers = [...(top.parentElement?.children ?? [])];
  /** @param {Element} other */
  const rivals = (other) => other !== top && (other.matches(HEADINGS) ? other.localName <= heading.localName : !!other.querySelector(heading.matches(HEADINGS) ? heading.localName : HEADINGS));
  if (top.parentElement && !peers.some(rivals)) return [top.parentElement];
  const rest = peers.slice(peers.indexOf(top));
  return rest.slice(0, rest.some(rivals) ? rest.findIndex(rivals) : undefined);
}

/** @param {Node[]} roots @param {string} kind @param {string} name */
function places(roots, kind, name) {
  const all = shown(roots, PLACES[kind]).filter((place) => kind !== "list" || !place.closest("nav, header, footer"));
  if (!name) return kind === "dialog" ? innermost(all) : all.filter((place) => !/message|error/.test(kind) || textOf(place));
  /** @param {Element} place */
  const title = (place) => (place.matches("[aria-label], [aria-labelledby]") ? nameOf(place) : textOf(place.querySelector(`caption, legend, ${HEADINGS}`) ?? new Text()));
  const underHeading = () => called(shown(roots, `${HEADINGS}, legend, summary`), name).flatMap(headed);
  return firstOf(
    () => innermost(all.filter((place) => isCalled(title(place), name))),
    () => (kind === "section" ? underHeading() : shown(underHeading(), PLACES[kind])),
    () => innermost(all.filter((place) => marksOf(place).some((mark) => mentions(mark, name)))),
    () => (/message|error|dialog/.test(kind) ? all.filter((place) => mentions(textOf(place), name)) : []),
    () => (kind === "section" ? shown(roots, "body *").filter((place) => marksOf(place).some((mark) => isCalled(mark, name))) : []),
  );
}

/** @param {Node[]} roots @param {string} kind @param {string} name */
function records(roots, kind, name) {
  if (name) return innermost(firstOf(() => saying(roots, name, isCalled), () => saying(roots, name, mentions)).map(recordOf));
  /** @param {Element} row A heading, a total, and a line across the table such as "Loading…" are no rows. */
  const isData = (row) => !row.closest("thead, tfoot, nav") && (!row.matches("tr, [role=row]") || !!row.querySelector("td:not([colspan]:only-child), [role=cell], [role=gridcell]"));
  const tries = kind === "card" ? ["article, .card"] : ["tr, [role=row]", "li, [role=listitem]", "article"];
  return firstOf(...tries.map((css) => () => shown(roots, css).filter(isData)));
}

/** @param {Node[]} roots @param {string} name what a label stands for: a field, a column's cell, or what follows the label */
function labelled(roots, name) {
  /** @param {Element} row */
  const inColumn = (row) => {
    const at = [...(row.closest("table")?.rows[0].cells ?? [])].findIndex((cell) => isCalled(textOf(cell), name));
    return row.querySelector("[colspan]") || !row.children[at] ? [] : [row.children[at]];
  };
  return firstOf(
    () => called(shown(roots, FIELDS), name),
    () => roots.flatMap((root) => (root instanceof HTMLTableRowElement ? inColumn(root) : [])),
    () => saying(roots, name, isCalled).filter((label) => !label.closest(`thead, ${BUTTONS}`)).flatMap((label) => {
      const top = nearest(label, (at) => textOf(parentOf(at) ?? at) !== textOf(label)) ?? label;
      const next = top.nextElementSibling;
      return next && !top.nextSibling?.nodeValue?.trim() ? [next].filter(isShown) : [parentOf(top) ?? top];
    }),
    () => saying(roots, name, (text) => fold(text).startsWith(`${fold(name)}:`)),
    () => innermost(shown(roots, "body *").filter((element) => marksOf(element).some((mark) => isCalled(mark, name)))),
  );
}

/** @param {Node[]} roots @param {string} kind @param {string} name */
function controls(roots, kind, name) {
  // A click on the words beside a checkbox that they do not label is a click on those words.
  const all = shown(roots, CONTROLS[kind]).filter((element) => kind !== "control" || !element.matches(TICKS) || nameOf(element));
  const found = firstOf(
    () => called(all, name),
    () => (name && kind === "checkbox" ? shown(records(roots, "row", name), TICKS) : []),
    () => (name && /control|option/.test(kind) ? saying(roots, name, isCalled) : []),
  );
  const inDialog = () => found.filter((element) => element.closest(DIALOGS));
  const ofThatRole = () => found.filter((element) => element.matches(withRole(kind)));
  return innermost(firstOf(inDialog, ofThatRole, () => found.filter((element) => kind === "control" && element.matches(BUTTONS)), () => found));
}

/** @param {RegExp} words @returns {(roots: Node[]) => Element[]} */
const buttonSaying = (words) => (roots) => innermost(shown(roots, BUTTONS).filter((button) => words.test(fold(nameOf(button)))));
const refusing = buttonSaying(/^(cancel|no|decline|reject( all)?|not now|no,? thanks)$/);

/** @type {Record<string, (roots: Node[], name: string) => Element[]>} */
const FINDERS = {
  page: () => [document.body ?? document.documentElement],
  frame: () => (window === top ? [] : [document.body]),
  css: shown,
  xpath: (_, path) => {
    const result = document.evaluate(path, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    return Array.from({ length: result.snapshotLength }, (_, i) => result.snapshotItem(i)).filter((node) => node instanceof Element).filter(isUsable);
  },
  nth: (found, n) => [found.at(Number(n) > 0 ? Number(n) - 1 : Number(n))].filter((node) => node instanceof Element),
  focused: () => [document.activeElement].filter((element) => !!element).filter((element) => !element.matches("body, iframe")),
  label: (roots, name) => shown(roots, `${FIELDS}, ${TICKS}`).filter((field) => nameOf(field) === name),
  placeholder: (roots, name) => shown(roots, "[placeholder]").filter((field) => field.getAttribute("placeholder") === name),
  text: (roots, name) => saying(roots, name, isCalled),
  value: labelled,
  heading: (roots, name) => (name ? called(shown(roots, HEADINGS), name) : firstOf(...["h1", "h2", HEADINGS].map((css) => () => shown(roots, css)))),
  row: (roots, name) => records(roots, "row", name),
  card: (roots, name) => firstOf(() => records(roots, "card", name), () => (name ? places(roots, "section", name) : [])),
  beside: (roots, name) => firstOf(() => records(roots, "row", name), () => innermost(saying(roots, name, isCalled).map((anchor) => anchor.parentElement))),
  "user name": (roots) => shown(roots, "input:is([type=text], [type=email], :not([type]))").filter((field) => /\b(user ?name|user|e-?mail|login)\b/i.test([nameOf(field), ...marksOf(field)].join(" "))),
  password: (roots) => shown(roots, "input[type=password]"),
  search: (roots) => shown(roots, FIELDS).filter((field) => [...captionsOf(field), ...marksOf(field)].some((words) => mentions(words, "search"))),
  "sign in": (roots) => buttonSaying(/^(log|sign) ?in$/)(roots).slice(0, 1),
  "sign out": buttonSaying(/^(log|sign) ?out$/),
  submit: (roots) => shown(roots[0] instanceof Document ? [document.activeElement?.closest("form") ?? document] : roots, "form :is([type=submit], button:not([type]))"),
  confirm: buttonSaying(/^(ok|yes|confirm|accept|agree|allow|continue|delete|remove)\b/),
  cancel: refusing,
  close: (roots) => firstOf(() => buttonSaying(/^(close|dismiss|got it|[x×✕])(?!\w)/)(roots), () => refusing(roots)),
};

/** @param {Node[]} roots @param {string} kind @param {string} name @returns {Element[]} */
function pick(roots, kind, name) {
  if (kind.startsWith("role ")) return shown(roots, withRole(kind.slice("role ".length))).filter((element) => nameOf(element) === name);
  return FINDERS[kind]?.(roots, name) ?? (kind in PLACES ? places : controls)(roots, kind, name);
}

/** @param {string} selector @returns {[string, string][]} */
export const parse = (selector) => JSON.parse(`[${selector.replace(/^qa=/, "")}]`);

/** @param {[string, string][]} parts @param {Node} root @returns {Element[]} */
export function find(parts, root = document) {
  const found = parts.reduce((roots, [kind, name]) => (roots.length ? pick(roots, kind, name) : []), [root]);
  return found.filter((node) => node instanceof Element);
}

/**
 * Finds all that the last part could mean, for a check that there is no such thing. A place that is missing stands for the page.
 * @param {[string, string][]} parts
 */
export function suspects(parts) {
  const [kind, name] = parts[parts.length - 1];
  const roots = firstOf(() => /** @type {Node[]} */ (find(parts.slice(0, -1))), () => [document]);
  /** @param {Element} element */
  const resembles = (element) => [...captionsOf(element), ...(textOf(element) ? [] : marksOf(element))].some((words) => mentions(words, name));
  const floating = () => shown(roots, "body *").filter((box) => getComputedStyle(box).position === "fixed" && !box.matches("header, nav, footer, aside") && mentions(textOf(box), name || textOf(box)));
  return firstOf(
    () => (kind === "nth" ? find(parts) : pick(roots, kind, name)),
    () => (name && kind in CONTROLS ? shown(roots, `${CONTROLS.control}, ${CONTROLS[kind]}`).filter(resembles) : []),
    () => (name && !(kind in CONTROLS && kind !== "control") && !/css|xpath|nth|message/.test(kind) ? saying(roots, name, mentions) : []),
    () => (kind === "error" ? saying(roots, "", (text) => BAD_NEWS.test(fold(text))) : []),
    () => (/dialog|message/.test(kind) ? floating() : []),
  );
}

/** @param {Element} element what takes a click for it: a hidden checkbox's label, or else itself */
export const handle = (element) => (element.matches(TICKS) && !isShown(element) && labelsOf(element).find(isShown)) || element;
