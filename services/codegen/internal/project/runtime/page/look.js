// Gathers what a check is judged on, in one frame.

import { find, parse, suspects } from "./find.js";
import { FIELDS, TICKS, firstOf } from "./names.js";
import { busy, journal } from "./settle.js";
import { fold, textOf } from "./text.js";

/**
 * @typedef {{ text: string, value?: string, options?: string[], lines?: boolean, states?: Record<string, boolean | undefined> }} Thing
 * @typedef {{ busy: string, things: Thing[], places?: number }} Sight
 */

/** @param {string} verb */
export const denies = (verb) => /^(is not|does not|no longer)\b/.test(verb);

/** @param {string} selector @param {string} verb whether a page that has not caught up could pass the check */
export const needsRest = (selector, verb) => denies(verb) || /empty|order/.test(verb) || parse(selector).some(([kind]) => kind === "count" || kind === "nth");

/** @param {Element} element @param {string} name @returns {boolean | undefined} */
const aria = (element, name) => ({ true: true, false: false })[element.getAttribute(`aria-${name}`) ?? ""];

/** @param {Element} element @returns {Thing} */
function describe(element) {
  const text = textOf(element);
  const field = /** @type {HTMLInputElement} */ (element);
  const options = element instanceof HTMLSelectElement ? [...element.options] : undefined;
  const value = options?.filter((option) => option.selected).map((option) => option.label).join(", ") ?? (element.matches(FIELDS) ? (field.value ?? field.innerText) : undefined);
  const checked = element.matches("input") && element.matches(TICKS) ? (field.indeterminate ? undefined : field.checked) : (aria(element, "checked") ?? aria(element, "pressed"));
  const states = {
    checked,
    selected: checked ?? aria(element, "selected") ?? (element.matches("[aria-current]:not([aria-current=false])") || undefined),
    disabled: element.matches(":disabled") || !!element.closest("[aria-disabled=true], .disabled"),
    focused: element.matches(":focus"),
    expanded: aria(element, "expanded") ?? element.closest("summary")?.parentElement?.hasAttribute("open"),
    empty: value === undefined ? !text && !element.querySelector("img, svg, input") : !value,
    "read-only": value === undefined ? undefined : field.readOnly || !!aria(element, "readonly"),
    required: element.matches(":required, [aria-required=true]"),
  };
  return { text, value, options: options?.map((option) => option.label), lines: element.matches("tr, li, article, [role=row], [role=listitem]"), states };
}

/** @param {string} selector @param {string} verb @param {string} want @returns {Sight} */
export function look(selector, verb, want) {
  const parts = parse(selector);
  const [kind, name] = parts[parts.length - 1];
  const sight = { busy: busy(needsRest(selector, verb)), things: /** @type {Thing[]} */ ([]) };
  if (/^(url|title|response)/.test(kind)) return { busy: kind.startsWith("response") ? "" : sight.busy, things: [] };
  if (kind === "count") {
    const places = parts.length > 2 ? find(parts.slice(0, -2)).length : undefined;
    return { ...sight, places, things: find(parts.slice(0, -1)).map(() => ({ text: "" })) };
  }
  const hidesText = denies(verb) && /show|say/.test(verb);
  const found = denies(verb) && verb.endsWith("visible") ? suspects(parts) : firstOf(() => find(parts), () => (hidesText && !/field|dropdown/.test(kind) ? find([["page", ""]]) : []));
  sight.things = found.map(describe);
  // A label that shares its element with the value is no part of the value.
  for (const thing of kind === "value" ? sight.things : []) {
    if (fold(thing.text).startsWith(fold(name)) && fold(thing.text) !== fold(want)) thing.text = thing.text.slice(name.length).replace(/^[\s:\uE000]+/, "");
  }
  // What came and went since the last input counts, unless the step speaks of how things are now.
  for (const [text, source] of parts.length === 1 && !/^(still|no longer)/.test(verb) ? journal : []) {
    if (kind === "page" || (!name && (kind === "message" || kind === source))) sight.things.push({ text });
  }
  return sight;
}
