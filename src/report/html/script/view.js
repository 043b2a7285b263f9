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
 * @property {string[]} toggled The rows that the reader has opened or closed.
 * @property {string} symbol The token of the symbol whose panel is open.
 */

/** @typedef {(change: Partial<View>, options?: {replace?: boolean, reveal?: boolean}) => void} Go */

const kSorts = ["name", "old", "new", "delta", "change"];
const kLongestToken = 120;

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
 * @param {PageData} data
 * @returns {View}
 */
function firstView({ report }) {
  return {
    measure: report.measure,
    by: [...new Set([...report.by, "symbol"])],
    only: {},
    search: "",
    sort: report.old ? "change" : "new",
    area: report.old ? "change" : "size",
    toggled: [],
    symbol: "",
  };
}

/**
 * Whatever in the fragment makes no sense for this report is left out.
 * @param {PageData} data
 * @param {string} fragment
 */
export function parseView(data, fragment) {
  const given = new URLSearchParams(fragment.replace(/^#/, ""));
  const get = (/** @type {string} */ name) => given.get(name) ?? "";
  const view = firstView(data);
  const by = get("by")
    .split(",")
    .filter((name) => data.dimensions.includes(name));
  if (by.length > 0) view.by = [...new Set(by)];
  if (knownMeasures(data).includes(get("measure"))) view.measure = get("measure");
  if (kSorts.includes(get("sort").replace(/^-/, ""))) view.sort = get("sort");
  if (get("area") === "size") view.area = "size";
  for (const name of ["finding", ...data.dimensions]) if (get(name)) view.only[name] = get(name);
  return { ...view, search: get("search"), toggled: given.getAll("row"), symbol: get("panel") };
}

/**
 * It always names the measure, as an empty fragment would scroll to the top.
 * @param {PageData} data
 * @param {View} view
 */
export function fragmentOf(data, view) {
  const first = firstView(data);
  const parts = new URLSearchParams({ measure: view.measure, ...view.only });
  if (view.by.join() !== first.by.join()) parts.set("by", view.by.join());
  if (view.search) parts.set("search", view.search);
  if (view.sort !== first.sort) parts.set("sort", view.sort);
  if (view.area !== first.area) parts.set("area", view.area);
  for (const row of view.toggled) parts.append("row", row);
  if (view.symbol) parts.set("panel", view.symbol);
  return `#${parts.toString().replaceAll("%2C", ",").replaceAll("%3A", ":")}`;
}
