// Choosing entries and summing them by a dimension: every figure below the summary comes from here.

/** @import { Column, PageData } from "./data.js" */
/** @import { View } from "./view.js" */
import { columnOf, compares, isPlaceholder } from "./data.js";
import { findToken, isTokenOf } from "./view.js";

/**
 * @typedef {object} Group The entries that have one label.
 * @property {string} dimension
 * @property {number} id The label's place in its column.
 * @property {string} label
 * @property {number} old
 * @property {number} new
 * @property {number[]} entries
 */

/**
 * @param {PageData} data
 * @param {string} measure
 */
export function entriesIn(data, measure) {
  const bit = 1 << data.measures.indexOf(measure);
  const measures = data.columns.measures.values;
  const entries = [];
  for (let entry = 0; entry < measures.length; entry++)
    if (measures[entry] & bit) entries.push(entry);
  return entries;
}

/**
 * The entries of which any label holds the word, in either case.
 * @param {PageData} data
 * @param {string} measure
 * @param {number[]} entries
 * @param {string} word
 */
function entriesHolding(data, measure, entries, word) {
  const pattern = new RegExp(word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i");
  const found = new Uint8Array(data.new.length);
  for (const dimension of data.dimensions) {
    const { labels, values } = columnOf(data, dimension, measure);
    const holds = labels.map((label) => pattern.test(label));
    if (!holds.includes(true)) continue;
    for (const entry of entries) if (holds[values[entry]]) found[entry] = 1;
  }
  return entries.filter((entry) => found[entry]);
}

/**
 * @param {PageData} data
 * @param {View} view
 */
export function selectEntries(data, view) {
  let entries = entriesIn(data, view.measure);
  for (const [name, token] of Object.entries(view.only)) {
    const { labels, values } = columnOf(data, name, view.measure);
    const id = findToken(labels, token);
    entries = entries.filter((entry) => values[entry] === id);
  }
  for (const word of view.search.match(/\S+/g) ?? []) {
    entries = entriesHolding(data, view.measure, entries, word);
  }
  return entries;
}

/**
 * @param {PageData} data
 * @param {number[]} entries
 */
export function sumEntries(data, entries) {
  const sum = { old: 0, new: 0 };
  for (const entry of entries) {
    sum.old += data.old[entry];
    sum.new += data.new[entry];
  }
  return sum;
}

/**
 * @param {PageData} data
 * @param {string} measure
 * @param {number[]} entries
 * @param {string} dimension
 */
export function groupEntries(data, measure, entries, dimension) {
  const { labels, values } = columnOf(data, dimension, measure);
  /** @type {Map<number, Group>} */
  const groups = new Map();
  for (const entry of entries) {
    const id = values[entry];
    let group = groups.get(id);
    if (!group) {
      group = { dimension, id, label: labels[id], old: 0, new: 0, entries: [] };
      groups.set(id, group);
    }
    group.old += data.old[entry];
    group.new += data.new[entry];
    group.entries.push(entry);
  }
  return [...groups.values()];
}

/** @param {{old: number, new: number}} sizes */
export function deltaOf(sizes) {
  return sizes.new - sizes.old;
}

/**
 * The part of a row's delta that is the same bytes under other labels. It is known only for the
 * report's own measure and dimensions, and is 0 for any other.
 * @param {PageData} data
 * @param {string} measure
 * @param {Record<string, string>} tokens
 */
export function movedIn({ report }, measure, tokens) {
  if (measure !== report.measure || Object.keys(tokens).length !== report.by.length) return 0;
  const row = report.rows.find((other) =>
    report.by.every((name) => name in tokens && isTokenOf(tokens[name], String(other[name]))),
  );
  return Number(row?.moved ?? 0);
}

/**
 * Whether the findings say that a group's operator or dtype case came, or went. Its size alone does
 * not tell: a case that shares its block with another has no bytes, and one that only aborts has.
 * @param {PageData} data
 * @param {Group} group
 * @param {"added" | "removed"} presence
 */
function findingsSay(data, { dimension, entries }, presence) {
  const labelIn = (/** @type {Column} */ { labels, values }, /** @type {number} */ entry) =>
    labels[values[entry]];
  const { finding, role } = data.columns;
  const lacking = presence === "added" ? data.old : data.new;
  const kinds = ["operator", ...(dimension === "operator" ? [] : ["dtype"])].map(
    (subject) => `${subject}-${presence}`,
  );
  return (
    entries.every((entry) => lacking[entry] === 0 || labelIn(role, entry) === "error") &&
    entries.some((entry) => kinds.includes(labelIn(finding, entry)))
  );
}

/**
 * "added" or "removed" for what only one of two builds has, unless it merely moved; else empty.
 * @param {PageData} data
 * @param {Group} group
 * @param {number} moved
 */
export function presenceOf(data, group, moved) {
  if (!compares(data)) return "";
  if (["operator", "dtype", "instantiation"].includes(group.dimension)) {
    if (isPlaceholder(group.label)) return "";
    if (findingsSay(data, group, "added")) return "added";
    return findingsSay(data, group, "removed") ? "removed" : "";
  }
  if (deltaOf(group) === moved) return "";
  return group.old === 0 ? "added" : group.new === 0 ? "removed" : "";
}
