// Readies a page for its picture.

/** The longest that a picture waits for fonts. */
const FONT_PATIENCE_MS = 5000;

/** What can be repainted with no change to the DOM. */
const SELF_PAINTING = "canvas, video, audio, iframe, frame, object, embed, marquee, progress, animate, animateMotion, animateTransform, img[src*='.gif' i]";

/** Differs if the page may have been repainted; "" if there is no telling. */
function paintState() {
  if (activity.hasShadows || document.readyState !== "complete" || document.getAnimations().length > 0 || document.querySelector(SELF_PAINTING)) return "";
  return [DOCUMENT_ID, activity.mutations, activity.loads, document.fonts.size, document.activeElement && idOf(document.activeElement), unobserved()].join();
}

/**
 * The part of the page that the window shows. On a phone that may be less than the viewport, which grows to a wide page's width.
 * @param {boolean} mobile
 */
function windowBox(mobile) {
  if (!mobile || !visualViewport) return { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight };
  return { x: visualViewport.pageLeft, y: visualViewport.pageTop, width: visualViewport.width, height: visualViewport.height };
}

/** Returns the size of the page, and the window's place in it. @param {boolean} mobile */
async function pose(mobile) {
  if (document.fonts.status === "loading") await Promise.race([document.fonts.ready, delay(FONT_PATIENCE_MS)]);
  const parts = [document.documentElement, document.body].filter(Boolean);
  const width = Math.max(innerWidth, ...parts.flatMap((part) => [part.scrollWidth, part.offsetWidth ?? 0]));
  const height = Math.max(innerHeight, ...parts.flatMap((part) => [part.scrollHeight, part.offsetHeight ?? 0]));
  return { page: { width, height }, view: windowBox(mobile), state: paintState() };
}
