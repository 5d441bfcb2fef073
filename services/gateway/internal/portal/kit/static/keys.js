// Shortcuts, menus and dialogs.
import { all, on, one } from "./dom.js";

/** @param {number} by */
function moveInList(by) {
  const steps = all(".steps a", HTMLAnchorElement);
  const rows = steps.length > 0 ? steps : all("a[data-row]", HTMLAnchorElement);
  const focused = rows.findIndex((row) => row === document.activeElement);
  const next = rows[(focused >= 0 ? focused : rows.findIndex((row) => row.ariaCurrent)) + by];
  next?.focus();
  if (steps.length > 0) next?.click();
}

/** @param {string} id */
const open = (id) => one(`#${id}`, HTMLDialogElement)?.showModal();

/** @type {Record<string, () => unknown>} */
const shortcuts = { "/": () => one("main [type=search]", HTMLElement)?.focus(), "?": () => open("shortcuts"), j: () => moveInList(1), k: () => moveInList(-1) };

let before = "";
addEventListener("keydown", (event) => {
  const target = event.target instanceof Element ? event.target : document.body;
  const form = target.closest("form") ?? one("form[data-guard]", HTMLFormElement);
  const [key, previous] = [event.key, before];
  before = "";
  /** @type {(() => unknown) | undefined} */
  let act;
  if (event.defaultPrevented || event.altKey) return;
  if (event.ctrlKey || event.metaKey) {
    const button = form && one(key === "s" ? "button[data-save]" : "button.primary", HTMLElement, form);
    if (key === "k") act = () => open("palette");
    else if (button && (key === "s" || key === "Enter")) act = () => button.click();
  } else if (key === "Escape") {
    const menu = one(".menu[open]", HTMLDetailsElement);
    menu?.querySelector("summary")?.focus();
    menu?.removeAttribute("open");
  } else if (!target.closest("input, textarea, select, dialog, video")) {
    const link = all("[data-keys]", HTMLElement).find((each) => each.dataset.keys === `${previous} ${key}`);
    act = link ? () => link.click() : shortcuts[key];
    before = key;
  }
  if (!act) return;
  event.preventDefault();
  act();
});

on("click", "html", HTMLElement, (_, event) => {
  for (const menu of all(".menu[open]", HTMLDetailsElement)) menu.open = event.composedPath().includes(menu);
});
on("focusin", "html", HTMLElement, (_, event) => {
  for (const menu of all(".menu[open]", HTMLDetailsElement)) menu.open = event.composedPath().includes(menu) || !(event.target instanceof HTMLElement && event.target.tabIndex >= 0);
});
on("click", "[data-open]", HTMLElement, (button) => open(button.dataset.open ?? ""));
on("click", "[data-close]", HTMLElement, (button) => button.closest("dialog")?.close());
on("click", "#show-nav", HTMLElement, (button) => (button.ariaExpanded = String(button.ariaExpanded !== "true")));

// The palette narrows its links to what is typed, and its last one searches the tests for that.
on("input", "#palette input", HTMLInputElement, (search) => {
  for (const link of all("#palette a", HTMLAnchorElement)) {
    if (link.hasAttribute("data-search")) link.search = String(new URLSearchParams({ q: search.value }));
    else link.hidden = !link.textContent.toLowerCase().includes(search.value.trim().toLowerCase());
  }
});
on("keydown", "#palette", HTMLElement, (palette, event) => {
  const stops = all("input, a:not([hidden])", HTMLElement, palette);
  const at = stops.findIndex((each) => each === document.activeElement);
  if (event.key === "Enter" && at === 0) stops[1]?.click();
  else if (event.key === "ArrowDown" || event.key === "ArrowUp") stops.at((at + (event.key === "ArrowUp" ? -1 : 1)) % stops.length)?.focus();
  else return;
  event.preventDefault();
});

on("change", "[name=theme]", HTMLSelectElement, (select) => {
  document.documentElement.dataset.theme = select.value;
  document.cookie = `qamesh_theme=${select.value}; Path=/; Max-Age=31536000; SameSite=Lax`;
});

on("mouseover", "time", HTMLTimeElement, (time) => (time.title = new Date(time.dateTime).toLocaleString()));
