// Places in a picture: the areas of an image map, and spots that an agent has found by sight.

/** Where the viewport is on the page. */
const scrolled = () => ({ x: scrollX, y: scrollY });

/** The image that each area was last listed under. @type {WeakMap<Element, Element>} */
const mappedImages = new WeakMap();

/**
 * The areas of an image's map, each with the box that it takes.
 * @param {Element} image
 */
function areasOf(image) {
  const name = image.localName === "img" ? image.getAttribute("usemap")?.slice(1) : "";
  const maps = name ? /** @type {Document} */ (image.getRootNode()).querySelectorAll("map") : [];
  const map = [...maps].find((each) => each.name === name || each.id === name);
  return [...(map?.querySelectorAll("area") ?? [])].map((area) => {
    mappedImages.set(area, image);
    return { area, box: boxOfArea(area, image.getBoundingClientRect()) };
  });
}

/** @param {Element} area @param {DOMRect} whole */
function boxOfArea(area, whole) {
  const n = (area.getAttribute("coords") ?? "").split(/[\s,;]+/).filter(Boolean).map(Number);
  const round = /^circ/i.test(area.getAttribute("shape") ?? "");
  const xs = round ? [n[0] - n[2], n[0] + n[2]] : n.filter((_, i) => i % 2 === 0);
  const ys = round ? [n[1] - n[2], n[1] + n[2]] : n.filter((_, i) => i % 2 === 1);
  if (n.length < 3 || n.some(Number.isNaN)) return whole;
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return new DOMRect(whole.x + left, whole.y + top, Math.max(...xs) - left, Math.max(...ys) - top);
}

/**
 * Says which element to act on, and where from the inside of its border. The
 * ref is empty if, in an image map, there is no area there that could be clicked.
 * @param {{ref: string, x: number, y: number}} spot For an area, x and y are not used.
 */
function aim({ ref, x, y }) {
  const element = recall(ref);
  const surface = mappedImages.get(element) ?? element;
  const at = (/** @type {number} */ left, /** @type {number} */ top, /** @type {boolean} */ mapped) => ({
    ref: `${DOCUMENT_ID}:${idOf(surface)}`, x: left - surface.clientLeft, y: top - surface.clientTop, mapped,
  });
  const areas = areasOf(surface);
  if (areas.length === 0) return at(x, y, false);

  // An area may be of any shape, so try points from its middle outward.
  const [whole, own] = [surface.getBoundingClientRect(), areas.find(({ area }) => area === element)?.box];
  const parts = [0.5, 0.35, 0.65, 0.2, 0.8, 0.05, 0.95];
  const points = own ? parts.flatMap((down) => parts.map((across) => [own.x - whole.x + across * own.width, own.y - whole.y + down * own.height])) : [[x, y]];
  surface.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  for (const [left, top] of points) {
    const down = surface.getBoundingClientRect().y + top;
    if (down < 0 || down >= innerHeight) scrollBy({ top: down - innerHeight / 2, behavior: "instant" });
    const box = surface.getBoundingClientRect();
    const hit = /** @type {Document} */ (surface.getRootNode()).elementFromPoint(box.x + left, box.y + top);
    if (own ? hit === element : areas.some(({ area }) => area === hit)) return at(left, top, true);
  }
  return { ref: "" };
}
