// The treemap and the table, with their controls.

/** @import { PageData } from "./data.js" */
/** @import { Go, View } from "./view.js" */
import { drawChoice, drawNarrowing } from "./controls.js";
import { compares, knownMeasures } from "./data.js";
import { card, div, element, fill } from "./dom.js";
import { counted } from "./format.js";
import { Grouping } from "./grouping.js";
import { scrollWindowTo } from "./place.js";
import { TreeTable } from "./table.js";
import { keyOfTree, Tree } from "./tree.js";
import { drawTreemap } from "./treemap.js";

const kTypingPause = 150;
const kRoomAbove = 12;

/** @param {PageData} data */
function foldingNote({ folded }) {
  const text =
    `To keep this page small, ${counted(folded.count, "symbol")} that are small and changed least ` +
    `are summed as ${folded.label}, and a search does not find their names. They count in every sum.`;
  return folded.count > 0 && element("p", { class: "folded" }, text);
}

export class Explorer {
  /** @type {Tree | undefined} */
  tree;
  area = "";

  /**
   * @param {PageData} data
   * @param {Go} go
   */
  constructor(data, go) {
    this.data = data;
    this.go = go;
    this.search = element("input", {
      type: "search",
      placeholder: "Search symbols, objects, operators…",
      "aria-label": "Search",
      spellcheck: "false",
    });
    this.choices = div("choices");
    this.grouping = new Grouping(data, go);
    this.narrowing = div("narrowing");
    this.treemap = div("treemap");
    this.table = new TreeTable(go);
    const toolbar = div("toolbar", this.search, this.grouping.element);
    this.element = card(
      "explorer",
      "Where the bytes are",
      this.choices,
      toolbar,
      this.narrowing,
      this.treemap,
      this.table.element,
      foldingNote(data),
    );
    this.listenToSearch();
    let width = 0;
    new ResizeObserver(() => {
      if (width !== 0 && width !== this.element.clientWidth) this.drawTiles();
      width = this.element.clientWidth;
    }).observe(this.element);
  }

  listenToSearch() {
    let timer = 0;
    this.search.addEventListener("input", () => {
      clearTimeout(timer);
      // One search is one step back, however many keys it took.
      const apply = () =>
        this.go(
          { search: this.search.value },
          { replace: Boolean(this.search.value && this.tree?.view.search) },
        );
      timer = window.setTimeout(apply, kTypingPause);
    });
    document.addEventListener("keydown", (event) => {
      if (event.key !== "/" || event.target === this.search || event.ctrlKey || event.metaKey)
        return;
      event.preventDefault();
      this.search.focus();
    });
  }

  /** @param {View} view */
  show(view) {
    const sameTree = this.tree?.key === keyOfTree(view) ? this.tree : undefined;
    const sameTiles = sameTree && this.area === view.area;
    this.tree = sameTree ?? new Tree(this.data, view);
    this.area = view.area;
    if (!sameTree) {
      this.search.value = view.search;
      this.grouping.show(view.by);
      fill(this.narrowing, drawNarrowing(this.tree, this.go));
    }
    if (!sameTiles) this.drawTiles();
    this.table.show(this.tree, view);
  }

  drawTiles() {
    const { data, go, tree } = this;
    if (!tree) return;
    const area = drawTreemap(this.treemap, tree, this.area, go);
    fill(
      this.choices,
      compares(data) &&
        area === this.area &&
        drawChoice("Tiles", ["change", "size"], area, (option) => go({ area: option })),
      drawChoice("Measure", knownMeasures(data), tree.view.measure, (measure) => go({ measure })),
    );
  }

  /** What gets the focus of a chip or a panel that has gone. */
  heir() {
    return this.narrowing.querySelector("button") ?? this.table.element;
  }

  reveal() {
    scrollWindowTo(window.scrollY + this.element.getBoundingClientRect().top - kRoomAbove);
    this.table.element.focus({ preventScroll: true });
  }
}
