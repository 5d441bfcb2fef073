// @ts-check
// Behaviour for both designs. It finds elements by ARIA and data attributes,
// because ids and classes differ between them.
(() => {
  "use strict";

  const TOAST_MS = 5000;

  /**
   * @param {string} url
   * @param {RequestInit} [init]
   * @returns {Promise<unknown>}
   */
  async function fetchJSON(url, init) {
    const response = await fetch(url, init);
    if (!response.ok) throw new Error(`${url} answered ${response.status}`);
    return response.json();
  }

  function setUpMenu() {
    const button = document.querySelector("header button[aria-expanded]");
    const drawer = document.getElementById(button?.getAttribute("aria-controls") ?? "");
    if (!(button instanceof HTMLElement) || !drawer) return;

    /** @param {boolean} open */
    const setOpen = (open) => {
      drawer.toggleAttribute("data-open", open);
      button.setAttribute("aria-expanded", String(open));
    };
    button.addEventListener("click", () => setOpen(!drawer.hasAttribute("data-open")));
    document.addEventListener("keydown", (event) => {
      if (event.key !== "Escape" || !drawer.hasAttribute("data-open")) return;
      setOpen(false);
      button.focus();
    });
  }

  function setUpCart() {
    const toast = document.querySelector("[data-toast]");
    const badge = document.querySelector("[data-cart-count]");
    if (!toast || !badge) return;

    let timer = 0;
    /** @param {string} message */
    const announce = (message) => {
      toast.textContent = message;
      window.clearTimeout(timer);
      timer = window.setTimeout(() => toast.replaceChildren(), TOAST_MS);
    };
    document.querySelectorAll("[data-add]").forEach((button) => {
      button.addEventListener("click", async () => {
        const body = new URLSearchParams({ product: button.getAttribute("data-add") ?? "" });
        try {
          // keepalive lets the request finish if the visitor leaves at once.
          const added = /** @type {{count: number, message: string}} */ (
            await fetchJSON("/cart/add", { method: "POST", body, keepalive: true })
          );
          badge.textContent = String(added.count);
          announce(added.message);
        } catch {
          announce("That did not work. Please try again.");
        }
      });
    });
  }

  // Searches and sorts by the same rules as catalog.go.
  function setUpShelf() {
    const search = document.querySelector("input[name=q]");
    const sort = document.querySelector("select[name=sort]");
    const none = document.querySelector("[data-no-matches]");
    if (!(search instanceof HTMLInputElement) || !(sort instanceof HTMLSelectElement) || !none) return;

    const cards = Array.from(document.querySelectorAll("[data-rank]"), (element) => ({
      element,
      name: element.getAttribute("data-name") ?? "",
      notes: element.getAttribute("data-notes") ?? "",
      cents: Number(element.getAttribute("data-cents")),
      rank: Number(element.getAttribute("data-rank")),
    }));
    search.addEventListener("input", () => {
      const query = search.value.trim().toLowerCase();
      const matches = cards.filter((card) => `${card.name} ${card.notes}`.toLowerCase().includes(query));
      for (const card of cards) card.element.toggleAttribute("hidden", !matches.includes(card));
      none.toggleAttribute("hidden", matches.length > 0);
    });
    sort.addEventListener("change", () => {
      cards.sort((a, b) => {
        if (sort.value === "price-asc") return a.cents - b.cents;
        if (sort.value === "price-desc") return b.cents - a.cents;
        if (sort.value === "name") return a.name.localeCompare(b.name);
        return a.rank - b.rank;
      });
      for (const { element } of cards) element.parentElement?.append(element);
    });
  }

  // A failure is shown and also left uncaught, for a test to notice.
  async function loadOrders() {
    const body = document.querySelector("[data-orders]");
    if (!(body instanceof HTMLTableSectionElement)) return;

    /** @param {string} message */
    const say = (message) => {
      body.replaceChildren();
      Object.assign(body.insertRow().insertCell(), { colSpan: 4, textContent: message });
    };
    try {
      const orders = /** @type {{number: string, coffee: string, status: string, amount: string}[]} */ (
        await fetchJSON("/api/orders")
      );
      body.replaceChildren();
      for (const { number, coffee, status, amount } of orders) {
        const row = body.insertRow();
        for (const text of [number, coffee, status, amount]) row.insertCell().textContent = text;
      }
      if (orders.length === 0) say("No orders yet");
    } catch (error) {
      say("Orders could not be loaded");
      throw error;
    } finally {
      body.removeAttribute("aria-busy");
    }
  }

  setUpMenu();
  setUpCart();
  setUpShelf();
  void loadOrders();
})();
