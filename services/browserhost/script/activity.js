// Watches what the page is doing, to tell when it has settled, and keeps the
// journal of text that appeared since the last input.

const now = Date.now.bind(Date);
const realSetTimeout = window.setTimeout.bind(window);

/** A timer that is due later than this after the last input is not waited for. */
const TIMER_HORIZON_MS = 3000;
/** A timer that has fired this often is a loop, and is not waited for. */
const LOOP_FIRINGS = 5;
/** How long a navigation may take to show up as a request. */
const LEAVING_MS = 500;
/** After this many changes in a row, an element is a clock or a spinner. */
const RESTLESS_CHANGES = 5;
/** How soon after an input a timer is its doing, how long such a timer may be, and how long its effects are awaited. */
const REACTION = { withinMs: 150, longestMs: 1000, patienceMs: 2500 };
const JOURNAL_ENTRIES = 100;
const JOURNAL_TEXT = 1000;

const activity = {
  /** Counts every change to the DOM. */
  mutations: 0,
  /** Counts the style sheets and pictures that have arrived. */
  loads: 0,
  hasShadows: false,
  /** When content last changed, clocks and spinners aside. */
  changedAt: now(),
  /** When the page last got input, or finished loading. */
  promptedAt: now(),
  inputAt: 0,
  /** Whether the last input put off some of its work. */
  deferred: false,
  leavingAt: 0,
  /** @type {Map<number, {due: number, delay: number}>} */
  timers: new Map(),
  /** How often each kind of timer has fired since the last input. @type {Map<string, number>} */
  fired: new Map(),
  /** @type {{text: string, notice: boolean, toast?: Facts, at: number, holder: Element}[]} */
  journal: [],
};

/** @type {WeakMap<Node, {streak: number, at: number}>} */
const streaks = new WeakMap();
/** Elements that changed since the last frame was drawn. @type {Set<Element>} */
const touched = new Set();

/** @param {NodeList} nodes */
const textOf = (nodes) => Array.prototype.map.call(nodes, (/** @type {Node} */ node) => node.textContent).join("");

/** @param {MutationRecord} record */
function isContentChange(record) {
  if (record.type === "childList") {
    if (record.addedNodes.length > 0 && record.removedNodes.length > 0 && textOf(record.addedNodes) === textOf(record.removedNodes)) {
      return false; // Drawn again, as polling pages do.
    }
    if ([...record.addedNodes, ...record.removedNodes].some((node) => node instanceof Element)) return true;
  }
  const history = streaks.get(record.target) ?? { streak: 0, at: 0 };
  if (history.streak >= RESTLESS_CHANGES) return false;
  const time = now();
  if (time > history.at) history.streak = history.at > activity.inputAt && time - history.at < 1500 ? history.streak + 1 : 0;
  history.at = time;
  streaks.set(record.target, history);
  return true;
}

const observer = new MutationObserver((records) => {
  activity.mutations++;
  for (const record of records) {
    noteUnmasking(record);
    noteMutation(record);
    if (isContentChange(record)) activity.changedAt = stir.effectAt = now();
    else if (record.addedNodes.length > 0 && record.addedNodes[0] instanceof Element) noteEffect();
    if (document.readyState === "loading") continue;
    for (const node of record.type === "childList" ? record.addedNodes : [record.target]) {
      const element = node instanceof Element ? node : node.parentElement;
      if (element) touch(element);
      if (record.type === "childList" && stir.added.size < JOURNAL_ENTRIES) stir.added.add(node);
    }
  }
});

/** @param {Node} root */
function watch(root) {
  activity.hasShadows ||= root !== document;
  observer.observe(root, { subtree: true, childList: true, characterData: true, attributeOldValue: true });
}

/** @param {Element} element */
function touch(element) {
  if (touched.size === 0) requestAnimationFrame(writeJournal);
  if (touched.size < JOURNAL_ENTRIES) touched.add(element);
}

const TOAST = "[role=alert], [class*=toast i], [id*=toast i], [class*=snackbar i]";
const NOTICE = `${TOAST}, [role=status], [aria-live=polite], [aria-live=assertive]`;

// Runs just before a frame is drawn, so text that was never painted is left out.
function writeJournal() {
  for (const element of touched) {
    if (!element.isConnected || (element.textContent ?? "").length > JOURNAL_TEXT) continue;
    const notice = around(element, NOTICE) ?? element.querySelector(NOTICE);
    const text = visibleText(notice && element.contains(notice) ? notice : element);
    if (text === "") continue;
    // A total that changes from $30 to $14 has not said both; two toasts have.
    const holder = notice ?? element;
    const superseded = is(holder, TOAST) ? null : holder;
    activity.journal = activity.journal.filter((entry) => entry.text !== text && entry.holder !== superseded).slice(-JOURNAL_ENTRIES);
    activity.journal.push({ text, notice: notice !== null, toast: superseded ? undefined : marksOf(element.contains(holder) ? holder : element, holder), at: now(), holder });
  }
  touched.clear();
}

/**
 * What may tell a toast's tone once it has gone. The holder may be the tray of all toasts.
 * @param {Element} element @param {Element} holder @returns {Facts}
 */
function marksOf(element, holder) {
  const parts = [holder, element, ...[...element.querySelectorAll("*")].slice(0, 10)];
  const { color, backgroundColor } = getComputedStyle(element);
  const colours = [color, backgroundColor].map(rgbOf).filter((rgb) => rgb >= 0);
  const marks = parts.flatMap((part) => [part.getAttribute("class"), part.getAttribute("data-type")]).join(" ");
  return { role: holder.getAttribute("role") ?? "", attributes: { class: marks.slice(0, JOURNAL_TEXT) }, colours };
}

function noteInput() {
  activity.inputAt = activity.promptedAt = now();
  activity.deferred = false;
  activity.journal = [];
  activity.fired.clear();
}

// A page gives no other sign that it has more to do after a delay, and a check
// for absence must not pass in that gap. Proxies keep the functions' identity
// as the page sees it.
function watchTimers() {
  window.setTimeout = new Proxy(window.setTimeout, {
    apply(target, self, [callback, delay, ...rest]) {
      const wait = Number(delay) || 0;
      const due = now() + wait;
      if (wait > 4 && wait <= PATIENCE.acted.timerMs) noteHandOff(); // It may be a turn of a loop.
      if (typeof callback !== "function" || due > activity.promptedAt + TIMER_HORIZON_MS) {
        return Reflect.apply(target, self, [callback, delay, ...rest]);
      }
      const kind = `${wait}/${callback.name}/${Function.prototype.toString.call(callback).length}`;
      /** @this {unknown} @param {unknown[]} args */
      function run(...args) {
        activity.timers.delete(id);
        activity.fired.set(kind, (activity.fired.get(kind) ?? 0) + 1);
        return Reflect.apply(callback, this, args);
      }
      const id = Reflect.apply(target, self, [run, delay, ...rest]);
      // A timer that a handler of the input sets may have its effect after the action has settled.
      if (wait > 100 && window.event?.isTrusted && window.event instanceof UIEvent) noteEffect();
      activity.deferred ||= wait > 100 && wait <= REACTION.longestMs && now() - activity.inputAt < REACTION.withinMs;
      if ((activity.fired.get(kind) ?? 0) < LOOP_FIRINGS) activity.timers.set(id, { due, delay: wait });
      return id;
    },
  });
  window.clearTimeout = new Proxy(window.clearTimeout, {
    apply(target, self, args) {
      activity.timers.delete(args[0]);
      return Reflect.apply(target, self, args);
    },
  });
}

/**
 * Says why the page may still change by itself; "" if nothing suggests so.
 * @param {{quietMs: number, timerMs: number, visual: boolean}} patience
 *   How long content must have stood still, the longest timer to wait for, and
 *   whether fonts and animations count.
 * @param {number} since Stillness counts from no earlier than this.
 */
function unrest({ quietMs, timerMs, visual }, since) {
  const time = now();
  if (document.readyState !== "complete") return "loading";
  if (time - activity.leavingAt < LEAVING_MS) return "leaving";
  for (const [id, timer] of activity.timers) {
    if (time > timer.due + TIMER_HORIZON_MS) activity.timers.delete(id); // Cleared by other means.
    else if (timer.delay <= timerMs) return "timer";
  }
  if (time - Math.max(activity.changedAt, since) < quietMs) return "changing";
  if (visual && (document.fonts.status === "loading" || document.getAnimations().some(endsSoon))) return "moving";
  return "";
}

/** @param {Animation} animation */
function endsSoon(animation) {
  return animation.playState === "running" && Number(animation.effect?.getComputedTiming().endTime) <= 1500;
}

/** @param {number} ms */
const delay = (ms) => new Promise((resolve) => realSetTimeout(resolve, ms));

// For a full-page screenshot Chromium shrinks the viewport to a pixel and puts it
// back. Pages close their menus on a resize, so they are not told of that one.
function hideScreenshotResizes() {
  let size = `${innerWidth}x${innerHeight}`;
  addEventListener("resize", (event) => {
    if (!event.isTrusted) return;
    if (innerWidth <= 1 || size === `${innerWidth}x${innerHeight}`) event.stopImmediatePropagation();
    else size = `${innerWidth}x${innerHeight}`;
  }, true);
}

function watchPage() {
  if (window === window.top) hideScreenshotResizes();
  // Being told of each node that is parsed would slow a large page's load. A scan before that starts the watch itself.
  if (document.readyState !== "loading") watch(document);
  else observer.observe(document, { subtree: true, attributeFilter: ["type"], attributeOldValue: true }); // For noteUnmasking.
  document.addEventListener("readystatechange", () => {
    if (document.readyState !== "interactive") return;
    watch(document);
    activity.changedAt = stir.effectAt = now();
  });
  watchTimers();
  for (const type of ["pointerdown", "keydown", "input"]) {
    // Ticking a box fires "input" after the click that may have shown a toast.
    addEventListener(type, () => (type !== "input" || now() - activity.inputAt > 50) && noteInput(), true);
  }
  addEventListener("load", () => (activity.promptedAt = now()));
  document.addEventListener("load", () => {
    activity.loads++;
    noteUnknownChange();
  }, true);
  addEventListener("beforeunload", () => (activity.leavingAt = now()));
  // A toast that fades in is transparent when it is added.
  for (const type of ["transitionend", "animationend"]) {
    addEventListener(type, (event) => event.target instanceof Element && touch(event.target), true);
  }
  if (PerformanceObserver.supportedEntryTypes.includes("layout-shift")) {
    new PerformanceObserver(() => {
      if (now() - activity.promptedAt < 1000) activity.changedAt = now();
    }).observe({ type: "layout-shift" });
  }
}
