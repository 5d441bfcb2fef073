// Password fields, which are still that while they show their text.

/** @type {WeakSet<Node>} */
const passwordFields = new WeakSet();
/** Their ids and names, since a page may put another input in the place of one. @type {Set<string>} */
const passwordKeys = new Set();

/** @param {Element} field */
const keysOf = (field) => ["id", "name"].flatMap((key) => (field.getAttribute(key) ? [`${key}=${field.getAttribute(key)}`] : []));

/** @param {MutationRecord} record */
function noteUnmasking({ target, attributeName, oldValue }) {
  if (attributeName === "type" && oldValue?.toLowerCase() === "password") passwordFields.add(target);
}

/** @param {HTMLInputElement} field */
function isPassword(field) {
  if (field.type === "password") {
    passwordFields.add(field);
    for (const key of keysOf(field)) passwordKeys.add(key);
    return true;
  }
  if (passwordFields.has(field) || (field.type === "text" && keysOf(field).some((key) => passwordKeys.has(key)))) return true;
  // Search boxes and pickers claim "new-password" only to keep the browser's suggestions away.
  if (is(field, "[autocomplete~=current-password i], [autocomplete~=new-password i]") && field.type === "text" && !is(field, WANTS_KEYS)) return true;
  return /^(disc|circle|square)$/.test(getComputedStyle(field).getPropertyValue("-webkit-text-security"));
}
