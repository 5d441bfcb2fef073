// A page's parts are brought up to date from the server's own rendering of it.
import { all, debounce, on, one, toast, UNREACHABLE } from "./dom.js";

/** The parts as the server last gave them. One that is the same is left alone, with what was typed or opened in it. */
const served = new Map(all("[data-part]", HTMLElement).map((part) => [part.id, part.outerHTML]));
let latest = 0;

/** @param {ParentNode} within */
function reveal(within) {
  for (const mark of all(".shot rect:first-child, .steps [aria-current]", Element, within)) {
    const frame = mark.closest(".frame, .steps");
    const [inner, outer] = [mark.getBoundingClientRect(), frame?.getBoundingClientRect()];
    if (frame && outer && (inner.top < outer.top || inner.bottom > outer.bottom)) frame.scrollTop += inner.top - outer.top - outer.height / 2;
  }
}

/**
 * @param {HTMLElement} old
 * @param {HTMLElement} fresh
 */
function replace(old, fresh) {
  for (const part of [fresh, ...all("[data-part]", HTMLElement, fresh)]) served.set(part.id, part.outerHTML);
  const [focused, scrolled] = [old.contains(document.activeElement) ? document.activeElement : null, old.scrollTop];
  old.replaceWith(fresh);
  fresh.scrollTop = scrolled;
  reveal(fresh);
  if (!focused) return;
  const twin = all("a, button, select, input", HTMLElement, fresh).find((each) =>
    focused.id ? each.id === focused.id : each.tagName === focused.tagName && each.textContent === focused.textContent,
  );
  if (!twin) fresh.tabIndex = -1;
  (twin ?? fresh).focus({ preventScroll: true });
}

/**
 * @param {string} [only] the id of the one part to replace
 * @returns {Promise<boolean>} false if the server gave no page
 */
export async function refresh(only) {
  const turn = ++latest;
  let response, text;
  try {
    response = await fetch(location.href, { headers: { "Qamesh-Parts": "1" } });
    text = await response.text();
  } catch {
    return false;
  }
  if (turn !== latest) return true;
  const page = new DOMParser().parseFromString(text, "text/html");
  if (!response.ok || response.redirected) return false;
  document.title = page.title;
  for (const fresh of all(only ? `[id="${only}"]` : "[data-part]", HTMLElement, page)) {
    const old = document.getElementById(fresh.id);
    if (old && old !== fresh && served.get(fresh.id) !== fresh.outerHTML) replace(old, fresh);
  }
  return true;
}

/**
 * @param {URL} url
 * @param {string} [only]
 */
async function go(url, only) {
  if (only) history.replaceState(null, "", url);
  else history.pushState(null, "", url);
  document.body.classList.add("loading");
  const shown = await refresh(only);
  document.body.classList.remove("loading");
  if (shown) return;
  // If the server answers at all, its own page says what is wrong.
  fetch("/healthz").then(
    () => location.reload(),
    () => toast(UNREACHABLE, true),
  );
}

/** @param {HTMLFormElement} form */
function filter(form) {
  const [url, prefix] = [new URL(location.href), form.dataset.list ?? ""];
  url.searchParams.delete(prefix + "page");
  for (const [name, value] of new FormData(form)) {
    if (value) url.searchParams.set(name, String(value));
    else url.searchParams.delete(name);
  }
  return url.href === location.href ? undefined : go(url, prefix + "list");
}

/** @type {HTMLFormElement | undefined} */
let typedIn;
const filterSoon = debounce(() => typedIn && filter(typedIn), 150);
on("input", "form[data-list]", HTMLFormElement, (form) => {
  typedIn = form;
  filterSoon();
});
on("submit", "form[data-list]", HTMLFormElement, (form, event) => {
  event.preventDefault();
  filter(form);
});

on("click", "a[href]", HTMLAnchorElement, (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey || !link.closest("[data-swap]") || link.pathname !== location.pathname || link.hash) return;
  event.preventDefault();
  if (link.matches(".flows .name")) scrollTo({ top: 0 });
  go(new URL(link.href));
});

addEventListener("popstate", () => one("[data-swap]", HTMLElement) && refresh());
reveal(document);
