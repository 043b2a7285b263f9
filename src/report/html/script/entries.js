// Choosing entries and summing them by a dimension: every figure below the summary comes from here.

/** @import { PageData } from "./data.js" */
/** @import { View } from "./view.js" */
import { columnOf } from "./data.js";
import { findToken } from "./view.js";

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
 * "added" or "removed" for what only one of two builds has, unless it merely moved; else empty.
 * @param {PageData} data
 * @param {{old: number, new: number}} sizes
 * @param {number} moved
 */
export function presenceOf(data, sizes, moved) {
  if (!data.report.old || deltaOf(sizes) === moved) return "";
  return sizes.old === 0 ? "added" : sizes.new === 0 ? "removed" : "";
}
