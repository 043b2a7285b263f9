// A function's old and new code side by side, in one fold for each dtype and role.

/** @import { Listing, ListingPart, PageData } from "./data.js" */
import { alignLines } from "./align.js";
import { compares } from "./data.js";
import { div, element, span } from "./dom.js";
import { deltaOf } from "./entries.js";
import { counted, trend, withCommas, withSign } from "./format.js";

/** @typedef {{instantiation: string, role: string, old?: ListingPart, new?: ListingPart}} PartPair */

// Folds start open, from the most changed down, until they hold this many lines.
const kOpenLines = 150;

/**
 * @param {string | undefined} line
 * @param {string} kind
 */
function codeCell(line, kind) {
  if (line === undefined) return element("td", { class: "absent" });
  if (/^L\d+:$/.test(line)) return element("td", { class: `${kind} target` }, line);
  const [mnemonic] = line.split(" ", 1);
  return element("td", { class: kind }, element("b", {}, mnemonic), line.slice(mnemonic.length));
}

/**
 * @param {PartPair} pair
 * @param {boolean} compared
 */
function codeTable(pair, compared) {
  const rows = alignLines(pair.old?.lines ?? [], pair.new?.lines ?? []).map((row) =>
    element(
      "tr",
      {},
      compared && codeCell(row.old, row.same ? "" : "gone"),
      codeCell(row.new, row.same || !compared ? "" : "come"),
    ),
  );
  return div("code", element("table", {}, element("tbody", {}, rows)));
}

/** @param {PartPair} pair */
function sizesOfPart(pair) {
  return { old: pair.old?.size ?? 0, new: pair.new?.size ?? 0 };
}

/**
 * @param {PartPair} pair
 * @param {boolean} compared
 * @param {boolean} open
 */
function drawPart(pair, compared, open) {
  const sizes = sizesOfPart(pair);
  const delta = deltaOf(sizes);
  const summary = element(
    "summary",
    {},
    span("dtype", pair.instantiation || "no dtype"),
    pair.role === "error"
      ? span("tag error", "error path")
      : pair.role !== "[none]" && span("tag", pair.role),
    span(
      "range",
      compared ? `${withCommas(sizes.old)} → ${withCommas(sizes.new)}` : counted(sizes.new, "byte"),
    ),
    compared && span(`figure ${trend(delta)}`, withSign(delta)),
  );
  const fold = element(
    "details",
    { class: "part-of-code", open },
    summary,
    open && codeTable(pair, compared),
  );
  fold.addEventListener("toggle", () => {
    if (fold.open && fold.childElementCount === 1) fold.append(codeTable(pair, compared));
  });
  return fold;
}

/** @param {{old?: Listing, new?: Listing}} listings */
function pairParts(listings) {
  /** @type {Map<string, PartPair>} */
  const pairs = new Map();
  for (const side of /** @type {const} */ (["old", "new"])) {
    for (const part of listings[side]?.parts ?? []) {
      const key = `${part.instantiation} ${part.role}`;
      pairs.set(key, {
        instantiation: part.instantiation,
        role: part.role,
        ...pairs.get(key),
        [side]: part,
      });
    }
  }
  const change = (/** @type {PartPair} */ pair) => Math.abs(deltaOf(sizesOfPart(pair)));
  /** @type {Map<string, number>} */
  const changes = new Map();
  for (const pair of pairs.values())
    changes.set(pair.instantiation, (changes.get(pair.instantiation) ?? 0) + change(pair));
  // The parts of one dtype stay together.
  const order = [...changes].sort((a, b) => b[1] - a[1]).map(([instantiation]) => instantiation);
  return [...pairs.values()].sort(
    (a, b) =>
      order.indexOf(a.instantiation) - order.indexOf(b.instantiation) || change(b) - change(a),
  );
}

/**
 * A listing for each function of this name that the page has the code of.
 * @param {PageData} data
 * @param {number} symbol
 */
export function drawDisassembly(data, symbol) {
  return (data.listings.new ?? [])
    .map((listing, i) => ({ old: data.listings.old?.[i], new: listing }))
    .filter((both) =>
      [both.old, both.new].some(
        (listing) => listing?.symbol === symbol && listing.parts.length > 0,
      ),
    )
    .map((both) => {
      let lines = 0;
      const parts = pairParts(both).map((pair) => {
        const open = lines < kOpenLines;
        lines += Math.max(pair.old?.lines.length ?? 0, pair.new?.lines.length ?? 0);
        return drawPart(pair, compares(data), open);
      });
      return div(
        "listing",
        compares(data) && div("sides", span("", "old"), span("", "new")),
        parts,
      );
    });
}
