// Numbers as the page writes them. A change always carries its sign, so colour is never all that
// tells growth from shrinking.

const kWhole = new Intl.NumberFormat("en-US");

/** @param {number} number */
export function withCommas(number) {
  return (number < 0 ? "−" : "") + kWhole.format(Math.abs(number));
}

/** @param {number} number */
export function withSign(number) {
  return (number > 0 ? "+" : "") + withCommas(number);
}

/**
 * In at most five characters, for where there is no room: 950, 9.5k, 95k, 9.5M.
 * @param {number} number
 */
export function rounded(number) {
  const size = Math.abs(number);
  if (size < 1000) return withCommas(number);
  const [unit, scale] = size < 999_500 ? ["k", 1e3] : size < 999_500_000 ? ["M", 1e6] : ["G", 1e9];
  return (number < 0 ? "−" : "") + (size / scale).toFixed(size / scale < 9.95 ? 1 : 0) + unit;
}

/** @param {number} number */
export function roundedWithSign(number) {
  return (number > 0 ? "+" : "") + rounded(number);
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function percent(part, whole) {
  const share = (100 * Math.abs(part)) / whole;
  return share > 0 && share < 0.05 ? "<0.1%" : `${share.toFixed(1)}%`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${withCommas(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * The class that colours a change.
 * @param {number} delta
 */
export function trend(delta) {
  return delta > 0 ? "grew" : delta < 0 ? "shrank" : "same";
}

/**
 * "Error paths" for "error-paths".
 * @param {string} kind
 */
export function titleOf(kind) {
  const words = kind
    .replace(/(?<!\bgc|\bper)-/g, " ")
    .replace(/\b(rtti|gpu|ram)\b/, (word) => word.toUpperCase())
    .replace("ization", "isation");
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/**
 * A summary as it reads below its title, which it need not repeat.
 * @param {{kind: string, summary: string}} item
 */
export function belowTitle({ kind, summary }) {
  const lead = `${titleOf(kind)}: `.toLowerCase();
  return summary.toLowerCase().startsWith(lead) ? summary.slice(lead.length) : summary;
}

/**
 * " at main.c:71", where that is known and the text does not say it.
 * @param {import("./data.js").Evidence} evidence
 */
export function placeOf({ text, remark = "", location = "" }) {
  const line = location.replace(/^.*[/\\]/, "");
  return `${text} ${remark}`.includes(line) ? "" : ` at ${line}`;
}

/**
 * The lines below a finding's headline: its largest items, the rest of its delta, and its advice.
 * @param {import("./data.js").Finding} finding
 */
export function linesBelow({ delta, evidence, advice }) {
  const listed = evidence.filter((item) => item.listed);
  const figures = listed.filter(({ bytes }) => typeof bytes === "number");
  // A fourth takes no more room than the rest would.
  const items = figures.length > 4 ? figures.slice(0, 3) : figures;
  const notes = listed.filter((item) => !figures.includes(item));
  const rest = items.reduce((sum, { bytes }) => sum - (bytes ?? 0), delta);
  const lines = items.map(
    (item) =>
      `${withSign(item.bytes ?? 0)} ${item.text}${item.remark ? ` (${item.remark})` : ""}${placeOf(item)}`,
  );
  if (items.length > 0 && rest !== 0) lines.push(`${withSign(rest)} the rest`);
  return [...lines, ...notes.map((item) => item.text + placeOf(item)), ...(advice ? [advice] : [])];
}

/**
 * @param {{old: number, new: number}} sizes
 * @param {boolean} compares
 */
export function describeSizes(sizes, compares) {
  if (!compares) return counted(sizes.new, "byte");
  return `${withCommas(sizes.old)} → ${withCommas(sizes.new)} (${withSign(sizes.new - sizes.old)})`;
}
