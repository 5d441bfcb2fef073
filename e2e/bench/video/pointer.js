/* global addEventListener, document, sessionStorage */
// Draws a pointer, since a browser's own recording has none: an arrow, or a see-through dot.
(dot) => {
  addEventListener('DOMContentLoaded', () => {
    const pointer = document.createElement('div');
    pointer.style.cssText = 'position:fixed;z-index:2147483647;pointer-events:none;left:-50px;top:-50px;line-height:0';
    pointer.innerHTML = dot
      ? '<svg width="20" height="20" style="margin:-10px"><circle cx="10" cy="10" r="9" fill="#f008" stroke="#fff"/></svg>'
      : '<svg width="14" height="21"><path d="M1 1v16l4-4 3 7 2-1-3-7h6z" stroke="#fff"/></svg>';
    const place = () => Object.assign(pointer.style, JSON.parse(sessionStorage.pointer ?? '{}'));
    addEventListener('mousemove', (event) => {
      sessionStorage.pointer = JSON.stringify({ left: `${event.clientX}px`, top: `${event.clientY}px` });
      place();
    }, true);
    place();
    document.documentElement.append(pointer);
  });
}
