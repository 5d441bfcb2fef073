// Forms are sent without leaving the page, so an error loses nothing that was typed or chosen.
import { all, make, on, one, toast, UNREACHABLE } from "./dom.js";
import { refresh } from "./parts.js";

/**
 * One line of the server's answer, as in reply.go.
 * @typedef {{message?: string, field?: string, progress?: string, html?: string, location?: string, notice?: string, done?: boolean, question?: string, verb?: string, revision?: number}} Reply
 */

const LARGEST_UPLOAD = 64 * 1024 * 1024;

/** @type {Set<HTMLFormElement>} */
const edited = new Set();

/** @param {HTMLFormElement} form */
export function touch(form) {
  if (form.hasAttribute("data-guard")) edited.add(form);
}

on("input", "form", HTMLFormElement, (form, event) => event.target instanceof Element && event.target.matches("[name]:not([name=run_in])") && touch(form));
addEventListener("beforeunload", (event) => {
  if ([...edited].some((form) => form.isConnected)) event.preventDefault();
});

/** The token is asked for each time, since the person may have signed in again in another tab. */
async function credentials() {
  const session = await (await fetch("/auth/session")).json();
  return { "X-CSRF-Token": session.csrf_token ?? "", "Qamesh-Workspace": one("[data-workspace]", HTMLElement)?.dataset.workspace ?? "" };
}

/**
 * @param {HTMLFormElement} form
 * @param {Reply} reply
 */
function complain(form, { message = "", field = "" }) {
  if (form.classList.contains("act")) return toast(message, true);
  // The API names a field by its whole path, and a form by the part below what it edits.
  const paths = [field, field.replace(/^\w+\./, "")];
  const names = [...paths, ...paths.map((path) => path.replace(/\[.*/, ""))];
  const alike = names.map((name) => all("[name]", HTMLElement, form).filter((each) => each.getAttribute("name") === name)).find((found) => found.length > 0);
  const named = alike?.[Number(/\[(\d+)]/.exec(field)?.[1] ?? 0)] ?? alike?.[0];
  const control = named?.matches("[type=hidden]") ? named.parentElement : named;
  const problem = make("p", "problem note bad", message);
  problem.id = "problem";
  problem.role = "alert";
  problem.tabIndex = -1;
  const place = control?.closest(".field");
  if (place) place.append(problem);
  else if (form.querySelector(".submit")) form.querySelector(".submit")?.prepend(problem);
  else form.append(problem);
  problem.closest("details")?.setAttribute("open", "");
  control?.setAttribute("aria-invalid", "true");
  control?.setAttribute("aria-errormessage", "problem");
  (place ? control : problem)?.focus();
}

/**
 * @param {HTMLFormElement} form
 * @param {Reply} reply
 */
async function follow(form, reply) {
  const output = document.getElementById(form.dataset.into ?? "output");
  if (reply.progress) {
    // What is there already stays until there is something to take its place.
    const log = output?.querySelector(".progress") ?? make("ol", "progress", "");
    log.append(make("li", "", reply.progress));
    output?.prepend(log);
    log.scrollIntoView({ block: "nearest" });
    return;
  }
  output?.querySelector(".progress")?.remove();
  if (reply.question) return;
  if (reply.message && !reply.location) return complain(form, reply);
  edited.delete(form);
  if (reply.location) {
    sessionStorage.setItem("reply", JSON.stringify(reply));
    location.assign(reply.location);
    return;
  }
  if (reply.html && output) {
    output.innerHTML = reply.html;
    output.focus();
    all("form", HTMLFormElement, output).forEach(touch);
  }
  if (reply.revision) one("[name=revision]", HTMLElement, form)?.setAttribute("value", String(reply.revision));
  if (form.hasAttribute("data-reset")) form.reset();
  if (reply.notice) toast(reply.notice);
  if (reply.done) await refresh();
}

/**
 * @param {HTMLFormElement} form
 * @param {Response} response
 */
async function read(form, response) {
  const name = /filename="?([^";]+)/.exec(response.headers.get("Content-Disposition") ?? "")?.[1];
  if (name) {
    Object.assign(document.createElement("a"), { href: URL.createObjectURL(await response.blob()), download: decodeURIComponent(name) }).click();
    return;
  }
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  /** @type {Reply | undefined} */
  let reply;
  for (let rest = "", chunk; (chunk = await reader?.read())?.value; ) {
    const lines = (rest + chunk?.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) await follow(form, (reply = /** @type {Reply} */ (JSON.parse(line))));
  }
  if (!reply || reply.progress) throw new Error("the answer was cut short");
  return reply;
}

/**
 * @param {HTMLFormElement} form
 * @param {FormData} data
 * @returns {Promise<unknown>}
 */
async function send(form, data) {
  const action = form.getAttribute("action") ?? "";
  if ([...data.values()].reduce((sum, value) => sum + (value instanceof File ? value.size : 0), 0) > LARGEST_UPLOAD) {
    return complain(form, { message: "The files come to more than 64 MiB." });
  } else if (!action.startsWith("/auth/")) {
    const reply = await read(form, await fetch(action, { method: "POST", body: data, headers: await credentials() }));
    if (!reply?.question || !(await ask(reply.question, reply.verb ?? ""))) return;
    data.set("confirmed", "true");
    return send(form, data);
  }
  const response = await fetch(action, { method: "POST", body: JSON.stringify(Object.fromEntries(data)) });
  const { message = "" } = await response.json();
  await follow(form, response.ok ? { location: form.dataset.then, notice: form.dataset.notice } : { message: message.replace(/^(\w+: )?(.)/, (/** @type {string[]} */ ...found) => found[2].toUpperCase()) + "." });
}

/**
 * @param {string} question
 * @param {string} verb
 * @returns {Promise<boolean>}
 */
function ask(question, verb) {
  const dialog = one("#question", HTMLDialogElement);
  if (!dialog) return Promise.resolve(false);
  one("p", HTMLElement, dialog)?.replaceChildren(question);
  one("[value=yes]", HTMLElement, dialog)?.replaceChildren(verb);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true }));
}

on("submit", "form[method=post]:not([data-plain])", HTMLFormElement, async (form, event) => {
  event.preventDefault();
  const button = event.submitter;
  if (form.ariaBusy === "true" || (form.dataset.question && !(await ask(form.dataset.question, button?.textContent ?? "")))) return;
  document.getElementById("problem")?.remove();
  for (const control of all("[aria-invalid]", Element)) control.ariaInvalid = null;
  form.ariaBusy = "true";
  button?.classList.add("working");
  try {
    await send(form, new FormData(form, button));
  } catch {
    await follow(form, { message: `${UNREACHABLE} What you entered is still here.` });
  }
  form.ariaBusy = null;
  button?.classList.remove("working");
});

on("input", "[data-narrow]", HTMLInputElement, (search) => {
  for (const label of all(".several > *, .proposal", HTMLElement, search.closest("fieldset, form") ?? document)) label.hidden = !label.textContent.toLowerCase().includes(search.value.toLowerCase());
});

on("keydown", "[data-narrow]", HTMLInputElement, (_, event) => event.key === "Enter" && event.preventDefault());

on("change", "[data-all]", HTMLInputElement, (master) => {
  for (const box of all(`[name="${master.dataset.all}"]`, HTMLInputElement)) if (!box.closest("[hidden]")) box.checked = master.checked;
});

on("click", "[data-copy]", HTMLElement, async (button) => {
  const field = one(`#${button.dataset.copy}`, HTMLInputElement);
  field?.select();
  try {
    await navigator.clipboard.writeText(field?.value ?? "");
    toast("Copied.");
  } catch {
    toast("It is selected. Copy it with the keyboard.");
  }
});

// Rows that can be added and removed, such as an environment's parameters.
on("click", "[data-add-row]", HTMLElement, (button) => {
  const template = one(`#${button.dataset.addRow}`, HTMLTemplateElement);
  template?.before(template.content.cloneNode(true));
  template?.previousElementSibling?.querySelector("input")?.focus();
});

on("click", "[data-remove-row]", HTMLButtonElement, (button) => {
  if (button.form) touch(button.form);
  one("[data-add-row]", HTMLElement, button.closest("fieldset") ?? button)?.focus();
  button.parentElement?.remove();
});

on("change", "[data-hides] select", HTMLSelectElement, (select) => {
  const row = select.closest("[data-hides]");
  const value = row && one("[data-value]", HTMLInputElement, row);
  if (value) value.type = select.value === row.getAttribute("data-hides") ? "password" : "text";
});

/** @type {Reply} */
const last = JSON.parse(sessionStorage.getItem("reply") ?? "{}");
sessionStorage.removeItem("reply");
if (last.message || last.notice) toast(last.message ?? last.notice ?? "", Boolean(last.message));
