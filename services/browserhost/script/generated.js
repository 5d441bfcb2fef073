// The words that a style sheet adds with "content".

/** One part of a computed content: a string, an attribute, a picture, or the words for screen readers. */
const CONTENT_PART = /"((?:[^"\\]|\\.)*)"|attr\(([^\s,)]+)[^)]*\)|url\("(?:[^"\\]|\\.)*"\)|\/.*/g;
const LONGEST_STYLED = 300;

/**
 * Text that CSS adds, less the private characters of icon fonts.
 * @param {Element} element @param {string} pseudo
 */
function generated(element, pseudo) {
  const { content } = getComputedStyle(element, pseudo);
  if (content === "none" || content === "normal") return "";
  const parts = Array.from(content.matchAll(CONTENT_PART), ([, text, attribute]) =>
    attribute ? (element.getAttribute(attribute) ?? "") : (text ?? "").replace(/\\(?:[\da-f]+ |(.))/g, (_, plain = " ") => plain));
  return parts.join("").replace(/\p{Co}/gu, "");
}

/**
 * Like generated, but "" unless there are words that can be read: a tooltip waits unseen for the pointer.
 * @param {Element} element @param {string} pseudo
 */
function generatedInSight(element, pseudo) {
  const text = generated(element, pseudo);
  if (!/[\p{L}\p{N}\p{Sc}%]/u.test(text)) return "";
  const style = getComputedStyle(element, pseudo);
  const unseen =
    style.display === "none" || style.visibility !== "visible" || style.opacity === "0" || style.fontSize === "0px" || /^rgba\(.*, 0\)$/.test(style.color) ||
    style.scale === "0" || /^matrix\((0, 0|[^,]+, [^,]+, 0, 0),/.test(style.transform) ||
    (style.overflow !== "visible" && [style.width, style.height].some((side) => parseFloat(side) <= 1)) ||
    /icon|symbol|awesome/i.test(style.fontFamily.split(",")[0] ?? "");
  return unseen ? "" : text;
}

/**
 * What an element reads as with the words that CSS puts around its own; "" if there are none.
 * @param {Element} element
 */
function styledText(element) {
  const [before, after] = [generatedInSight(element, "::before"), generatedInSight(element, "::after")];
  if (before + after === "" || is(element, "input:not([type=checkbox], [type=radio]), img, textarea, select")) return "";
  const own = (element.textContent ?? "").length <= LONGEST_STYLED ? visibleText(element) : "…";
  // Space may come from a margin, or be missing for a reason: "$" and "5".
  return `${before} ${own} ${after} … ${before}${own}${after}`;
}
