// What the tests call.

import { find, handle, parse, shown } from "./find.js";
import { judge } from "./judge.js";
import { look, needsRest } from "./look.js";
import { cookie, resolve } from "./response.js";
import { busy, journal, watch } from "./settle.js";
import { fold } from "./text.js";

const qa = {
  resolve, cookie, busy, needsRest, handle,
  // A sight travels as JSON, since WebDriver would turn what is undefined into null.
  /** @param {Parameters<typeof look>} args */
  look: (...args) => JSON.stringify(look(...args)),
  /** @param {string[]} sights @param {[string, string, string, string, import("./response.js").Answer | null]} check */
  judge: (sights, ...check) => judge(sights.map((sight) => JSON.parse(sight)), ...check),
  /** @param {string} selector @param {Node} [root] */
  find: (selector, root) => find(parse(selector), root),
  frames: () => shown([document], "iframe, frame"),
  /** @param {Element} box */
  isOn: (box) => box.matches(":checked, [aria-checked=true], [aria-pressed=true]"),
  /** @param {string} key as in a KeyboardEvent @returns {string} as in Selenium's Keys */
  keyName: (key) => key.replace("Backspace", "BackSpace").replace("ControlOrMeta", /Mac/.test(navigator.platform) ? "Meta" : "Control").replace(/([a-z])([A-Z])/g, "$1_$2").toUpperCase(),
  forgetDialogs: () => journal.forEach((source, text) => source === "dialog" && journal.delete(text)),

  /** @returns {string} why the page that was opened is not fit to test; empty if it is */
  unfit() {
    const [opened] = /** @type {(PerformanceEntry & { responseStatus?: number })[]} */ (performance.getEntriesByType("navigation"));
    if (location.protocol === "chrome-error:") return "the page could not be opened";
    return (opened?.responseStatus ?? 0) >= 500 ? `the server answered ${opened.responseStatus}` : "";
  },

  /** @param {Element} dropdown @param {string} label @returns {number | null} the option's index; null if it is no <select> */
  optionIndex(dropdown, label) {
    if (!(dropdown instanceof HTMLSelectElement)) return null;
    const index = [...dropdown.options].findIndex((option) => fold(option.label) === fold(label) && !option.disabled);
    if (index < 0) throw new Error(`There is no option ${label}`);
    return index;
  },

  /** @param {HTMLInputElement} field @param {string} text @returns {boolean} whether the text is still to be typed, over what is selected */
  beginTyping(field, text) {
    if (!field.matches(":read-write, input:is([type=color], [type=range]):enabled")) throw new Error("The field cannot be typed in");
    field.focus();
    if (!/^(date|time|datetime-local|month|week|color|range)$/.test(field.type)) {
      if (field.select) field.select();
      else getSelection()?.selectAllChildren(field);
      return true;
    }
    field.value = text;
    for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
    return false;
  },

  /** @param {string} direction @param {number} pixels 0 for most of a screen */
  scroll(direction, pixels) {
    const distance = (pixels || 0.8 * innerHeight) * (/up|left/.test(direction) ? -1 : 1);
    scrollBy({ [/up|down/.test(direction) ? "top" : "left"]: distance, behavior: "instant" });
  },
};

Object.defineProperty(window, "__qa", { value: qa });
watch();
