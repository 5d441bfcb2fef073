// Waits for the page to finish reacting to an action.

/** What is waited for after an action, and after a page has arrived; see unrest. */
const PATIENCE = { acted: { quietMs: 30, timerMs: 100, visual: false }, arrived: { quietMs: 60, timerMs: 100, visual: true } };
const SCAN_AHEAD_MS = 10;

const settling = {
  /** When the last action began, and how many changes there had been. */
  beganAt: 0,
  mutationsBefore: 0,
  /** When the page last asked for something that ends later, other than a request. */
  handedOffAt: 0,
  /** Whether it has ever set a short interval. */
  polls: false,
};

const noteHandOff = () => void (settling.handedOffAt = now());

/** One from just before the action counts too, since it may be a loop's. */
const handedOff = () => settling.polls || settling.handedOffAt >= settling.beganAt - PATIENCE.acted.timerMs;

function watchHandOffs() {
  /** @type {[any, string][]} */
  const ways = [
    [window, "requestAnimationFrame"], [window, "requestIdleCallback"], [window, "setInterval"], [WebSocket.prototype, "send"],
    [Worker.prototype, "postMessage"], [IDBFactory.prototype, "open"], [IDBDatabase.prototype, "transaction"],
  ];
  for (const [owner, name] of ways.filter(([owner, name]) => owner[name])) {
    owner[name] = new Proxy(owner[name], {
      apply(target, self, args) {
        noteHandOff();
        settling.polls ||= name === "setInterval" && !(args[1] > PATIENCE.acted.timerMs);
        return Reflect.apply(target, self, args);
      },
    });
  }
}

const postTask = window.scheduler?.postTask.bind(window.scheduler);

/** Waits for the page to have no task left to run; false if that takes longer than the quiet time would. */
function drained() {
  const late = delay(PATIENCE.acted.quietMs).then(() => false);
  return postTask ? Promise.race([postTask(() => true, { priority: "background" }), late]) : late;
}

/** True if the page has done all that the action set off, and has left nothing for later. */
async function cameToRest() {
  if (handedOff() || window.length > 0 || !(await drained())) return false;
  const { mutations } = activity;
  // What has changed is drawn first, since a page may react to that too.
  if (mutations !== settling.mutationsBefore) await breathe();
  return mutations === activity.mutations && !handedOff() && unrest({ ...PATIENCE.acted, quietMs: 0 }, 0) === "";
}

/**
 * Returns why the page has not been quiet by the deadline; "" if it has.
 * @param {typeof PATIENCE.acted} patience @param {number} since @param {number} deadline
 */
async function stillness(patience, since, deadline) {
  for (;;) {
    const reason = unrest(patience, since);
    if (reason === "" || now() >= deadline) return reason;
    await delay(reason === "changing" ? Math.min(deadline, Math.max(activity.changedAt, since) + patience.quietMs) - now() : 10);
  }
}

/**
 * A page's first scan is its slowest, so it is made in the quiet time that a new page gets anyway.
 * @param {number} since @param {number} deadline @param {number} action
 */
async function scanAhead(since, deadline, action) {
  if (scanning.count > 0 || (await stillness({ ...PATIENCE.arrived, quietMs: SCAN_AHEAD_MS }, since, deadline)) !== "") return;
  inventory(false, false, action);
  await drained();
}

/**
 * The reason is why the page has not settled, or "".
 * @param {{waitMs: number, stillMs: number, visualUnless: string, entered: boolean, action: number}} request
 *   The network has been still for stillMs. Fonts and animations count unless this is still the
 *   document of that id. After a value was entered, a page that is seen to be at rest needs no quiet time.
 */
async function settle({ waitMs, stillMs, visualUnless, entered, action }) {
  const called = now();
  const arrived = visualUnless !== DOCUMENT_ID;
  if (entered && !arrived && (await cameToRest())) return { reason: "", hurried: true, stir: takeStir() };
  const [since, deadline] = [called - stillMs, called + waitMs];
  await drained(); // Time that passed before this call is not quiet if the page has tasks left from it.
  if (arrived) await scanAhead(since, deadline, action);
  const reason = await stillness(arrived ? PATIENCE.arrived : PATIENCE.acted, since, deadline);
  return { reason, stir: takeStir() };
}
