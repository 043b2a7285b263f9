// What page_data.cpp puts into the page, and the plain questions about it.

/** @import { Numbers } from "./payload.js" */

/**
 * These seven are as in the JSON report.
 * @typedef {{text: string, symbol?: string | null, bytes?: number | null, location?: string,
 *   remark?: string, listed?: boolean}} Evidence
 * @typedef {{kind: string, delta: number, summary: string, advice?: string,
 *   evidence: Evidence[]}} Finding
 * @typedef {{kind: string, summary: string, advice: string, evidence: Evidence[],
 *   saving?: number | null, basis?: string}} Diagnosis
 * @typedef {{kind: string, summary: string, evidence: Evidence[]}} Lead
 * @typedef {Lead & {bytes: number, low: number, high: number, ram: number, advice: string,
 *   risk: string, after: string[]}} Saving
 * @typedef {{name: string, length: number, used: number}} Region
 * @typedef {{path: string, totals: Record<string, number | null>, processor: string,
 *   linker: string, runtimes: string[], regions: Region[],
 *   gpu: {architecture: string, shares: boolean}[]}} Build
 */

/**
 * @typedef {object} SizeReport The JSON report, but that `show`'s build is `new`.
 * @property {string} sizediff_version
 * @property {Build} [old]
 * @property {Build} new
 * @property {string} measure
 * @property {string[]} by
 * @property {string[]} filters
 * @property {Record<string, Finding[]>} [region_findings]
 * @property {Diagnosis[]} diagnoses
 * @property {boolean} [plan]
 * @property {Saving[]} [savings]
 * @property {{summary: string}} [together]
 * @property {Lead[]} [leads]
 * @property {string[]} [limits]
 * @property {{status: string, summary: string, findings: Finding[]}[]} budgets
 * @property {string | null} accepted
 * @property {string[]} warnings
 * @property {Record<string, string | number>[]} rows Only those that bytes moved to or from.
 */

/**
 * @typedef {{labels: string[], values: Numbers}} Column
 * @typedef {{instantiation: string, role: string, size: number, lines: string[]}} ListingPart
 * @typedef {{symbol: number, parts: ListingPart[]}} Listing
 */

/**
 * @typedef {object} PageData
 * @property {SizeReport} report
 * @property {string[]} regionsInTrouble See accounts.h.
 * @property {Record<string, string>} targetsNotes By measure; empty unless it adds up devices.
 * @property {string[]} measures
 * @property {string[]} dimensions
 * @property {Record<string, {findings: Finding[]}>} byMeasure
 * @property {Record<string, Column>} columns Of the entries; see entries.h.
 * @property {Numbers} old The size of each entry.
 * @property {Numbers} new
 * @property {string[]} shortSymbols Empty where the label is short as it is.
 * @property {{count: number, label: string}} folded
 * @property {{relations: string[], symbol: Numbers, relation: Numbers, other: Numbers,
 *   builds: Numbers}} links See symbols.h.
 * @property {{old?: Listing[], new?: Listing[]}} listings
 */

const kPathDimensions = ["source", "object", "archive", "path"];
const kLongestPath = 60;

/** @param {PageData} data */
export function compares(data) {
  return data.report.old !== undefined;
}

/**
 * @param {PageData} data
 * @param {string} region
 */
export function findingsOfRegion({ report }, region) {
  return Object.entries(report.region_findings ?? {}).find(([name]) => name === region)?.[1] ?? [];
}

/**
 * The measures that every build can give.
 * @param {PageData} data
 */
export function knownMeasures({ measures, report }) {
  return measures.filter(
    (name) => report.new.totals[name] !== null && report.old?.totals[name] !== null,
  );
}

/**
 * @param {PageData} data
 * @param {string} dimension
 * @param {string} measure
 */
export function columnOf(data, dimension, measure) {
  return (measure === "ram" && data.columns[`ram ${dimension}`]) || data.columns[dimension];
}

/**
 * A label as a row shows it.
 * @param {PageData} data
 * @param {{dimension: string, id: number, label: string}} named
 */
export function shortLabel(data, { dimension, id, label }) {
  if (dimension === "symbol") return data.shortSymbols[id] || label;
  if (!kPathDimensions.includes(dimension) || label.length <= kLongestPath) return label;
  return `…/${label.split(/[/\\]/).slice(-2).join("/")}`;
}

/**
 * A label without its folder or namespace, for where there is little room.
 * @param {PageData} data
 * @param {{dimension: string, id: number, label: string}} named
 */
export function shortestLabel(data, named) {
  const label = shortLabel(data, named);
  if (kPathDimensions.includes(named.dimension))
    return label.replace(/^.*[/\\]|^[^(]*\((.*)\)$/, "$1");
  return label.replace(/^(\w+::|\(anonymous namespace\)::)+(?=\w)/, "");
}

/**
 * Whether a label is a word in square brackets, such as [none].
 * @param {string} label
 */
export function isPlaceholder(label) {
  return label.startsWith("[") && label.endsWith("]");
}
