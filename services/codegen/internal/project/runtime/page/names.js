// The roles and names of elements.

import { childrenOf, fold, isShown, plain, position, textOf } from "./text.js";

const TYPED = "input:not([type=hidden], [type=checkbox], [type=radio], [type=submit], [type=button], [type=reset], [type=image], [type=file])";
export const FIELDS = `${TYPED}, textarea, select, [contenteditable=''], [contenteditable=true], [role=textbox], [role=searchbox]`;
export const TICKS = "input[type=checkbox], input[type=radio], [role=checkbox], [role=radio], [role=switch], [role=menuitemcheckbox], [role=menuitemradio]";

/** The elements that have each role without saying so. @type {Record<string, string>} */
const IMPLIED = {
  button: "button, input:is([type=submit], [type=button], [type=reset], [type=image], [type=file])",
  link: "a[href], area[href]",
  textbox: `${TYPED}:not([type=search], [type=number], [type=range], [list]), textarea`,
  searchbox: "input[type=search]:not([list])",
  spinbutton: "input[type=number]",
  slider: "input[type=range]",
  combobox: "select:not([multiple]), input[list]",
  listbox: "select[multiple]",
  checkbox: "input[type=checkbox]",
  radio: "input[type=radio]",
  heading: "h1, h2, h3, h4, h5, h6",
  img: "img",
};

/** @param {string} role @returns {string} a CSS selector */
export const withRole = (role) => `[role=${role}]` + (IMPLIED[role] ? `, :is(${IMPLIED[role]}):not([role])` : "");

/** @param {Element} element @returns {HTMLLabelElement[]} */
export const labelsOf = (element) => [...(/** @type {HTMLInputElement} */ (element).labels ?? [])];

/** A styled checkbox hides its real input, which can still be used. @param {Element} element */
export const isUsable = (element) =>
  isShown(element) || (element.matches(TICKS) && (element.checkVisibility({ visibilityProperty: true }) || labelsOf(element).some(isShown)));

/** @param {Node} node @returns {string} its content as a screen reader says it */
function spoken(node) {
  if (!(node instanceof Element)) return node instanceof Text ? node.data : "";
  const { display } = getComputedStyle(node);
  if (display === "none" || node.matches("[aria-hidden=true], select, textarea")) return "";
  const said = node.getAttribute("aria-label") || node.getAttribute("alt") || childrenOf(node).map(spoken).join("");
  return display === "inline" ? said : ` ${said} `;
}

/** @param {Element} element @returns {string} its accessible name */
export function nameOf(element) {
  const root = /** @type {Document} */ (element.getRootNode());
  const sources = [
    (element.getAttribute("aria-labelledby") ?? "").split(" ").map((id) => root.getElementById(id)?.textContent ?? "").join(" "),
    element.getAttribute("aria-label"),
    labelsOf(element).map(spoken).join(" "),
    element.matches("input:is([type=submit], [type=button], [type=reset])") ? element.getAttribute("value") : "",
    element.matches(FIELDS) ? "" : spoken(element),
    element.getAttribute("title"),
    element.getAttribute("placeholder"),
  ];
  return sources.map((source) => plain(source ?? "")).find(Boolean) ?? "";
}

/** @param {Element} element @returns {string[]} all that a person might call it */
export function captionsOf(element) {
  const own = ["placeholder", "title", "alt"].map((name) => element.getAttribute(name) ?? "");
  const unlabelled = element.matches(`${FIELDS}, ${TICKS}, [role=combobox]`) && !labelsOf(element).length;
  const neighbour = element.matches(TICKS) ? element.parentElement?.querySelector(":scope > input:only-of-type + :is(label, span)") : element.previousElementSibling;
  return [nameOf(element), textOf(element), ...own, unlabelled && neighbour ? textOf(neighbour) : ""];
}

/** @param {Element} element @returns {string[]} what its developers call it */
export const marksOf = (element) =>
  [...["id", "name", "type", "data-testid"].map((name) => element.getAttribute(name) ?? ""), ...element.classList]
    .map((mark) => mark.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[-_]+/g, " "));

/** @param {string} caption less the marks around it, as in "Email *" and "Search…" */
const bare = (caption) => fold(caption).replace(/^[^\p{L}\p{N}]+(?=\p{L})|(?<=[\p{L}\p{N}])[\s*:.…?!]+$/gu, "");

/** @param {string} caption @param {string} name */
export const isCalled = (caption, name) => bare(caption) === bare(name);

/** @param {string} text @param {string} name */
export const mentions = (text, name) => position(text, name) >= 0;

/** @template T @param {...(() => T[])} tries @returns {T[]} the first answer that is not empty */
export function firstOf(...tries) {
  for (const attempt of tries) {
    const found = attempt();
    if (found.length) return found;
  }
  return [];
}

/** Picks those that the name fits best. A longer name is another control's: "Save draft" is not "Save". @param {Element[]} all @param {string} name */
export function called(all, name) {
  if (!name) return all;
  /** @param {(caption: string, element: Element) => boolean} fits */
  const captioned = (fits) => () => all.filter((element) => captionsOf(element).some((caption) => fits(caption, element)));
  return firstOf(
    captioned((caption) => isCalled(caption, name)),
    captioned((caption) => isCalled(fold(caption).replace(/ \(?\d+\)?$/, ""), name)),
    captioned((caption, element) => element.matches(FIELDS) && fold(caption).replace(/ address\b/, "").split(" or ").some((part) => isCalled(part, name))),
    () => all.filter((element) => !textOf(element) && marksOf(element).some((mark) => isCalled(mark, name))),
  );
}
