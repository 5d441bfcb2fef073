// Reports the document's state to the host, as a change from the last report.

/** How patient a check for absence must be. */
const AT_REST = { quietMs: 150, timerMs: 2000, visual: true };
/** Typing into a field or hovering changes no DOM, so a waiting scan is repeated this often. */
const RESCAN_MS = 200;

/** The last report: its number, its JSON but for the nodes, and their lines. */
let report = { number: 0, head: "", lines: /** @type {string[]} */ ([]) };
/** The last scan that was taken as it was; at is 0 if an animation was running. */
let recent = { at: 0, action: 0, mutations: 0, lines: /** @type {string[]} */ ([]), copied: /** @type {string[]} */ ([]) };

/** @param {string[]} a @param {string[]} b */
const sameLines = (a, b) => a.length === b.length && a.every((line, i) => line === b[i]);

/**
 * Scans, or glances if that may do. With no action since, a scan that a glance bears out is good for as long as a waiting one is.
 * @param {boolean} glance @param {boolean} styled @param {number} action
 */
function inventory(glance, styled, action) {
  watch(document);
  const resting = document.getAnimations().length === 0;
  const stands = resting && (!styled || scanning.styled) && action === recent.action && activity.mutations === recent.mutations && now() - recent.at < RESCAN_MS && (glance || recent.copied.length === 0);
  let found = scan(glance || stands, styled);
  if (stands && found.copied.length > 0 && sameLines(found.lines, recent.lines)) return recent;
  if (!glance && found.copied.length > 0) found = scan(false, styled);
  return (recent = { ...found, at: resting ? now() : 0, action, mutations: activity.mutations });
}

/**
 * Writes lines with runs of the old ones as {"copy": [from, count]}.
 * @param {string[]} old @param {string[]} lines
 */
function difference(old, lines) {
  /** @type {string[]} */
  const parts = [];
  /** @type {Map<string, number> | undefined} */
  let places;
  for (let i = 0, next = 0; i < lines.length; ) {
    // Most often a line is where it was, or one has been replaced.
    const from = lines[i] === old[next] ? next : lines[i + 1] === old[next + 1] ? undefined : (places ??= new Map(old.map((line, at) => [line, at]))).get(lines[i]);
    if (from === undefined) {
      parts.push(lines[i++]);
      next++;
      continue;
    }
    for (next = from; i < lines.length && lines[i] === old[next]; next++) i++;
    parts.push(`{"copy":[${from},${next - from}]}`);
  }
  return parts.join();
}

/**
 * Returns the document's state as JSON, once it differs from the report that
 * the host knows; "" if it still does not after waitMs.
 * @param {{known: string, waitMs: number, glance: boolean, styled: boolean, action: number, selectors: Selector[]}} request action counts the session's actions.
 */
async function observe({ known, waitMs, glance, styled, action, selectors }) {
  const deadline = now() + waitMs;
  listenForSelector();
  for (;;) {
    const [started, mutations, reason] = [now(), activity.mutations, restless()];
    const { lines, copied } = inventory(glance, styled, action);
    // Lists are joined by hand because some libraries give arrays a toJSON.
    const journal = activity.journal.map(({ text, notice, toast, at }) => stringify({ text, notice, toast, at })).join();
    const facts = {
      document: DOCUMENT_ID, url: location.href, title: document.title, unrest: reason, input_at: activity.inputAt,
      cut: lines.length >= MOST_NODES, sealed: hasSealedContent(),
      deferred: activity.deferred && now() - activity.inputAt < REACTION.patienceMs,
    };
    const selected = selectors.map((selector) => `[${select(selector).map(idOf).join()}]`).join();
    const covered = coveredBy(scanning.screens).map(idOf).join();
    const [last, head] = [report, `"facts":${stringify(facts)},"journal":[${journal}],"copied":[${copied.join()}],"selected":[${selected}],"covered":[${covered}]`];
    if (head !== last.head || !sameLines(lines, last.lines)) report = { number: last.number + 1, head, lines };
    const version = `${DOCUMENT_ID}/${report.number}`;
    if (version !== known) return `{"version":"${version}",${head},"nodes":[${known === `${DOCUMENT_ID}/${last.number}` ? difference(last.lines, lines) : lines.join()}]}`;
    if (now() >= deadline) return "";
    // Leave the page at least as much time as scanning takes.
    const rescanAt = Math.min(deadline, now() + Math.max(RESCAN_MS, 2 * (now() - started)));
    do await delay(15);
    while (now() < rescanAt && activity.mutations === mutations && restless() === reason);
  }
}

/** Says why the page may still change by itself; "" if nothing suggests so. */
const restless = () => unrest(AT_REST, activity.inputAt);
