// What the reader has chosen to see. It lives in the URL's fragment and nowhere else, so that a
// link can be shared and Back works.

/** @import { PageData } from "./data.js" */
import { knownMeasures } from "./data.js";

/**
 * @typedef {object} View
 * @property {string} measure
 * @property {string[]} by
 * @property {Record<string, string>} only For a dimension or "finding", the token of one label.
 * @property {string} search
 * @property {string} sort One of kSorts, with "-" before it where it is reversed.
 * @property {string} area What sizes the tiles: "change" or "size".
 * @property {string[]} toggled The rows that the reader has opened or closed; see toggleOf.
 * @property {string} symbol The token of the symbol whose panel is open.
 * @property {string} namesake Which of the symbols of that name; empty for any.
 * @property {string} from The path of the row that led to the panel.
 */

/** @typedef {(change: Partial<View>, options?: {replace?: boolean, reveal?: boolean}) => void} Go */

const kSorts = ["name", "old", "new", "delta", "change"];
const kLongestToken = 120;
// Few of the bytes in RAM have an operator, and a stack has not even an object.
const kLevelsOfRam = ["section", "symbol"];

/**
 * A label as the URL holds it. A long one is cut, and told from its kin by a hash.
 * @param {string} label
 */
export function tokenOf(label) {
  if (label.length <= kLongestToken) return label;
  let hash = 0x811c9dc5;
  for (let i = 0; i < label.length; i++) hash = Math.imul(hash ^ label.charCodeAt(i), 0x01000193);
  return `${label.slice(0, kLongestToken).replace(/[\ud800-\udbff]$/, "?")}~${(hash >>> 0).toString(36)}`;
}

/**
 * Most labels are told apart by their start, which spares hashing them.
 * @param {string} token
 * @param {string} label
 */
export function isTokenOf(token, label) {
  return label.startsWith(token.slice(0, kLongestToken - 1)) && tokenOf(label) === token;
}

/**
 * The last place of the token's label, or -1.
 * @param {string[]} labels
 * @param {string} token
 */
export function findToken(labels, token) {
  return labels.findLastIndex((label) => isTokenOf(token, label));
}

/**
 * The change that opens a symbol's panel, or for no label closes it.
 * @param {string} label
 * @param {{namesake?: number, from?: string}} which
 * @returns {Partial<View>}
 */
export function panelOf(label, { namesake, from = "" } = {}) {
  return { symbol: tokenOf(label), namesake: String(namesake ?? ""), from };
}

/**
 * A row as `toggled` holds it. A search opens rows of its own, and leaves the others as they were.
 * @param {View} view
 * @param {string} path
 */
export function toggleOf({ search }, path) {
  return search ? `s${path}` : path;
}

/**
 * @param {PageData} data
 * @param {string} measure
 * @returns {View}
 */
function firstView({ report, hasDefaultDimensions, isPackage }, measure) {
  const below = isPackage && report.by.join() === "path" ? ["namespace", "symbol"] : ["symbol"];
  return {
    measure,
    by:
      measure === "ram" && hasDefaultDimensions
        ? kLevelsOfRam
        : [...new Set([...report.by, ...below])],
    only: {},
    search: "",
    sort: report.old ? "change" : "new",
    area: report.old ? "change" : "size",
    toggled: [],
    symbol: "",
    namesake: "",
    from: "",
  };
}

/**
 * @param {PageData} data
 * @param {View} view
 * @param {Partial<View>} change
 * @returns {View}
 */
export function changedView(data, view, change) {
  const next = { ...view };
  // Levels that the reader did not choose follow the measure.
  if (change.measure && view.by.join() === firstView(data, view.measure).by.join())
    next.by = firstView(data, change.measure).by;
  if (change.search !== undefined) next.toggled = view.toggled.filter((row) => row[0] !== "s");
  return { ...next, ...change };
}

/**
 * Whatever in the fragment makes no sense for this report is left out.
 * @param {PageData} data
 * @param {string} fragment
 * @returns {View}
 */
export function parseView(data, fragment) {
  const given = new URLSearchParams(fragment.replace(/^#/, ""));
  const get = (/** @type {string} */ name) => given.get(name) ?? "";
  const measures = [get("measure"), data.firstMeasure];
  const measure = measures.find((name) => knownMeasures(data).includes(name));
  const view = firstView(data, measure ?? data.report.measure);
  const by = get("by")
    .split(",")
    .filter((name) => data.dimensions.includes(name));
  if (by.length > 0) view.by = [...new Set(by)];
  if (kSorts.includes(get("sort").replace(/^-/, ""))) view.sort = get("sort");
  if (get("area") === "size") view.area = "size";
  if (/^\d+$/.test(get("which"))) view.namesake = get("which");
  for (const name of ["finding", ...data.dimensions]) if (get(name)) view.only[name] = get(name);
  const toggled = given.getAll("row");
  return { ...view, search: get("search"), toggled, symbol: get("panel"), from: get("from") };
}

/**
 * It always names the measure, as an empty fragment would scroll to the top.
 * @param {PageData} data
 * @param {View} view
 */
export function fragmentOf(data, view) {
  const first = firstView(data, view.measure);
  const parts = new URLSearchParams({ measure: view.measure, ...view.only });
  if (view.by.join() !== first.by.join()) parts.set("by", view.by.join());
  if (view.search) parts.set("search", view.search);
  if (view.sort !== first.sort) parts.set("sort", view.sort);
  if (view.area !== first.area) parts.set("area", view.area);
  for (const row of view.toggled) parts.append("row", row);
  if (view.symbol) parts.set("panel", view.symbol);
  if (view.namesake) parts.set("which", view.namesake);
  if (view.from) parts.set("from", view.from);
  return `#${parts.toString().replaceAll("%2C", ",").replaceAll("%3A", ":")}`;
}

/**
 * Whether a view has anything to show in the treemap or the table that the first has not.
 * @param {PageData} data
 * @param {View} view
 */
export function isOfTable(data, view) {
  const first = { ...firstView(data, view.measure), symbol: view.symbol, namesake: view.namesake };
  return fragmentOf(data, view) !== fragmentOf(data, first);
}
