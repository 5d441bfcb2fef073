// Finds what an author's own selectors match.

/** @typedef {{language: number, source: string}} Selector As qamesh.core.v1.Selector. */
const [BY_CSS, BY_XPATH] = [1, 2];
const ORDERED_SNAPSHOT = 7;

/** @param {Document | ShadowRoot} root @param {string} css @returns {Element[]} */
const deeply = (root, css) => [...root.querySelectorAll(css), ...[...root.querySelectorAll("*")].flatMap((host) => (host.shadowRoot ? deeply(host.shadowRoot, css) : []))];

/** @param {Selector} selector @returns {Element[]} */
function select({ language, source }) {
  if (language === BY_CSS) return deeply(document, source);
  if (language !== BY_XPATH) return deeply(document, TEST_IDS.map((key) => `[${key}]`).join()).filter((element) => TEST_IDS.some((key) => element.getAttribute(key) === source));
  const found = document.evaluate(source, document, null, ORDERED_SNAPSHOT);
  // A text or an attribute stands for its element.
  const elementOf = (/** @type {Node | null} */ node) => (node instanceof Element ? node : (node?.parentElement ?? /** @type {Attr} */ (node).ownerElement));
  return Array.from({ length: found.snapshotLength }, (_, i) => elementOf(found.snapshotItem(i))).filter((element) => element != null);
}

/** @param {Selector} selector */
function isSelector(selector) {
  try {
    select(selector);
    return true;
  } catch {
    return false;
  }
}
