// The tree as a table. Only the rows in view exist, so it scrolls alike at any length.

/** @import { Tree, TreeRow } from "./tree.js" */
/** @import { Go, View } from "./view.js" */
import { compares, isPlaceholder, shortLabel } from "./data.js";
import { button, element, fill, span } from "./dom.js";
import { deltaOf, movedIn, presenceOf } from "./entries.js";
import { trend, withCommas, withSign } from "./format.js";
import { labelsOf, pathOf } from "./tree.js";
import { tokenOf } from "./view.js";

const kRowHeight = 30;
const kRowsInView = 18;
const kSpareRows = 8;

/**
 * @param {string} column
 * @param {...(import("./dom.js").Child | import("./dom.js").Child[])} children
 */
function gridCell(column, ...children) {
  return element("div", { role: "gridcell", class: column }, ...children);
}

/**
 * @param {{old: number, new: number}} sizes
 * @param {boolean} compared
 */
function figureCells(sizes, compared) {
  const delta = deltaOf(sizes);
  const size = gridCell("new", withCommas(sizes.new));
  return compared
    ? [
        gridCell("old", withCommas(sizes.old)),
        size,
        gridCell(`delta ${trend(delta)}`, withSign(delta)),
      ]
    : [size];
}

export class TreeTable {
  /** @type {TreeRow[]} */
  rows = [];
  /** @type {Tree | undefined} */
  tree;
  /** @type {string[]} */
  toggled = [];
  active = 0;
  largest = 1;

  /** @param {Go} go */
  constructor(go) {
    this.go = go;
    this.head = element("div", { role: "row", class: "row head" });
    this.body = element("div", { role: "rowgroup", class: "rows" });
    this.foot = element("div", { role: "row", class: "row foot" });
    this.element = element(
      "div",
      {
        class: "table",
        role: "treegrid",
        "aria-label": "Sizes",
        tabindex: 0,
        "--row": `${kRowHeight}px`,
        "--rows-in-view": kRowsInView,
      },
      this.head,
      this.body,
      this.foot,
    );
    this.element.addEventListener("scroll", () => this.drawRows());
    this.element.addEventListener("keydown", (event) => this.onKey(event));
  }

  /**
   * @param {Tree} tree
   * @param {View} view
   */
  show(tree, view) {
    const compared = compares(tree.data);
    if (tree !== this.tree) {
      this.active = this.element.scrollTop = 0;
      this.largest = tree
        .childrenOf(tree.root)
        .reduce((most, node) => Math.max(most, Math.abs(deltaOf(node))), 1);
      this.drawHead(tree, view.sort);
      const name = tree.root.entries.length === 0 ? "Nothing matches" : "Total";
      fill(this.foot, gridCell("name", name), figureCells(tree.root, compared), gridCell("change"));
    }
    this.tree = tree;
    this.toggled = view.toggled;
    this.rows = tree.rows(view.toggled);
    this.active = Math.max(0, Math.min(this.active, this.rows.length - 1));
    this.element.classList.toggle("single", !compared);
    this.element.setAttribute("aria-rowcount", String(this.rows.length + 2));
    this.body.style.height = `${this.rows.length * kRowHeight}px`;
    this.drawRows();
  }

  /**
   * @param {Tree} tree
   * @param {string} sort
   */
  drawHead(tree, sort) {
    const figures = compares(tree.data)
      ? { old: "old", new: "new", delta: "delta", change: "size of change" }
      : { new: "bytes", change: "share" };
    const heads = Object.entries({ name: tree.levels.join(" › "), ...figures }).map(
      ([column, text]) => {
        const ascending = sort.startsWith("-") !== (column === "name");
        const order = sort.replace("-", "") === column && (ascending ? "ascending" : "descending");
        const resort = () => this.go({ sort: sort === column ? `-${column}` : column });
        return element(
          "div",
          { role: "columnheader", class: column, "aria-sort": order },
          button({ "data-key": `sort ${column}` }, resort, text),
        );
      },
    );
    fill(this.head, heads);
  }

  drawRows() {
    const { tree } = this;
    if (!tree) return;
    const first = Math.max(0, Math.floor(this.element.scrollTop / kRowHeight) - kSpareRows);
    const rows = this.rows.slice(first, first + kRowsInView + 2 * kSpareRows);
    fill(
      this.body,
      rows.map((row, i) => this.drawRow(tree, row, first + i)),
    );
    this.element.setAttribute("aria-activedescendant", `row${this.active}`);
  }

  /**
   * @param {Tree} tree
   * @param {TreeRow} row
   * @param {number} index
   */
  drawRow(tree, { node, open }, index) {
    const compared = compares(tree.data);
    const delta = deltaOf(node);
    const { measure, only, search } = tree.view;
    const moved = search ? 0 : movedIn(tree.data, measure, { ...only, ...labelsOf(node) });
    // Where only some of an operator's bytes are chosen, their coming does not mean that it came.
    const whole = !only.finding && (!search || node.dimension === "symbol");
    const presence = whole && presenceOf(tree.data, node, moved);
    const label = element(
      "span",
      {
        class: `label ${isPlaceholder(node.label) ? "placeholder" : node.dimension}`,
        title: node.label,
      },
      shortLabel(tree.data, node),
    );
    const bar = element("i", {
      class: compared ? trend(delta) : "part",
      "--size": Math.min(1, Math.abs(delta) / this.largest),
    });
    const row = element(
      "div",
      {
        id: `row${index}`,
        role: "row",
        class: index === this.active ? "row active" : "row",
        "aria-rowindex": index + 2,
        "aria-level": node.depth + 1,
        "aria-expanded": open === undefined ? undefined : String(open),
        "--index": index,
        "--depth": node.depth,
      },
      gridCell(
        "name",
        span("twisty"),
        label,
        presence && span(`tag ${presence}`, presence),
        moved !== 0 &&
          element(
            "span",
            { class: "tag", title: "The same bytes under another label" },
            `${withSign(moved)} moved`,
          ),
      ),
      figureCells(node, compared),
      gridCell("change", delta !== 0 && bar),
    );
    row.addEventListener("click", () => this.activate(index));
    return row;
  }

  /**
   * Opens or closes a row, or shows its symbol's panel.
   * @param {number} index
   */
  activate(index) {
    this.moveTo(index);
    const { node, open } = this.rows[index];
    if (open === undefined) {
      /** @type {typeof node | null} */
      let symbol = node;
      while (symbol && symbol.dimension !== "symbol") symbol = symbol.parent;
      if (symbol) this.go({ symbol: tokenOf(symbol.label) });
      else this.go({ only: { ...this.tree?.view.only, ...labelsOf(node) } });
      return;
    }
    const path = pathOf(node);
    const others = this.toggled.filter((other) => other !== path);
    this.go({ toggled: others.length < this.toggled.length ? others : [...others, path] });
  }

  /** @param {number} index */
  moveTo(index) {
    this.active = Math.max(0, Math.min(index, this.rows.length - 1));
    const top = this.active * kRowHeight;
    const room =
      this.element.clientHeight - this.head.offsetHeight - this.foot.offsetHeight - kRowHeight;
    this.element.scrollTop = Math.max(top - room, Math.min(this.element.scrollTop, top));
    this.drawRows();
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const { active, rows } = this;
    if (event.target !== this.element || event.altKey || rows.length === 0) return;
    const { node, open } = rows[active];
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowDown: () => this.moveTo(active + 1),
      ArrowUp: () => this.moveTo(active - 1),
      PageDown: () => this.moveTo(active + kRowsInView),
      PageUp: () => this.moveTo(active - kRowsInView),
      Home: () => this.moveTo(0),
      End: () => this.moveTo(rows.length),
      ArrowRight: () => (open === false ? this.activate(active) : open && this.moveTo(active + 1)),
      ArrowLeft: () =>
        open
          ? this.activate(active)
          : node.depth > 0 && this.moveTo(rows.findIndex((row) => row.node === node.parent)),
      Enter: () => this.activate(active),
      " ": () => this.activate(active),
    };
    if (!Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key]();
  }
}
