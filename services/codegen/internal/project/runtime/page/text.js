// What a person can see, and whether it says something.

/** Marks where one element's words touch the next one's, which may or may not part them. */
const EDGE = "\uE000";
const WORD = String.raw`[[\p{L}\p{N}\p{M}]--[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]]`;
const DENIAL = String.raw`(?<!(?:\b(?:not|no|never|cannot)|n't) (?:(?:be|been|yet|longer) )*|\b(?:non|un)-)`;

/** @param {Node} node @returns {Node[]} its children as they are drawn, through shadow roots and slots */
export function childrenOf(node) {
  if (node instanceof HTMLSlotElement && node.assignedNodes().length) return node.assignedNodes();
  return [...((node instanceof Element && node.shadowRoot) || node).childNodes];
}

/** @param {Node} node @returns {Element | null} */
export const parentOf = (node) => node.parentElement ?? (node.parentNode instanceof ShadowRoot ? node.parentNode.host : null);

/** @param {DOMRect} box @param {Element | null} holder whether any of the box is left once its holders have clipped it */
function inSight(box, holder) {
  if (box.width <= 1 || box.height <= 1 || box.right + scrollX <= 0) return false;
  for (let at = holder; at && at !== document.body; at = parentOf(at)) {
    const { overflowX, overflowY, clip, position } = getComputedStyle(at);
    if (/^rect\([01]px, [01]px/.test(clip)) return false;
    const edge = at.getBoundingClientRect();
    if (/hidden|clip/.test(overflowX) && Math.min(box.right, edge.right) - Math.max(box.left, edge.left) <= 1) return false;
    if (/hidden|clip/.test(overflowY) && Math.min(box.bottom, edge.bottom) - Math.max(box.top, edge.top) <= 1) return false;
    if (position === "fixed") return box.left < innerWidth && box.top < innerHeight && box.bottom > 0;
    if (/auto|scroll/.test(overflowY)) return true;
    while (position === "absolute" && at.parentElement && getComputedStyle(at.parentElement).position === "static") at = at.parentElement;
  }
  return box.bottom + scrollY > 0;
}

/** @param {Element} element @returns {boolean} */
function isDrawn(element) {
  const parent = parentOf(element);
  if (parent && getComputedStyle(element).display === "contents") return isDrawn(parent);
  return element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
}

/** @param {Element} element */
export const isShown = (element) => isDrawn(element) && (inSight(element.getBoundingClientRect(), element) || textOf(element) !== "");

/** @param {Text} node */
export function isLegible(node) {
  const parent = parentOf(node);
  if (!parent || !isDrawn(parent) || parent.matches("details:not([open]), :read-write")) return false;
  const range = new Range();
  range.selectNodeContents(node);
  return !/^rgba.*, 0\)$/.test(getComputedStyle(parent).color) && inSight(range.getBoundingClientRect(), parent);
}

/** @param {Node} root its visible text, a line for each block, less what was typed into fields */
export function textOf(root) {
  let text = "";
  let left = false;
  /** @param {Node} node */
  const visit = (node) => {
    if (node instanceof Text && (!node.data.trim() || isLegible(node))) {
      text += node.data.replace(/\s+/g, " ");
      left = false;
    } else if (node instanceof HTMLInputElement) {
      text += /^(submit|button|reset)$/.test(node.type) && isDrawn(node) ? `\n${node.value}\n` : " ";
    } else if (node instanceof Element && !node.matches("select, textarea")) {
      const { display } = getComputedStyle(node);
      if (display === "none") return;
      const gap = /^(inline|contents)$/.test(display) && node.localName !== "br" ? "" : display.startsWith("inline-") ? " " : "\n";
      const first = node.textContent?.[0] ?? "";
      const touching = (left && /\p{L}{2}/u.test(text.slice(-1) + first)) || /\p{L}\d|\d\p{L}/u.test(text.slice(-1) + first);
      text += gap || (touching ? EDGE : "");
      childrenOf(node).forEach(visit);
      text += gap;
      left = true;
    }
  };
  visit(root);
  return text.replace(/\s+/g, (space) => (space.includes("\n") ? "\n" : " ")).trim();
}

/** @param {string} text as one line */
export const plain = (text) => text.replace(/[\s\uE000]+/g, " ").trim();

/** @param {string} text less the differences that a reader does not see */
const soften = (text) =>
  text.normalize("NFKC").toLowerCase().replace(/[‘’‚]/g, "'").replace(/[“”„]/g, '"').replace(/[\p{Pd}−]/gu, "-").replace(/[\p{Cf}\p{Variation_Selector}]/gu, "");

/** @param {string} text */
export const fold = (text) => plain(soften(text));

/**
 * Finds whole words in any letter case: "$10" is not in "$10.99", nor "5" in "-5", nor "saved" in "not saved".
 * @param {string} have @param {string} want @param {"anywhere" | "start" | "end" | "whole"} where
 * @returns {number} where they stand; -1 if nowhere
 */
export function position(have, want, where = "anywhere") {
  const words = fold(want);
  if (!words) return where === "whole" && !fold(have) ? 0 : -1;
  const letters = [...words.matchAll(/( ?)(\S)/gu)];
  const word = new RegExp(WORD, "v");
  /** @param {string} space */
  const spelled = (space) =>
    letters.map(([, spaced, letter], i) => {
      const inWord = i > 0 && word.test(letter) && word.test(letters[i - 1][2]);
      const gap = i === 0 ? "" : !inWord ? `[${space}${EDGE}]*` : spaced ? `[${space}${EDGE}]+` : `${EDGE}?`;
      return `${gap}\\u{${letter.codePointAt(0)?.toString(16)}}`;
    }).join("");
  const address = words.indexOf("@") > 0;
  const inside = String.raw`(?!(?<=${WORD})${WORD}|(?<=\d)[.,]\d|(?<=\d[.,])\d${address ? String.raw`|(?<=\w)[.+\-]\w|(?<=\w[.+\-])\w` : ""})`;
  const signed = String.raw`(?!(?<=(?:^|\s)-)[\d\p{Sc}])`;
  // A phrase may run over several blocks, as a label and its value do, only from the start of one.
  const phrase = String.raw`(?:${spelled(" ")}|(?<=^|\n)${spelled(String.raw` \n`)})`;
  const [start, end] = [/start|whole/.test(where) ? "^" : "", /end|whole/.test(where) ? "$" : ""];
  const pattern = new RegExp(start + inside + signed + DENIAL + phrase + inside + end, "v");
  return soften(have).trim().search(pattern);
}
