// What a small picture shows.

/**
 * What a small picture is called: its file, its symbol, its shape, or the character that CSS draws for it.
 * @param {Element} element @param {CSSStyleDeclaration} style
 */
function iconOf(element, style) {
  const address =
    element.getAttribute("data-icon") ?? element.getAttribute("icon") ??
    (is(element, "img, use") ? (element.getAttribute("src") ?? element.getAttribute("href") ?? element.getAttribute("xlink:href")) : null) ??
    /url\("?([^")]{1,300})/.exec(style.backgroundImage + style.maskImage)?.[1];
  if (address) return address.startsWith("data:") ? "" : (/([^/#]*?)(\.\w{3,4})?(\?.*)?$/.exec(address.slice(0, 300))?.[1] ?? "");
  if (element instanceof SVGSVGElement) return shapeOf(element);
  return element.childNodes.length === 0 ? generated(element, "::before") + generated(element, "::after") : "";
}

/** @typedef {[number, number]} Point */

/**
 * Each shape's strokes, as x1 y1 x2 y2 in a box of side 2 around its ink.
 * @type {Record<string, number[][] | undefined>}
 */
const SHAPES = {
  plus: [[0, 1, 2, 1], [1, 0, 1, 2]],
  cross: [[0, 0, 2, 2], [0, 2, 2, 0]],
  hamburger: [[0, 0, 2, 0], [0, 1, 2, 1], [0, 2, 2, 2]],
  checkmark: [[0, 1.1, 0.7, 2], [0.7, 2, 2, 0]],
  "chevron-down": [[0, 0, 1, 2], [1, 2, 2, 0]],
  "chevron-up": [[0, 2, 1, 0], [1, 0, 2, 2]],
  "chevron-right": [[0, 0, 2, 1], [2, 1, 0, 2]],
  "chevron-left": [[2, 0, 0, 1], [0, 1, 2, 2]],
  "arrow-right": [[0, 1, 2, 1], [1.1, 0, 2, 1], [1.1, 2, 2, 1]],
  "arrow-left": [[0, 1, 2, 1], [0.9, 0, 0, 1], [0.9, 2, 0, 1]],
};
/** How many points along each side of a drawing are tried for ink. */
const SAMPLES = 32;
/** Reading a drawing takes a few milliseconds, so only this many different ones are read. */
const MOST_DRAWINGS = 60;

/** @type {Map<string, string>} */
const drawings = new Map();

/**
 * Names a drawing that is all there is to a control with no name, if it is one of a few plain shapes.
 * @param {SVGSVGElement} svg
 */
function shapeOf(svg) {
  const control = around(svg, "button, a, [role=button]");
  if (!control || control.textContent?.trim() || is(control, "[aria-label], [aria-labelledby], [title]") || svg.querySelector("[transform], use")) return "";
  // A plus that is turned is a cross.
  if ([svg, control].map((each) => getComputedStyle(each)).some((style) => style.transform !== "none" || style.rotate !== "none")) return "";
  const drawing = svg.innerHTML;
  if (!drawings.has(drawing) && drawings.size < MOST_DRAWINGS && drawing.length < 2000) drawings.set(drawing, shapeOfInk(inkOf(svg)));
  return drawings.get(drawing) ?? "";
}

/** @param {SVGSVGElement} svg @returns {Point[]} */
function inkOf(svg) {
  const frame = svg.viewBox.baseVal.width > 0 ? svg.viewBox.baseVal : { x: 0, y: 0, width: svg.clientWidth, height: svg.clientHeight };
  const parts = [...svg.querySelectorAll("*")].filter((part) => part instanceof SVGGeometryElement).map((part) => {
    const { fill, stroke } = getComputedStyle(part);
    return { part, filled: fill !== "none", stroked: stroke !== "none" };
  });
  /** @type {Point[]} */
  const ink = [];
  for (let i = 0; i < SAMPLES * SAMPLES; i++) {
    const [x, y] = [i % SAMPLES, Math.floor(i / SAMPLES)];
    const point = new DOMPoint(frame.x + ((x + 0.5) * frame.width) / SAMPLES, frame.y + ((y + 0.5) * frame.height) / SAMPLES);
    if (parts.some(({ part, filled, stroked }) => (filled && part.isPointInFill(point)) || (stroked && part.isPointInStroke(point)))) ink.push([x, y]);
  }
  return ink;
}

/** @param {Point[]} ink */
function shapeOfInk(ink) {
  if (ink.length < 6) return "";
  const [xs, ys] = [ink.map(([x]) => x), ink.map(([, y]) => y)];
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  const [width, height] = [Math.max(...xs) - left, Math.max(...ys) - top];
  if (Math.min(width, height) < 0.3 * Math.max(width, height)) {
    const along = new Set(width > height ? xs : ys);
    const runs = [...along].filter((at) => !along.has(at - 1)).length;
    return runs === 3 ? "dots" : runs === 1 && width > height ? "minus" : "";
  }
  // A stroke's middle lies a little inside the box of its ink.
  const inset = 1;
  const near = 0.1 * Math.max(width, height) + inset;
  return Object.keys(SHAPES).find((name) => {
    const spine = (SHAPES[name] ?? []).flatMap(([x1 = 0, y1 = 0, x2 = 0, y2 = 0]) =>
      Array.from({ length: 21 }, (_, i) => /** @type {Point} */ ([
        left + inset + ((x1 + ((x2 - x1) * i) / 20) * (width - 2 * inset)) / 2,
        top + inset + ((y1 + ((y2 - y1) * i) / 20) * (height - 2 * inset)) / 2,
      ])));
    const within = (/** @type {Point[]} */ some, /** @type {Point[]} */ others, /** @type {number} */ reach) =>
      some.every(([x, y]) => others.some(([u, v]) => Math.hypot(x - u, y - v) <= reach));
    return ink.length < 0.6 * (width + 1) * (height + 1) && within(ink, spine, near) && within(spine, ink, near / 2);
  }) ?? "";
}
