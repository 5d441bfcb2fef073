/* global document, setTimeout */
const $ = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const say = (text) => ($("#toast").textContent = text);

// on calls handle for events inside whatever matches selector, now or later.
function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });
}

function expand(control, open) {
  control.ariaExpanded = open;
  $("#" + control.getAttribute("aria-controls")).hidden = !open;
}

// Buttons, menus and tabs
on("click", "[data-says]", (control) => say(control.dataset.says));
on("click", "[data-opens]", (button) => $("#" + button.dataset.opens).showModal());
on("click", "[data-closes]", (button) => $("#" + button.dataset.closes).remove());
on("click", "[aria-expanded]", (control) => expand(control, true));
$(".menu").onmouseenter = () => expand($(".menu button"), true);
$(".menu").onmouseleave = () => expand($(".menu button"), false);
on("click", "[role=tab]", (chosen) => {
  for (const tab of all("[role=tab]")) {
    tab.ariaSelected = tab === chosen;
    $("#" + tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
});

// Header
$("#login").hidden = document.cookie.includes("user=ann");
$("#logout").hidden = !$("#login").hidden;
on("submit", "#search", (form, event) => {
  event.preventDefault();
  say(`Results for ${form.elements.q.value}`);
});

// Orders
on("input", "#filter", (field) => {
  for (const row of all("tbody tr")) row.hidden = !row.textContent.includes(field.value);
});
on("click", "#sort", (button) => {
  const header = button.parentElement;
  header.ariaSort = header.ariaSort === "ascending" ? "descending" : "ascending";
  $("tbody").append(...all("tbody tr").reverse());
});
on("click", ".remove", (button) => button.closest("tr").remove());
on("contextmenu", "tbody tr", (row, event) => {
  event.preventDefault();
  $("#row-menu").hidden = false;
});
on("click", "body:has(#row-menu:not([hidden]))", () => ($("#row-menu").hidden = true));
on("click", "#import", () => {
  $("#progress").textContent = "Importing";
  setTimeout(() => ($("#progress").textContent = "Imported"), 500);
});

// Booking
on("click", "[role=option]", (option) => {
  $("#customer").value = option.textContent;
  expand($("#customer"), false);
});
on("keydown", "#booking input", (field, event) => {
  if (event.key === "Escape") field.blur();
});
on("submit", "#booking", (form, event) => {
  event.preventDefault();
  say("Saved");
});

// Products and subscription
on("click", ".add-to-cart", () => $("#cart-count").textContent++);
on("click", ".plan", (chosen, event) => {
  if (event.target.matches("button")) return;
  for (const plan of all(".plan")) plan.classList.toggle("chosen", plan === chosen);
  say(`${chosen.querySelector("h3").textContent} is chosen`);
});

// Tasks, board and documents
const countTasks = () => ($("#left").textContent = `${all("#tasks input:not(:checked)").length} items left`);
on("change", "#tasks", countTasks);
on("submit", "#new-task", (form, event) => {
  event.preventDefault();
  const task = $("#tasks li").cloneNode(true);
  task.querySelector("input").checked = false;
  task.querySelector("span").textContent = form.elements.task.value;
  $("#tasks").append(task);
  form.reset();
  countTasks();
});
on("dragstart", "[draggable]", (card, event) => event.dataTransfer.setData("text/plain", card.id));
on("dragover", ".column", (column, event) => event.preventDefault());
on("drop", ".column", (column, event) => column.append($("#" + event.dataTransfer.getData("text/plain"))));
on("dblclick", "#documents span", (name) => say(`Opened ${name.textContent}`));
