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
 * @param {Element} [spared] a part that holds this is not replaced, though those inside it are
 * @returns {Promise<"shown" | "signed out" | "failed">}
 */
export async function refresh(spared) {
  const turn = ++latest;
  let response, text;
  try {
    response = await fetch(location.href, { headers: { "Qamesh-Parts": "1" } });
    text = await response.text();
  } catch {
    return "failed";
  }
  if (response.redirected || !response.ok) return response.redirected ? "signed out" : "failed";
  if (turn !== latest) return "shown";
  const page = new DOMParser().parseFromString(text, "text/html");
  document.title = page.title;
  for (const fresh of all("[data-part]", HTMLElement, page)) {
    const old = document.getElementById(fresh.id);
    if (spared && old?.contains(spared)) served.delete(fresh.id);
    else if (old && old !== fresh && served.get(fresh.id) !== fresh.outerHTML) replace(old, fresh);
  }
  return "shown";
}

/**
 * Shows what the address now says.
 * @param {HTMLFormElement} [typedIn] the filters that it was made from
 */
async function arrive(typedIn) {
  const query = new URLSearchParams(location.search);
  for (const control of all("form[data-list] [name]", HTMLElement)) {
    if ("value" in control && !typedIn?.contains(control)) control.value = query.get(control.getAttribute("name") ?? "") ?? "";
  }
  document.body.classList.add("loading");
  const outcome = await refresh(typedIn);
  document.body.classList.remove("loading");
  if (outcome === "shown") return;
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
  if (url.href === location.href) return;
  history.replaceState(null, "", url);
  arrive(form);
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
  else if (link.closest(".pager")) link.closest(".list")?.previousElementSibling?.scrollIntoView({ block: "nearest" });
  history.pushState(null, "", link.href);
  arrive();
});

addEventListener("popstate", () => one("[data-part]", HTMLElement) && arrive());
reveal(document);
