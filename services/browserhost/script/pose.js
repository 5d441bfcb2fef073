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

/** Returns the size of the page, and the window's place in it. */
async function pose() {
  if (document.fonts.status === "loading") await Promise.race([document.fonts.ready, delay(FONT_PATIENCE_MS)]);
  const parts = [document.documentElement, document.body].filter(Boolean);
  const width = Math.max(innerWidth, ...parts.flatMap((part) => [part.scrollWidth, part.offsetWidth ?? 0]));
  const height = Math.max(innerHeight, ...parts.flatMap((part) => [part.scrollHeight, part.offsetHeight ?? 0]));
  return { page: { width, height }, view: { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight }, state: paintState() };
}
