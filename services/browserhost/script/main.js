// What the browser host calls. The files of this folder share one function
// scope (see script.go) and add one symbol to the window.

const KEY = Symbol.for("qamesh");
if (!(KEY in window)) {
  const calls = {
    observe, settle, restless, takeStir, layout, actionable, idOf, reaches, obstacle, scrollPart,
    readBack, optionIn, gauge, readColour, expander, fileInput, focusEditor, paste, breathe,
    watchShown, survey, locate, noteTyped, pose, scrolled, aim, defects, violations, isSelector,
  };
  Object.defineProperty(window, KEY, { value: Object.freeze(calls) });
  watchEffects();
  watchPage();
  watchHandOffs();
  watchClosedRoots();
}
