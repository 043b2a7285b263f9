// All that the page knows of one symbol.

/** @import { PageData } from "./data.js" */
/** @import { Child } from "./dom.js" */
/** @import { Go, View } from "./view.js" */
import { compares, isPlaceholder, shortLabel } from "./data.js";
import { drawDisassembly } from "./disassembly.js";
import { button, div, element, fill, span } from "./dom.js";
import { deltaOf, groupEntries, selectEntries, sumEntries } from "./entries.js";
import { counted, trend, withCommas, withSign } from "./format.js";
import { findToken, tokenOf } from "./view.js";

/** @typedef {Map<number, number>} Linked For each symbol, the builds in which the link holds. */

const kFirstLinks = 5;
const kMostLinks = 500;
const kMostLabelRows = 100;

/**
 * @param {PageData} data
 * @param {string} relation
 * @param {"symbol" | "other"} end
 * @param {(symbol: number) => boolean} isAtEnd
 * @returns {Linked} The symbols at the other end.
 */
function linked({ links }, relation, end, isAtEnd) {
  const wanted = links.relations.indexOf(relation);
  const [near, far] = end === "symbol" ? [links.symbol, links.other] : [links.other, links.symbol];
  const found = new Map();
  for (let i = 0; i < near.length; i++) {
    if (links.relation[i] === wanted && isAtEnd(near[i]))
      found.set(far[i], found.get(far[i]) | links.builds[i]);
  }
  return found;
}

/**
 * Its first copy, and the other copies of that or of itself.
 * @param {PageData} data
 * @param {string} relation
 * @param {number} symbol
 */
function copiesOf(data, relation, symbol) {
  const originals = linked(data, relation, "symbol", (other) => other === symbol);
  const copies = linked(
    data,
    relation,
    "other",
    (other) => other === symbol || originals.has(other),
  );
  copies.delete(symbol);
  return new Map([...originals, ...copies]);
}

/**
 * @param {string} title
 * @param {...(Child | Child[])} children
 */
function panelPart(title, ...children) {
  return element("section", { "aria-label": title }, element("h3", {}, title), ...children);
}

/**
 * @param {PageData} data
 * @param {string} title
 * @param {Linked} symbols
 * @param {Go | null} go Null where the names have no panels.
 */
function drawLinked(data, title, symbols, go) {
  if (symbols.size === 0) return null;
  const items = [...symbols].slice(0, kMostLinks).map(([id, builds]) => {
    const label = data.columns.symbol.labels[id];
    const name = shortLabel(data, { dimension: "symbol", id, label });
    const link = go
      ? button({ class: "link", title: label }, () => go({ symbol: tokenOf(label) }), name)
      : span("", label);
    return element(
      "li",
      {},
      link,
      compares(data) && builds !== 3 && span("tag", builds === 1 ? "old" : "new"),
    );
  });
  const rest = symbols.size - kFirstLinks;
  const more =
    symbols.size > kMostLinks
      ? `${kMostLinks - kFirstLinks} of ${withCommas(rest)} more`
      : `${rest} more`;
  const list = (/** @type {Child[]} */ some) => element("ul", { class: "symbols" }, some);
  return panelPart(
    title,
    list(items.slice(0, kFirstLinks)),
    rest > 0 &&
      element("details", {}, element("summary", {}, more), list(items.slice(kFirstLinks))),
  );
}

/**
 * @param {PageData} data
 * @param {string} measure
 * @param {number[]} entries
 */
function drawPlaces(data, measure, entries) {
  const terms = ["object", "source", "section", "region", "group"].flatMap((dimension) => {
    const groups = groupEntries(data, measure, entries, dimension).filter(
      (group) => group.label !== "[none]",
    );
    const places = groups.slice(0, kFirstLinks).map((group) => {
      const only =
        compares(data) && groups.length > 1 && (group.old === 0 ? "new" : group.new === 0 && "old");
      return span("place", group.label, only && span("tag", only));
    });
    const rest =
      groups.length > kFirstLinks && `and ${withCommas(groups.length - kFirstLinks)} more`;
    return groups.length > 0 ? [element("dt", {}, dimension), element("dd", {}, places, rest)] : [];
  });
  return element("dl", {}, terms);
}

/**
 * Its bytes by their labels, with the evidence for each.
 * @param {PageData} data
 * @param {string} measure
 * @param {number[]} entries
 */
function drawLabels(data, measure, entries) {
  const compared = compares(data);
  const dimensions = ["operator", "dtype", "role", "content"].filter((name) =>
    groupEntries(data, measure, entries, name).some((group) => group.label !== "[none]"),
  );
  let rows = [{ labels: /** @type {string[]} */ ([]), entries, old: 0, new: 0 }];
  for (const dimension of dimensions) {
    rows = rows.flatMap((row) =>
      groupEntries(data, measure, row.entries, dimension).map((group) => ({
        ...group,
        labels: [...row.labels, group.label],
      })),
    );
  }
  rows.sort((a, b) => Math.abs(deltaOf(b)) - Math.abs(deltaOf(a)) || b.new - a.new);

  /** @type {(dimension: string, label: string, some: number[]) => Child} */
  const labelCell = (dimension, label, some) => {
    const column = `${dimension} evidence`;
    const evidence =
      column in data.columns
        ? groupEntries(data, measure, some, column).map((group) => group.label)
        : [];
    const known = evidence.filter((name) => name !== "none");
    return element(
      "td",
      { class: isPlaceholder(label) && "placeholder" },
      label,
      known.length > 0 && span("by", `by ${known.join(", ")}`),
    );
  };
  const figure = (/** @type {string} */ text, kind = "") =>
    element("td", { class: `figure ${kind}` }, text);
  const body = rows.slice(0, kMostLabelRows).map((row) =>
    element(
      "tr",
      {},
      row.labels.map((label, i) => labelCell(dimensions[i], label, row.entries)),
      compared && figure(withCommas(row.old)),
      figure(withCommas(row.new)),
      compared && figure(withSign(deltaOf(row)), trend(deltaOf(row))),
    ),
  );
  const figures = compared ? ["old", "new", "delta"] : ["bytes"];
  const head = element(
    "tr",
    {},
    dimensions.map((name) => element("th", {}, name)),
    figures.map((name) => element("th", { class: "figure" }, name)),
  );
  const rest =
    rows.length > kMostLabelRows &&
    element(
      "p",
      { class: "folded" },
      `And ${counted(rows.length - kMostLabelRows, "smaller row")}.`,
    );
  return (
    rows.length > 0 &&
    entries.length > 0 &&
    panelPart(
      "Labels and their evidence",
      div("labels", element("table", {}, element("thead", {}, head), element("tbody", {}, body))),
      rest,
    )
  );
}

/**
 * @param {PageData} data
 * @param {View} view
 * @param {number} symbol
 * @param {Go} go
 */
function drawSymbol(data, view, symbol, go) {
  const { measure } = view;
  const label = data.columns.symbol.labels[symbol];
  const name = shortLabel(data, { dimension: "symbol", id: symbol, label });
  const entries = selectEntries(data, { ...view, only: { symbol: view.symbol }, search: "" });
  const sizes = sumEntries(data, entries);
  const delta = deltaOf(sizes);
  const figures = compares(data)
    ? [
        span(`pill ${trend(delta)}`, withSign(delta)),
        `${withCommas(sizes.old)} → ${withCommas(sizes.new)} bytes`,
      ]
    : counted(sizes.new, "byte");
  const related = (/** @type {string} */ relation) =>
    linked(data, relation, "symbol", (other) => other === symbol);
  const listings = drawDisassembly(data, symbol);
  return [
    div(
      "panel-head",
      element("h2", { id: "panel-title" }, name),
      button({ class: "close", "aria-label": "Close" }, () => go({ symbol: "" }), "×"),
    ),
    element("p", { class: "sizes" }, figures, ` of ${measure}`),
    name !== label && element("p", { class: "full-name", tabindex: 0 }, label),
    drawPlaces(data, measure, entries),
    drawLinked(data, "Its name in the other build", related("counterpart"), go),
    drawLinked(data, "Other names of these bytes", related("alias"), null),
    drawLabels(data, measure, entries),
    drawLinked(data, "Duplicates", copiesOf(data, "original", symbol), go),
    drawLinked(
      data,
      "Has error blocks in common with",
      copiesOf(data, "error-original", symbol),
      go,
    ),
    drawLinked(data, "Referred to by", related("referrer"), go),
    listings.length > 0 && panelPart("Disassembly", listings),
  ];
}

export class Panel {
  shown = "";

  /**
   * @param {PageData} data
   * @param {Go} go
   */
  constructor(data, go) {
    this.data = data;
    this.go = go;
    this.element = element("dialog", { class: "panel", "aria-labelledby": "panel-title" });
    this.element.addEventListener("close", () => {
      if (this.shown && !this.element.open) go({ symbol: "" });
    });
    // Only the backdrop is the dialog itself.
    this.element.addEventListener("click", (event) => {
      if (event.target === this.element) this.element.close();
    });
  }

  /** @param {View} view */
  show(view) {
    const symbol = view.symbol ? findToken(this.data.columns.symbol.labels, view.symbol) : -1;
    const key = symbol < 0 ? "" : `${symbol} ${view.measure}`;
    if (key === this.shown) return;
    this.shown = key;
    if (!key) return this.element.close();
    const sheet = element(
      "div",
      { class: "sheet", tabindex: -1 },
      drawSymbol(this.data, view, symbol, this.go),
    );
    fill(this.element, sheet);
    if (!this.element.open) this.element.showModal();
    sheet.focus();
  }
}
