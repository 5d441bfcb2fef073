// Says whether a check holds. Where that cannot be told it throws, so that no "not" turns doubt into a pass.

import { parse } from "./find.js";
import { denies } from "./look.js";
import { isSingle, partHolds, partOf, urlHolds } from "./response.js";
import { fold, plain, position } from "./text.js";

/** @typedef {import("./look.js").Thing} Seen */

/** @param {string} text @returns {[number, string]} its one number, and what stands around that */
function amount(text) {
  const numbers = text.match(/\d+(?:[.,]\d+)*/g) ?? [];
  const english = /^(en|$)/i.test(document.documentElement.lang);
  if (numbers.length !== 1 || !(english ? /^(\d+|\d{1,3}(,\d{3})+)(\.\d+)?$/ : /^\d+$/).test(numbers[0]) || /\d[kmb]\b|\(.*\d/i.test(text)) {
    throw new Error(`${JSON.stringify(text)} is not one plain number`);
  }
  const sign = /(^|\s|\p{Sc})-\p{Sc}?\d/u.test(fold(text)) ? -1 : 1;
  return [sign * Number(numbers[0].replaceAll(",", "")), fold(text).replace(/[-\d.,\s]/g, "")];
}

/** @type {Record<string, (difference: number) => boolean>} */
const ORDERS = {
  "is more than": (difference) => difference > 0,
  "is less than": (difference) => difference < 0,
  "is at least": (difference) => difference >= 0,
  "is at most": (difference) => difference <= 0,
  "is as much as": (difference) => difference === 0,
};

/** @param {string} have @param {string} verb @param {string} want */
function ordered(have, verb, want) {
  const [, order, offset] = verb.match(/^(.*?)(?:, plus (\S+))?$/) ?? [];
  const [[a, unit], [b, wantedUnit]] = [amount(have), amount(want)];
  if (wantedUnit && unit.replace(/s$/, "") !== wantedUnit.replace(/s$/, "")) throw new Error(`${have} and ${want} are in different units`);
  return ORDERS[order](Math.round((a - b - Number(offset ?? 0)) * 1e6));
}

/** @param {string} have @param {string} want */
function sameAmount(have, want) {
  const isAmount = (/** @type {string} */ text) => /^[-\s\p{Sc}]*[\d.,]+[\s\p{Sc}%]*$/u.test(text);
  return isAmount(have) && isAmount(want) && amount(have)[0] === amount(want)[0];
}

/** @param {Seen} thing @param {string} verb @param {string} want @returns {boolean} */
function textHolds({ text, value, options, lines }, verb, want) {
  if (verb === "matches") return new RegExp(want).test(value ?? plain(text));
  if (options) return verb === "shows" ? options.some((option) => fold(option) === fold(want)) : fold(value ?? "") === fold(want);
  if (value !== undefined) {
    return { shows: value.includes(want), "starts with": value.startsWith(want), "ends with": value.endsWith(want) }[verb] ?? value === want;
  }
  if (verb === "is") return [text, ...(lines ? text.split("\n") : [])].some((part) => position(part, want, "whole") >= 0);
  if (verb === "shows in order") {
    const places = want.split("\n").map((each) => position(text, each));
    return places.every((at, i) => at > (places[i - 1] ?? -1));
  }
  return position(text, want, verb === "starts with" ? "start" : verb === "ends with" ? "end" : "anywhere") >= 0;
}

/** @param {Seen[]} things @param {string} kind @param {string} verb with no "not" @param {string} want @param {boolean} denied */
function thingsHold(things, kind, verb, want, denied) {
  if (verb === "is visible") return things.length > 0;
  const state = verb.slice("is ".length);
  const isState = /^(checked|selected|disabled|focused|expanded|empty|read-only|required)$/.test(state);
  const isOrder = verb.split(",")[0] in ORDERS;
  if (things.length > 1 && (isState || isOrder || verb === "can be read" || things.some((thing) => thing.value !== undefined))) {
    throw new Error(`${things.length} elements fit`);
  }
  const [{ text, value, states }] = things;
  if (verb === "can be read") return true;
  if (isOrder) return ordered(value ?? plain(text), verb, want);
  if (isState) {
    if (states?.[state] === undefined) throw new Error(`The element does not say whether it is ${state}`);
    // Of a switch, "enabled" may also mean that it is on.
    if (state === "disabled" && states.checked === states.disabled && kind !== "checkbox") throw new Error("It is not clear whether the setting or the control is meant");
    return states[state];
  }
  if (!want.trim() && verb !== "is") throw new Error("The text to look for is empty");
  /** @param {Seen} thing */
  const holds = (thing) => textHolds(thing, verb, want) || (denied && /^(is|says)$/.test(verb) && sameAmount(thing.value ?? plain(thing.text), want));
  // Of two things called "the total", the one that agrees may be the wrong one.
  return kind === "value" && !denied ? things.every(holds) : things.some(holds);
}

/**
 * @param {import("./look.js").Sight[]} sights one for each frame
 * @param {string} selector @param {string} said the verb @param {string} want @param {string} base
 * @param {import("./response.js").Answer | null} answer to the last request
 * @returns {{ holds: boolean, seen: string }}
 */
export function judge(sights, selector, said, want, base, answer) {
  const [kind, name] = parse(selector).at(-1) ?? ["", ""];
  const denied = denies(said);
  const verb = said.replace(/^(still|no longer) /, "").replace(/^is not\b/, "is").replace(/^does not (\w+)/, (_, stem) => stem + (stem.endsWith("h") ? "es" : "s"));
  const waiting = sights.find((sight) => sight.busy);
  if (waiting) throw new Error(`The page has not settled: ${waiting.busy}`);
  /** @param {boolean} holds @param {string} seen */
  const verdict = (holds, seen) => ({ holds: holds !== denied, seen });

  if (kind.startsWith("response")) {
    if (!answer) throw new Error("No request has been sent");
    const part = partOf(answer, kind, name);
    const seen = isSingle(part) ? String(part) : JSON.stringify(part);
    const holds = verb in ORDERS ? ORDERS[verb](Number(seen || NaN) - Number(want || NaN)) : verb === "can be read" ? part !== undefined && part !== null : partHolds(part, kind, verb, want);
    if (holds === undefined || (verb in ORDERS && Number.isNaN(Number(seen || NaN) - Number(want || NaN)))) throw new Error(`The check does not fit ${seen.slice(0, 200)}`);
    return verdict(holds, seen);
  }
  if (kind === "url" && want && verb !== "matches") return verdict(urlHolds(verb, want, base), location.href);
  let things = sights.flatMap((sight) => sight.things);
  if (kind === "count") {
    const places = sights.reduce((sum, sight) => sum + (sight.places ?? 1 / sights.length), 0);
    if (Math.round(places) !== 1) throw new Error(`${places} places fit, where there must be one to count in`);
    things = [{ text: String(things.length) }];
  } else if (kind === "url" || kind === "title") {
    things = [{ text: kind === "url" ? location.href : document.title }];
  }
  if (!things.length && verb !== "is visible") throw new Error(`There is no such element: ${selector}`);
  return verdict(thingsHold(things, kind, verb, want, denied), things.map((thing) => thing.value ?? plain(thing.text)).join(" | "));
}
