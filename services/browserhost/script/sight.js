// Whether a person could see an element.

// The values of qamesh.core.v1.Visibility.
const VISIBLE = 1;
const USABLE = 2;
const HIDDEN = 3;

/**
 * What an element's ancestors do to it.
 * @typedef {object} Surroundings
 * @property {boolean} removed Not rendered, or cut down to nothing.
 * @property {boolean} transparent
 * @property {boolean} fixed It does not scroll with the page.
 * @property {boolean} scrolls It is in something that scrolls, so may be out of view for now.
 * @property {boolean} collapsed An ancestor with no room hides its overflow.
 * @property {number} left What lies wholly outside left and right is cut off, as a carousel's other slides are.
 * @property {number} right
 * @property {string} cursor
 * @property {string} color
 * @property {string} weight
 */

/** @type {Surroundings} */
const IN_THE_OPEN = { removed: false, transparent: false, fixed: false, scrolls: false, collapsed: false, left: -Infinity, right: Infinity, cursor: "auto", color: "", weight: "400" };

/**
 * @param {Element} element @param {CSSStyleDeclaration} style @param {DOMRect} box @param {Surroundings} outer
 * @returns {{visibility: number, inner: Surroundings}}
 */
function sightOf(element, style, box, outer) {
  const root = element === document.documentElement || element === document.body;
  const boxless = style.display === "contents";
  const isFixed = style.position === "fixed";
  const clips = !root && !boxless && style.display !== "inline" && (style.overflowX !== "visible" || style.overflowY !== "visible");
  const tiny = box.width <= 1 || box.height <= 1;
  // Positioned outside its holder, as menus are, an element escapes the holder's clip.
  const escapes = isFixed || (style.position === "absolute" && element instanceof HTMLElement && !hidesOverflow(element.offsetParent));
  const scroller = clips && /auto|scroll/.test(style.overflowX);
  const [left, right] = escapes ? [-Infinity, Infinity] : [outer.left, outer.right];
  const shrunk = box.width * box.height === 0 && (style.transform !== "none" || style.scale !== "none") && /** @type {HTMLElement} */ (element).offsetHeight > 1;
  const inner = {
    removed:
      outer.removed || (!boxless && !element.checkVisibility()) ||
      (style.position === "absolute" && /^rect\([01]px,? [01]px/.test(style.clip)) || /^inset\((50|100)%/.test(style.clipPath),
    transparent: outer.transparent || style.opacity === "0",
    fixed: outer.fixed || isFixed,
    scrolls: outer.scrolls || (clips && (element.scrollTop > 0 || element.scrollLeft !== 0 || /auto|scroll/.test(style.overflow))),
    collapsed: (outer.collapsed && !escapes) || (clips && tiny) || shrunk,
    left: scroller ? -Infinity : clips ? Math.max(left, box.left) : left,
    right: scroller ? Infinity : clips ? Math.min(right, box.right) : right,
    cursor: style.cursor,
    color: style.color,
    weight: style.fontWeight,
  };
  if (!root && !boxless && !tiny && (isFixed || !outer.scrolls) && outOfReach(box, inner.fixed)) inner.removed = true;
  const cutOff = !tiny && (box.right <= left + 1 || box.left >= right - 1);
  if (inner.removed || inner.collapsed || cutOff || style.visibility !== "visible") return { visibility: HIDDEN, inner };
  return { visibility: inner.transparent ? USABLE : VISIBLE, inner };
}

/** @param {Element | null} element */
function hidesOverflow(element) {
  return element !== null && element !== document.body && getComputedStyle(element).overflow !== "visible";
}

/**
 * True where no scrolling leads: a drawer that has slid away, a link parked at -9999px.
 * @param {DOMRect} box @param {boolean} fixed
 */
function outOfReach(box, fixed) {
  if (fixed) return box.right <= 0 || box.bottom <= 0 || box.left >= innerWidth || box.top >= innerHeight;
  return (box.right + scrollX <= 0 && document.dir !== "rtl") || box.bottom + scrollY + document.body.scrollTop <= 0;
}

/** @param {Element} element @param {Surroundings} [outer] */
function look(element, outer = surroundingsOf(element)) {
  const style = getComputedStyle(element);
  const box = element.getBoundingClientRect();
  return { style, box, ...sightOf(element, style, box, outer) };
}

/** @param {Element} element @returns {Surroundings} */
function surroundingsOf(element) {
  const parent = element.assignedSlot ?? element.parentElement ?? /** @type {ShadowRoot | null} */ (element.parentNode)?.host;
  return parent ? look(parent).inner : IN_THE_OPEN;
}

/** Elements whose children are never shown as text. */
const OPAQUE = new Set(["textarea", "select", "iframe", "frame", "canvas", "video", "audio", "object"]);

/**
 * Whether the text directly inside an element that was looked at can be read.
 * @param {Element} element @param {{visibility: number, style: CSSStyleDeclaration}} seen
 */
function showsText(element, { visibility, style }) {
  return (
    visibility === VISIBLE && !OPAQUE.has(element.localName) && style.fontSize !== "0px" && !(parseFloat(style.textIndent) < -500) &&
    (!/^rgba\(.*, 0\)$/.test(style.color) || around(element, "svg") !== null || hasTextBackground(element)) &&
    style.contentVisibility !== "hidden" && !(element instanceof HTMLDetailsElement && !element.open)
  );
}

/**
 * Gradient text is transparent over a background that is cut to its shape.
 * @param {Element | null} element
 * @returns {boolean}
 */
function hasTextBackground(element) {
  return element !== null && (getComputedStyle(element).backgroundClip === "text" || hasTextBackground(element.parentElement));
}

/** @param {Element} element @param {Surroundings} [outer] @returns {string} */
function visibleText(element, outer) {
  const seen = look(element, outer);
  let text = "";
  for (const child of seen.inner.removed ? [] : childrenOf(element)) {
    if (child instanceof Element) text += visibleText(child, seen.inner);
    else if (child instanceof Text && showsText(element, seen)) text += child.data;
  }
  if (!outer) return tidy(text);
  return seen.style.display === "inline" ? text : ` ${text} `;
}

/**
 * How an element looks, where that differs from what is around it.
 * @param {Element} element @param {CSSStyleDeclaration} style @param {DOMRect} box @param {Surroundings} outer
 */
function looksOf(element, style, box, outer) {
  const painted = [style.color !== outer.color && style.color, style.backgroundColor, style.borderLeftWidth !== "0px" && style.borderLeftColor, /^(svg|rect|circle)$/.test(element.localName) && style.fill];
  const colours = painted.map((colour) => (colour ? rgbOf(colour) : -1)).filter((rgb) => rgb >= 0);
  const scrolls = /auto|scroll/.test(style.overflowY) && element.scrollHeight > element.clientHeight + 1;
  return {
    colours: colours.length > 0 ? colours : undefined,
    floating: style.position === "absolute" || style.position === "fixed" || undefined,
    struck: style.textDecorationLine.includes("line-through") || undefined,
    bold: (style.fontWeight !== outer.weight && Number(style.fontWeight) >= 600) || undefined,
    spins: (style.animationName !== "none" && style.animationIterationCount.includes("infinite")) || undefined,
    extent:
      element === document.documentElement ? { width: innerWidth, height: innerHeight }
      : scrolls ? { x: Math.round(box.x), y: Math.round(box.y - element.scrollTop), width: element.clientWidth, height: element.scrollHeight }
      : undefined,
  };
}

/** @type {Map<string, number>} */
const rgbs = new Map();
/** @type {OffscreenCanvasRenderingContext2D | null} */
let palette = null;

/**
 * A colour in any notation as 0xRRGGBB, mixed with white; -1 if it is transparent.
 * @param {string} colour
 */
function rgbOf(colour) {
  let rgb = rgbs.get(colour);
  if (rgb !== undefined) return rgb;
  palette ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  if (!palette) return -1;
  palette.clearRect(0, 0, 1, 1);
  palette.fillStyle = "transparent";
  palette.fillStyle = colour;
  palette.fillRect(0, 0, 1, 1);
  const [red = 0, green = 0, blue = 0, alpha = 0] = palette.getImageData(0, 0, 1, 1).data;
  rgb = alpha === 0 ? -1 : [red, green, blue].reduce((all, part) => all * 256 + Math.round(255 - ((255 - part) * alpha) / 255), 0);
  rgbs.set(colour, rgb);
  return rgb;
}
