// What the browser host calls. The files of this folder share one function
// scope (see script.go) and add one symbol to the window.

/** How patient a check for absence must be. */
const AT_REST = { quietMs: 150, timerMs: 2000, visual: true };
/** Typing into a field or hovering changes no DOM, so a waiting scan is repeated this often. */
const RESCAN_MS = 200;

let report = "";
let reports = 0;

/**
 * Returns the document's state as JSON, once it differs from the report that
 * the host knows; "" if it still does not after waitMs.
 * @param {{known: string, waitMs: number}} request
 */
async function observe({ known, waitMs }) {
  const deadline = now() + waitMs;
  for (;;) {
    const [started, mutations, reason] = [now(), activity.mutations, unrest(AT_REST, activity.inputAt)];
    const nodes = scan();
    // Lists are joined by hand because some libraries give arrays a toJSON.
    const journal = activity.journal.map(({ text, notice, at }) => stringify({ text, notice, at })).join();
    const facts = {
      document: DOCUMENT_ID, url: location.href, title: document.title, unrest: reason, input_at: activity.inputAt,
      cut: nodes.length >= MOST_NODES, sealed: hasSealedContent(),
      deferred: activity.deferred && now() - activity.inputAt < REACTION.patienceMs,
    };
    const latest = `"facts":${stringify(facts)},"journal":[${journal}],"nodes":[${nodes.join()}]`;
    if (latest !== report) [report, reports] = [latest, reports + 1];
    const version = `${DOCUMENT_ID}/${reports}`;
    if (version !== known) return `{"version":"${version}",${report}}`;
    if (now() >= deadline) return "";

    // Leave the page at least as much time as scanning takes.
    const rescanAt = Math.min(deadline, now() + Math.max(RESCAN_MS, 2 * (now() - started)));
    do await delay(15);
    while (now() < rescanAt && activity.mutations === mutations && unrest(AT_REST, activity.inputAt) === reason);
  }
}

/**
 * Waits for the page to finish reacting to an action; the reason is why it has not, or "".
 * @param {{waitMs: number, visualUnless: string}} request
 *   Fonts and animations count unless this is still the document of that id.
 */
async function settle({ waitMs, visualUnless }) {
  const since = now();
  const arrived = visualUnless !== DOCUMENT_ID;
  const patience = { quietMs: arrived ? 60 : 30, timerMs: 100, visual: arrived };
  for (;;) {
    const reason = unrest(patience, since);
    if (reason === "" || now() - since >= waitMs) return { reason, stir: takeStir() };
    await delay(10);
  }
}

/** Says why the page may still change by itself; "" if nothing suggests so. */
const restless = () => unrest(AT_REST, activity.inputAt);

const KEY = Symbol.for("qamesh");
if (!(KEY in window)) {
  const calls = {
    observe, settle, restless, takeStir, layout, actionable, idOf, reaches, obstacle, scrollPart,
    readBack, optionIn, gauge, readColour, expander, fileInput, focusEditor, paste, breathe,
    watchShown, survey, locate, noteTyped, scrolled, aim, defects, violations,
  };
  Object.defineProperty(window, KEY, { value: Object.freeze(calls) });
  watchEffects();
  watchPage();
  watchClosedRoots();
}
