// The step editor. Its rows are flat, each with a depth, and the server makes blocks of them: see outline.go.
import { all, debounce, make, on, one, toast } from "./dom.js";
import { touch } from "./forms.js";

/** @typedef {{class: string, lines: string[][]}} Reading */

/** @param {ParentNode} within */
const rowsOf = (within) => all("li.step", HTMLElement, within);
/** @param {Element | null | undefined} row */
const depthOf = (row) => (row instanceof HTMLElement ? Number(row.dataset.depth) : -1);
/** @param {Element | null | undefined} row */
const kindOf = (row) => (row instanceof HTMLElement ? row.dataset.kind : undefined);
/** @param {Element | null | undefined} row */
const isBlock = (row) => ["if", "else", "repeat", "section"].includes(kindOf(row) ?? "");
/** @param {Element | null | undefined} row */
const focus = (row) => row && one(".words :is(textarea, select, input):not([type=hidden])", HTMLElement, row)?.focus();

/**
 * Returns the next row that has something to type in.
 * @param {Element} row
 * @param {"previousElementSibling" | "nextElementSibling"} way
 * @returns {Element | null}
 */
const beside = (row, way) => (row[way] && kindOf(row[way]) === "else" ? beside(row[way], way) : row[way]);

/**
 * Returns a row with all that is inside it. That of a condition has its "Otherwise" too.
 * @param {HTMLElement} row
 */
function blockOf(row) {
  const block = [row];
  for (let next = row.nextElementSibling; next instanceof HTMLElement; next = next.nextElementSibling) {
    if (depthOf(next) <= depthOf(row) && !(kindOf(row) === "if" && kindOf(next) === "else" && depthOf(next) === depthOf(row))) break;
    block.push(next);
  }
  return block;
}

let latest = 0;
const explain = debounce(async () => {
  const form = one("form[data-check]", HTMLFormElement);
  if (!form?.querySelector(".editor, #preview")) return;
  const [turn, body] = [++latest, new FormData()];
  for (const control of all(".editor [name], [name=success_criteria], [name=rows], [name=variables], [name=data_profile_id]", HTMLElement, form)) {
    if ("value" in control) body.append(control.getAttribute("name") ?? "", String(control.value));
  }
  /** @type {{readings?: Record<string, Reading[]>, html?: string, message?: string}} */
  const answer = await fetch(form.dataset.check ?? "", { method: "POST", body }).then(
    (response) => response.json(),
    () => ({ message: "The server could not be reached." }),
  );
  if (turn !== latest) return;
  for (const list of all("[data-readings]", HTMLElement, form)) {
    all(".reading", HTMLElement, list).forEach((place, i) => {
      const reading = answer.readings?.[list.dataset.readings ?? ""]?.[i] ?? { class: "", lines: answer.message && i === 0 ? [[`Not checked. ${answer.message}`]] : [] };
      if (place.className === `reading ${reading.class}` && place.textContent === reading.lines.flat().join("")) return;
      place.className = `reading ${reading.class}`;
      place.replaceChildren();
      for (const line of reading.lines) place.appendChild(make("span", "", "")).append(...line.map((part, at) => (at % 2 ? make("mark", "", part) : part)));
    });
  }
  const preview = document.getElementById("preview");
  if (preview) preview.innerHTML = answer.html ?? "";
}, 120);

/**
 * Numbers the rows, and keeps each no deeper than the one above allows.
 * @param {Element} list
 */
function tidy(list) {
  let number = 0;
  rowsOf(list).forEach((row, i) => {
    const above = row.previousElementSibling;
    row.dataset.depth = String(Math.max(0, Math.min(depthOf(row), depthOf(above) + (isBlock(above) ? 1 : 0))));
    one("[name$='.depth']", HTMLElement, row)?.setAttribute("value", row.dataset.depth);
    one(".number", HTMLElement, row)?.replaceChildren(depthOf(row) === 0 && kindOf(row) !== "else" ? String(++number) : "");
    for (const named of all("[data-label]", HTMLElement, row)) named.ariaLabel = named.dataset.label?.replace("#", String(i + 1)) ?? "";
  });
}

/** @param {Element | null} list */
function changed(list) {
  if (!list) return;
  tidy(list);
  const form = list.closest("form");
  if (form) touch(form);
  explain();
}

/**
 * @param {Element} editor
 * @param {string} kind
 * @param {number} depth
 */
function newRow(editor, kind, depth) {
  const row = one(`template[data-kind="${kind}"]`, HTMLTemplateElement, editor)?.content.firstElementChild?.cloneNode(true);
  if (!(row instanceof HTMLElement)) throw new Error(`no template for ${kind}`);
  row.dataset.depth = String(depth);
  return row;
}

/**
 * @param {Element} editor
 * @param {string} kind
 * @param {Element | null} after null for the end
 * @param {number} depth
 */
function add(editor, kind, after, depth) {
  const row = newRow(editor, kind, depth);
  if (after) after.after(row);
  else editor.querySelector("ol")?.append(row);
  if (isBlock(row)) row.after(newRow(editor, "step", depth + 1));
  changed(row.parentElement);
  focus(row);
  return row;
}

/**
 * @param {HTMLElement} row
 * @param {number} by
 */
function shift(row, by) {
  for (const each of blockOf(row)) each.dataset.depth = String(depthOf(each) + by);
}

/** @type {Record<string, (row: HTMLElement) => unknown>} */
const moves = {
  up(row) {
    let above = row.previousElementSibling;
    while (above && (depthOf(above) > depthOf(row) || (kindOf(above) === "else" && depthOf(above) === depthOf(row)))) above = above.previousElementSibling;
    if (!above) return;
    // Above "Otherwise" is the end of what the condition does.
    if (kindOf(above) !== "else") shift(row, depthOf(above) - depthOf(row));
    above.before(...blockOf(row));
  },
  down(row) {
    const below = blockOf(row).at(-1)?.nextElementSibling;
    if (kindOf(below) === "else") below?.after(...blockOf(row));
    else if (below instanceof HTMLElement && depthOf(below) === depthOf(row)) blockOf(below).at(-1)?.after(...blockOf(row));
    else if (depthOf(row) > 0) shift(row, -1);
  },
  in: (row) => depthOf(row) < depthOf(row.previousElementSibling) + (isBlock(row.previousElementSibling) ? 1 : 0) && shift(row, 1),
  out(row) {
    if (depthOf(row) === 0) return;
    let parent = row.previousElementSibling;
    while (parent && (depthOf(parent) >= depthOf(row) || kindOf(parent) === "else")) parent = parent.previousElementSibling;
    const block = blockOf(row);
    const last = parent instanceof HTMLElement ? blockOf(parent).at(-1) : undefined;
    shift(row, -1);
    if (last && !block.includes(last)) last.after(...block);
  },
  remove(row) {
    const [block, list, above] = [blockOf(row), row.parentElement, row.previousElementSibling];
    const neighbour = beside(row, "previousElementSibling") ?? block.at(-1)?.nextElementSibling;
    if (neighbour) focus(neighbour);
    else one("[data-add]", HTMLElement, row.closest(".editor") ?? row)?.focus();
    for (const each of block) each.remove();
    if (block.length === 1 && kindOf(row) === "step" && !one(".words textarea", HTMLTextAreaElement, row)?.value) return;
    toast(block.length > 1 ? "Removed, with the steps in it." : "Removed.", false, () => {
      if (above?.isConnected) above.after(...block);
      else list?.prepend(...block);
      changed(list);
      focus(row);
    });
  },
  else(row) {
    const [block, editor] = [blockOf(row), row.closest(".editor")];
    if (editor && !block.some((each) => kindOf(each) === "else" && depthOf(each) === depthOf(row))) focus(add(editor, "else", block.at(-1) ?? row, depthOf(row)).nextElementSibling);
  },
};

/**
 * @param {Element} from
 * @param {string} how
 */
function move(from, how) {
  const row = from.closest("li.step");
  if (!(row instanceof HTMLElement) || (kindOf(row) === "else" && how !== "remove")) return;
  const list = row.parentElement;
  row.querySelector("details")?.removeAttribute("open");
  moves[how](row);
  if (how !== "remove" && how !== "else") focus(row);
  changed(list);
}

on("click", ".editor [data-move]", HTMLElement, (button) => move(button, button.dataset.move ?? ""));
on("click", ".editor [data-add]", HTMLElement, (button) => add(button.closest(".editor") ?? button, button.dataset.add ?? "", null, 0));
on("input", "form[data-check]", HTMLElement, explain);

on("keydown", ".editor .words :is(textarea, select, input)", HTMLElement, (control, event) => {
  const [row, editor, plain] = [control.closest("li.step"), control.closest(".editor"), !event.altKey && !event.ctrlKey && !event.metaKey && !event.shiftKey];
  const text = control instanceof HTMLTextAreaElement && control.name.endsWith(".text") ? control : undefined;
  if (!row || !editor || event.isComposing) return;
  if (event.altKey && (event.key === "ArrowUp" || event.key === "ArrowDown")) move(row, event.key === "ArrowUp" ? "up" : "down");
  else if (event.ctrlKey && (event.key === "]" || event.key === "[")) move(row, event.key === "]" ? "in" : "out");
  else if (!text || !plain) return;
  else if (event.key === "Enter" && text.value === "" && depthOf(row) > 0 && !isBlock(row)) move(row, "out");
  else if (event.key === "Enter" && text.value !== "" && text.selectionEnd === 0) {
    row.before(newRow(editor, "step", depthOf(row)));
    changed(row.parentElement);
    focus(row.previousElementSibling);
  } else if (event.key === "Enter" && isBlock(row) && depthOf(row.nextElementSibling) > depthOf(row)) focus(row.nextElementSibling);
  else if (event.key === "Enter") add(editor, "step", row, depthOf(row) + (isBlock(row) ? 1 : 0));
  else if (event.key === "Backspace" && text.value === "" && !event.repeat && !isBlock(row) && row.previousElementSibling) move(row, "remove");
  else if (event.key === "ArrowUp" && !text.value.slice(0, text.selectionStart).includes("\n")) focus(beside(row, "previousElementSibling"));
  else if (event.key === "ArrowDown" && !text.value.slice(text.selectionEnd).includes("\n")) focus(beside(row, "nextElementSibling"));
  else return;
  event.preventDefault();
});

/** The heads of blocks, as a Markdown flow has them. */
const heads = { if: /^if (?<text>.+):$/i, else: /^(otherwise|else):$/i, repeat: /^repeat (?:until (?<text>.+), at most )?(?<times>\d+) times:$/i };

// Lines that are pasted in place of a whole step become a row each, without their numbers or bullets.
on("paste", ".editor [data-kind=step] .words textarea", HTMLTextAreaElement, (field, event) => {
  const lines = (event.clipboardData?.getData("text/plain") ?? "").split(/[\r\n]+/).filter((line) => line.trim());
  const [row, editor] = [field.closest("li.step"), field.closest(".editor")];
  if (lines.length < 2 || field.selectionEnd - field.selectionStart < field.value.length || !row || !editor) return;
  event.preventDefault();
  /** @type {number[]} the indents of the blocks that are open */
  const open = [];
  const rows = lines.map((line) => {
    const [indent, words] = [line.search(/\S/), line.trim().replace(/^(\d+[.)]|[-*•])\s+/, "")];
    const [kind, head] = Object.entries(heads).find(([, pattern]) => pattern.test(words)) ?? ["step", /(?<text>.*)/s];
    while (indent <= (open.at(-1) ?? -1)) open.pop();
    const made = newRow(editor, kind, depthOf(row) + open.length);
    for (const [name, value] of Object.entries(head.exec(words)?.groups ?? {})) Object.assign(made.querySelector(`[name$='.${name}']`) ?? {}, { value: value ?? "" });
    if (kind !== "step") open.push(indent);
    return made;
  });
  row.replaceWith(...rows);
  focus(rows.at(-1));
  changed(rows[0].parentElement);
});

on("change", ".editor [name$='.group']", HTMLSelectElement, (select) => {
  const values = one("[name$='.with']", HTMLTextAreaElement, select.closest("li") ?? select);
  const given = (values?.value ?? "").split("\n");
  const names = select.selectedOptions[0]?.dataset.parameters?.split(" ").filter(Boolean) ?? [];
  if (values) Object.assign(values, { hidden: names.length === 0, value: names.map((name) => given.find((line) => line.startsWith(`${name} =`)) ?? `${name} = `).join("\n") });
});

/** @type {HTMLElement | undefined} */
let dragged;
on("dragstart", ".editor li.step", HTMLElement, (row, event) => {
  dragged = event.target instanceof Element && event.target.matches(".handle") && kindOf(row) !== "else" ? row : undefined;
  if (dragged) event.dataTransfer?.setDragImage(row, 0, 0);
});
on("dragover", ".editor li.step", HTMLElement, (row, event) => {
  if (dragged?.parentElement !== row.parentElement || blockOf(dragged).includes(row)) return;
  event.preventDefault();
  for (const each of rowsOf(document)) each.classList.toggle("target", each === row);
});
on("drop", ".editor li.step", HTMLElement, (row, event) => {
  if (!dragged) return;
  event.preventDefault();
  const [block, downwards] = [blockOf(dragged), Boolean(dragged.compareDocumentPosition(row) & Node.DOCUMENT_POSITION_FOLLOWING)];
  const depth = depthOf(row) + ((downwards && isBlock(row)) || kindOf(row) === "else" ? 1 : 0);
  shift(dragged, depth - depthOf(dragged));
  if (downwards) row.after(...block);
  else row.before(...block);
  changed(row.parentElement);
});
on("dragend", ".editor", HTMLElement, (editor) => {
  dragged = undefined;
  for (const row of rowsOf(editor)) row.classList.remove("target");
});

all(".editor ol", Element).forEach(tidy);
if (one("form[data-check]", HTMLFormElement)) explain();
