// Whether the page is still at work, and what it has announced since the last input.

import { textOf } from "./text.js";

export const NOTICES = "[role=alert], [role=status], [aria-live], output, [class*=toast i], [class*=snackbar i]";

/** @type {Map<string, "notice" | "dialog">} */
export const journal = new Map();
/** @type {Set<{ started: number, writes: boolean }>} */
const requests = new Set();
/** @type {Map<unknown, number>} */
const timers = new Map();
const last = { input: performance.now(), answer: 0, change: performance.now(), leaving: -Infinity };

/** Clocks and polling never end, so only what follows this closely on an input or its answer is waited for. */
const reacting = () => performance.now() - Math.max(last.input, last.answer) < 3000;

/** @param {string} method @returns {() => void} to be called when the request ends */
function track(method) {
  const request = { started: performance.now(), writes: !/^(get|head)$/i.test(method) };
  if (request.started - last.input > 3000) return () => {};
  requests.add(request);
  return () => {
    requests.delete(request);
    last.answer = last.change = performance.now();
  };
}

export function watch() {
  for (const type of ["pointerdown", "keydown", "input"]) {
    addEventListener(type, () => {
      last.input = last.change = performance.now();
      journal.clear();
    }, true);
  }
  addEventListener("load", () => (last.input = last.change = performance.now()));
  addEventListener("beforeunload", () => (last.leaving = performance.now()));
  addEventListener("pageshow", () => (last.leaving = -Infinity));
  new MutationObserver((changes) => {
    if (reacting()) last.change = performance.now();
    if (document.readyState === "loading") return;
    const nodes = changes.flatMap((change) => (change.type === "childList" ? [...change.addedNodes] : [change.target]));
    for (const node of new Set(nodes)) {
      const text = (node instanceof Element ? node : node.parentElement)?.closest(NOTICES) && textOf(node);
      if (text) journal.set(text, "notice");
    }
  }).observe(document, { subtree: true, childList: true, characterData: true, attributeFilter: ["class", "hidden", "open"] });

  /** @param {any} owner @param {string} name @param {(call: (...args: any[]) => any, args: any[], self: any) => any} around */
  const wrap = (owner, name, around) => {
    owner[name] = new Proxy(owner[name], { apply: (original, self, args) => around(original.bind(self), args, self) });
  };
  wrap(window, "fetch", (call, args) => call(...args).finally(track(args[1]?.method ?? args[0]?.method ?? "GET")));
  wrap(XMLHttpRequest.prototype, "open", (call, args, request) => {
    request.addEventListener("loadstart", () => request.addEventListener("loadend", track(args[0]), { once: true }), { once: true });
    return call(...args);
  });
  wrap(window, "setTimeout", (call, [work, delay, ...rest]) => {
    const id = call(work, delay, ...rest);
    if (reacting() && !(delay > 2000)) {
      timers.set(id, Number(delay) || 0);
      call(() => timers.delete(id), delay);
    }
    return id;
  });
  wrap(window, "clearTimeout", (call, [id]) => (timers.delete(id), call(id)));
  for (const name of ["alert", "confirm", "prompt"]) {
    wrap(window, name, (call, args) => (journal.set(String(args[0] ?? ""), "dialog"), call(...args)));
  }
}

/**
 * @param {boolean} fully for a check that a page which has not caught up would pass, such as one for absence
 * @returns {string} why the page may still change by itself; empty once it has settled
 */
export function busy(fully) {
  const now = performance.now();
  if (document.readyState !== "complete" || now - last.leaving < 10000) return "the page is loading";
  // A GET that stays open this long is taken for a long poll.
  if ([...requests].some(({ started, writes }) => writes || now - started < (fully ? 10000 : 2000))) return "a request is unanswered";
  if ([...timers.values()].some((delay) => fully || delay <= 1000)) return "a timer is due";
  return now - last.change < (fully ? 150 : 50) ? "the page is changing" : "";
}
