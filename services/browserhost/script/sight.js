// Whether a person could see an element.

// The values of qamesh.core.v1.Visibility.
const VISIBLE = 1;
const USABLE = 2;
const HIDDEN = 3;

/**
 * What an element's ancestors do to it.
 * @typedef {object} Surroundings
 * @property {boolean} removed Not rendered, or cut down to nothing.
 * @property {boolean} veiled It may have a box and yet not be rendered.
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
const IN_THE_OPEN = { removed: false, veiled: false, transparent: false, fixed: false, scrolls: false, collapsed: false, left: -Infinity, right: Infinity, cursor: "auto", color: "", weight: "400" };
const SURROUNDINGS = /** @type {(keyof Surroundings)[]} */ (Object.keys(IN_THE_OPEN));

/**
 * How an element is shown. Reading a style costs, so what is needed again is kept.
 * @typedef {{style: CSSStyleDeclaration, box: DOMRect, display: string, position: string, overflowY: string, visibility: number, inner: Surroundings}} Look
 */

/** @param {Element} element @param {Surroundings} [outer] @returns {Look} */
function look(element, outer = surroundingsOf(element)) {
  const style = getComputedStyle(element);
  const box = element.getBoundingClientRect();
  const { display, position, overflowX, overflowY } = style;
  const { width, height } = box;
  const root = element === document.documentElement || element === document.body;
  const boxless = display === "contents";
  const isFixed = position === "fixed";
  const clips = !root && !boxless && display !== "inline" && (overflowX !== "visible" || overflowY !== "visible");
  const tiny = width <= 1 || height <= 1;
  // Positioned outside its holder, as menus are, an element escapes the holder's clip.
  const escapes = isFixed || (position === "absolute" && element instanceof HTMLElement && !hidesOverflow(element.offsetParent));
  const scroller = clips && /auto|scroll/.test(overflowX);
  const [left, right] = escapes ? [-Infinity, Infinity] : [outer.left, outer.right];
  const shrunk = width * height === 0 && (style.transform !== "none" || style.scale !== "none") && /** @type {HTMLElement} */ (element).offsetHeight > 1;
  const inner = {
    removed:
      outer.removed || (!boxless && (tiny || outer.veiled) && !element.checkVisibility()) ||
      (position === "absolute" && /^rect\([01]px,? [01]px/.test(style.clip)) || /^inset\((50|100)%/.test(style.clipPath),
    veiled: outer.veiled || style.contentVisibility === "hidden" || element instanceof HTMLDetailsElement || element instanceof SVGElement || closedRootOf.has(element),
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
  const hidden = inner.removed || inner.collapsed || cutOff || style.visibility !== "visible";
  return { style, box, display, position, overflowY, visibility: hidden ? HIDDEN : inner.transparent ? USABLE : VISIBLE, inner };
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
  // Asking how far the page has scrolled costs more than the rest.
  return (box.right <= 0 && box.right + scrollX <= 0 && document.dir !== "rtl") || (box.bottom <= 0 && box.bottom + scrollY + document.body.scrollTop <= 0);
}

/** @param {Element} element @returns {Element | null} */
const parentOf = (element) => element.assignedSlot ?? element.parentElement ?? /** @type {ShadowRoot | null} */ (element.parentNode)?.host ?? null;

/** @param {Element} element @returns {Surroundings} */
function surroundingsOf(element) {
  const parent = parentOf(element);
  return parent ? look(parent).inner : IN_THE_OPEN;
}

/** Elements whose children are never shown as text. */
const OPAQUE = new Set(["textarea", "select", "iframe", "frame", "canvas", "video", "audio", "object"]);

/**
 * Whether the text directly inside an element that was looked at can be read.
 * @param {Element} element @param {Look} seen
 */
function showsText(element, { visibility, style, inner }) {
  return (
    visibility === VISIBLE && !OPAQUE.has(element.localName) && style.fontSize !== "0px" && !(parseFloat(style.textIndent) < -500) &&
    (!/^rgba\(.*, 0\)$/.test(inner.color) || around(element, "svg") !== null || hasTextBackground(element)) &&
    (!inner.veiled || (style.contentVisibility !== "hidden" && !(element instanceof HTMLDetailsElement && !element.open)))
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
  return seen.display === "inline" ? text : ` ${text} `;
}

/**
 * Adds how an element looks, where that differs from what is around it.
 * @param {Facts} facts @param {Element} element @param {Look} seen @param {Surroundings} outer
 */
function addLooks(facts, element, { style, box, position, overflowY, inner }, outer) {
  const painted = [inner.color !== outer.color && inner.color, style.backgroundColor, style.borderLeftWidth !== "0px" && style.borderLeftColor, element instanceof SVGElement && is(element, "svg, rect, circle") && style.fill];
  const colours = painted.map((colour) => (colour ? rgbOf(colour) : -1)).filter((rgb) => rgb >= 0);
  if (colours.length > 0) facts.colours = colours;
  if (position === "absolute" || position === "fixed") facts.floating = true;
  if (style.textDecorationLine.includes("line-through")) facts.struck = true;
  if (inner.weight !== outer.weight && Number(inner.weight) >= 600) facts.bold = true;
  if (style.animationName !== "none" && style.animationIterationCount.includes("infinite")) facts.spins = true;
  if (element === document.documentElement) {
    facts.extent = { width: innerWidth, height: innerHeight };
  } else if ((overflowY === "auto" || overflowY === "scroll") && element.scrollHeight > element.clientHeight + 1) {
    facts.extent = { x: Math.round(box.x), y: Math.round(box.y - element.scrollTop), width: element.clientWidth, height: element.scrollHeight };
  }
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
  const [red, green, blue, opacity] = channelsOf(colour);
  rgb = opacity === 0 ? -1 : [red, green, blue].reduce((all, part) => all * 256 + Math.round(255 - (255 - part) * opacity), 0);
  rgbs.set(colour, rgb);
  return rgb;
}

/** Red, green, blue and opacity. @param {string} colour */
function channelsOf(colour) {
  const [red = 0, green = 0, blue = 0, opacity = 1] = /^rgba?\(/.test(colour) ? (colour.match(/[\d.]+/g) ?? []).map(Number) : paintedAs(colour);
  return [red, green, blue, opacity];
}

/**
 * The same, for a notation that only the browser knows. Making a canvas is slow.
 * @param {string} colour
 */
function paintedAs(colour) {
  palette ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  if (!palette) return [0, 0, 0, 0];
  palette.clearRect(0, 0, 1, 1);
  palette.fillStyle = "transparent";
  palette.fillStyle = colour;
  palette.fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha] = palette.getImageData(0, 0, 1, 1).data;
  return [red, green, blue, alpha / 255];
}
