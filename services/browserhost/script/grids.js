// Data grids keep their rows in any order, and cut each in pieces where columns
// are pinned. They are reported as they are drawn: in order, and whole.

/** The pieces of each row, by grid and row index; found once for a scan. @type {Map<Element, Map<string, Element[]>>} */
const piecesByGrid = new Map();

const rowIndex = (/** @type {Node} */ node) => (node instanceof Element ? node.getAttribute("aria-rowindex") : null);

/**
 * The elements that together are the row that element is part of; for any other, itself.
 * @param {Element} element @param {string} role
 */
function piecesOf(element, role) {
  const grid = role === "row" && rowIndex(element) ? around(element, "[role=grid], [role=treegrid]") : null;
  if (!grid) return [element];
  let rows = piecesByGrid.get(grid);
  if (!rows) {
    piecesByGrid.set(grid, (rows = new Map()));
    for (const row of grid.querySelectorAll("[role=row][aria-rowindex]")) {
      const index = rowIndex(row) ?? "";
      if (around(row, "[role=grid], [role=treegrid]") === grid && row.checkVisibility()) rows.set(index, [...(rows.get(index) ?? []), row]);
    }
  }
  return rows.get(rowIndex(element) ?? "") ?? [element];
}

/**
 * An element's children, with numbered rows and reversed boxes in the order in which they are drawn.
 * @param {Element} element @param {Look} seen
 */
function drawnChildrenOf(element, { display, style }) {
  if (display.endsWith("flex") && style.flexDirection.endsWith("-reverse")) return [...childrenOf(element)].reverse();
  if (!element.firstElementChild || !rowIndex(element.firstElementChild)) return childrenOf(element);
  const rows = [...element.children];
  return rows.every(rowIndex) ? rows.sort((a, b) => Number(rowIndex(a)) - Number(rowIndex(b))) : childrenOf(element);
}
