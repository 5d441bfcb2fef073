// A screen is an opaque element that fills the window, such as a splash that never
// leaves. What is behind it is rendered, and yet nobody can see it.

/** A scroll bar may take this much of the window. */
const SCROLL_BAR = 20;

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
  // What scrolling would bring into view is behind it too, if it stays in place and is raised above that.
  const styles = stylesAround(screen).reverse();
  const level = styles.some((style) => style.position === "fixed") ? Number(styles.find((style) => style.zIndex !== "auto")?.zIndex ?? 0) : 0;

  /** @type {(element: Element, parentIs: boolean) => Element[]} */
  const coveredIn = (element, parentIs) => {
    const [box, style] = [element.getClientRects()[0], getComputedStyle(element)];
    const tested = box && isBehind(element, box, screen);
    if (element === screen || tested === false) return [];
    const behind = tested ?? (parentIs && (!box || (style.position !== "fixed" && (Number(style.zIndex) || 0) < level)));
    const children = [...childrenOf(element)].filter((child) => child instanceof Element).filter((child) => getComputedStyle(child).display !== "none");
    const found = children.map((child) => coveredIn(child, behind));
    return behind && found.every(([first], i) => first === children[i]) ? [element] : found.flat();
  };
  return coveredIn(document.documentElement, false);
}
