// Closed shadow roots, which a scan does not enter. Nothing can be called absent
// from a page that shows something in one.

/** @type {Set<WeakRef<ShadowRoot>>} */
const closedRoots = new Set();
/** @type {WeakMap<Element, ShadowRoot>} */
const closedRootOf = new WeakMap();

// Once it is made, nothing on an element tells that it has one.
function watchClosedRoots() {
  Element.prototype.attachShadow = new Proxy(Element.prototype.attachShadow, {
    apply(target, self, args) {
      const root = Reflect.apply(target, self, args);
      if (root.mode === "closed") {
        closedRoots.add(new WeakRef(root));
        closedRootOf.set(root.host, root);
      }
      activity.hasShadows = true;
      watchRoot(root);
      noteChange(root.host, THROUGHOUT);
      return root;
    },
  });
}

function hasSealedContent() {
  for (const held of closedRoots) {
    const root = held.deref();
    if (!root) closedRoots.delete(held);
    if (!root?.host.checkVisibility()) continue;
    const shows = (/** @type {Node} */ node) => (node instanceof Element ? visibleText(node) !== "" : node instanceof Text && /\S/.test(node.data));
    if ([...root.querySelectorAll(CONTROLS)].some((control) => control.checkVisibility()) || [...root.childNodes].some(shows)) return true;
  }
  return false;
}
