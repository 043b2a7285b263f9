// Labels as the page shows them: short, and never short of what tells them from one another.

/** @import { PageData } from "./data.js" */

/** @typedef {{dimension: string, id: number, label: string}} Named */

const kPathDimensions = ["source", "object", "archive", "path"];
const kLongestPath = 60;
// So many files of one name need their whole paths.
const kMostAlikePaths = 200;

/** @type {Map<string, Map<string, string[]>>} For a dimension, its paths by their ends. */
const pathsByEnd = new Map();

/**
 * Whether a label is a word in square brackets, such as [none].
 * @param {string} label
 */
export function isPlaceholder(label) {
  return label.startsWith("[") && label.endsWith("]");
}

/**
 * Lambdas numbered from 1, as in shortened names: 'lambda0' and $_1 are both the second.
 * @param {string} text
 */
export function withPlainLambdas(text) {
  return text
    .replace(/'lambda(\d*)'/g, (_, number) => `{lambda#${number ? Number(number) + 2 : 1}}`)
    .replace(/(?<!\w)\$_(\d+)\b/g, (_, number) => `{lambda#${Number(number) + 1}}`);
}

/** @param {string} path */
function partsOfPath(path) {
  return path.split(/(?<=[/\\])/);
}

/**
 * How many items two lists or texts have in common at their start.
 * @param {string | string[]} a
 * @param {string | string[]} b
 */
function commonStart(a, b) {
  let count = 0;
  while (count < a.length && a[count] === b[count]) count++;
  return count;
}

/**
 * Its last two parts, after the nearest folder that tells it from all others that end so.
 * @param {PageData} data
 * @param {Named} named
 */
function shortPath(data, { dimension, label }) {
  const endOf = (/** @type {string} */ path) => partsOfPath(path).slice(-2).join("");
  let byEnd = pathsByEnd.get(dimension);
  if (!byEnd) {
    pathsByEnd.set(dimension, (byEnd = new Map()));
    for (const path of data.columns[dimension].labels) {
      if (!byEnd.get(endOf(path))?.push(path)) byEnd.set(endOf(path), [path]);
    }
  }
  const others = (byEnd.get(endOf(label)) ?? []).filter((path) => path !== label);
  if (others.length > kMostAlikePaths) return label;
  const parts = partsOfPath(label);
  const shared = others.map((path) => commonStart(parts.toReversed(), partsOfPath(path).reverse()));
  const count = Math.max(1, ...shared) + 1;
  return count < parts.length ? `…/${parts.slice(-count).join("")}` : label;
}

/**
 * A label as a row shows it.
 * @param {PageData} data
 * @param {Named} named
 */
export function shortLabel(data, named) {
  const { dimension, id, label } = named;
  if (dimension === "symbol") return withPlainLambdas(data.shortSymbols[id] || label);
  const isLongPath = kPathDimensions.includes(dimension) && label.length > kLongestPath;
  return isLongPath ? shortPath(data, named) : label;
}

/**
 * A label without its folder or namespace, for where there is little room.
 * @param {PageData} data
 * @param {Named} named
 */
export function shortestLabel(data, named) {
  const label = shortLabel(data, named);
  // The files of a package often differ in their folders alone.
  if (named.dimension === "path") return partsOfPath(label).slice(-2).join("");
  if (kPathDimensions.includes(named.dimension))
    return label.replace(/^.*[/\\]|^[^(]*\((.*)\)$/, "$1");
  return label.replace(/^(\w+::|\(anonymous namespace\)::)+(?=\w)/, "");
}

/**
 * The word at which a label parts from the most alike of the others.
 * @param {string} label
 * @param {string[]} others
 */
export function tellingWord(label, others) {
  const own = withPlainLambdas(label);
  const at = Math.max(0, ...others.map((other) => commonStart(own, withPlainLambdas(other))));
  const before = own.slice(Math.max(0, at - 20), at).match(/(\{lambda#)?\w*$/)?.[0];
  return before + (own.slice(at, at + 20).match(/^\W*\w*\}?/)?.[0] ?? "");
}

/**
 * Each path as its start, the parts in which it differs from the other, and its end. A start of
 * several folders is left out.
 * @param {string[]} paths One or two.
 */
export function contrastPaths(paths) {
  const [a, b = a] = paths.map(partsOfPath);
  const start = Math.min(commonStart(a, b), a.length - 1, b.length - 1);
  const same = commonStart(a.toReversed(), b.toReversed());
  const end = Math.min(same, Math.min(a.length, b.length) - start - 1);
  return [a, b].slice(0, paths.length).map((parts) => ({
    start: start > 1 ? `…/${parts[start - 1]}` : parts.slice(0, start).join(""),
    own: parts.slice(start, parts.length - end).join(""),
    end: parts.slice(parts.length - end).join(""),
  }));
}
