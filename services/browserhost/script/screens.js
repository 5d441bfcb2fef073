// A screen is an opaque element that fills the window, such as a splash that never
// leaves. What is behind it is rendered, and yet nobody can see it.

/** A scroll bar may take this much of the window. */
const SCROLL_BAR = 20;
/** Each takes as long as the page has layers. */
const MOST_HIT_TESTS = 40;

/** @param {Look} seen */
function mayBeScreen({ box, position, inner, visibility, style }) {
  return (
    (inner.fixed || position === "absolute") && visibility === VISIBLE && box.left < 1 && box.top < 1 &&
    box.right >= innerWidth - SCROLL_BAR && box.bottom >= innerHeight - SCROLL_BAR && channelsOf(style.backgroundColor)[3] >= 0.95
  );
}

/** The styles of an element and its ancestors. @param {Element | null} element @returns {CSSStyleDeclaration[]} */
const stylesAround = (element) => (element ? [getComputedStyle(element), ...stylesAround(parentOf(element))] : []);

/** @param {CSSStyleDeclaration} style */
const letsThrough = (style) => style.opacity !== "1" || style.maskImage !== "none" || style.clipPath !== "none" || style.mixBlendMode !== "normal";

/** What is drawn at a point, from the front. @param {Element} element One that sees the same shadow roots. @param {number} x @param {number} y */
const stackAt = (element, x, y) => /** @type {Document} */ (element.getRootNode()).elementsFromPoint(x, y);

/**
 * Whether an element is behind a screen; undefined if it is out of view or takes no clicks.
 * @param {Element} element @param {DOMRect} box @param {Element} screen
 */
function isBehind(element, box, screen) {
  const [left, right, top, bottom] = [Math.max(box.left, 0), Math.min(box.right, innerWidth), Math.max(box.top, 0), Math.min(box.bottom, innerHeight)];
  const stack = left < right && top < bottom ? stackAt(element, (left + right) / 2, (top + bottom) / 2) : [];
  return stack.includes(element) && stack.includes(screen) ? stack.indexOf(element) > stack.indexOf(screen) : undefined;
}

/**
 * The outermost elements that are wholly behind the foremost screen. Where that is in doubt, they are not.
 * @param {Element[]} candidates
 */
function coveredBy(candidates) {
  const screens = candidates.filter((each) => !stylesAround(each).some(letsThrough));
  const screen = screens.find((each) => stackAt(each, innerWidth / 2, innerHeight / 2).find((drawn) => screens.includes(drawn)) === each);
  if (!screen) return [];
  const level = levelOf(screen);
  let tests = 0;

  /** @type {(element: Element, parentIs: boolean) => Element[]} */
  const coveredIn = (element, parentIs) => {
    if (element === screen) return [];
    const [box, style] = [element.getClientRects()[0], getComputedStyle(element)];
    const lower = parentIs && (!box || (style.position !== "fixed" && !is(element, "[popover]") && (Number(style.zIndex) || 0) < level));
    const tested = box && !(lower && !element.parentNode?.contains(screen)) && tests++ < MOST_HIT_TESTS ? isBehind(element, box, screen) : undefined;
    if (tested === false) return [];
    const behind = tested ?? lower;
    const children = [...childrenOf(element)].filter((child) => child instanceof Element).filter((child) => getComputedStyle(child).display !== "none");
    const found = children.map((child) => coveredIn(child, behind));
    return behind && found.every(([first], i) => first === children[i]) ? [element] : found.flat();
  };
  return coveredIn(document.documentElement, false);
}

/**
 * The z-index below which things are behind a screen wherever they are scrolled to. Nothing is, if it scrolls too.
 * @param {Element} screen
 */
function levelOf(screen) {
  const styles = stylesAround(screen);
  const fixed = styles.findIndex((style) => style.position === "fixed");
  const layers = styles.slice(fixed).filter((style) => style.position === "fixed" || style.zIndex !== "auto");
  return fixed < 0 ? -Infinity : Math.min(...layers.map((style) => Number(style.zIndex) || 0));
}
