// The other symbols that a panel names: referrers, duplicates, aliases and the like.

/** @import { PageData } from "./data.js" */
/** @import { Child } from "./dom.js" */
/** @import { Go } from "./view.js" */
import { compares } from "./data.js";
import { button, element, span } from "./dom.js";
import { withCommas } from "./format.js";
import { shortLabel, withPlainLambdas } from "./names.js";
import { panelOf } from "./view.js";

/**
 * @typedef {{symbol: number, namesake: number}} Owner One function or variable; see symbols.h.
 * @typedef {Owner & {builds: number, location: string}} Linked
 */

const kFirstLinks = 5;
const kMostLinks = 500;

/** @param {Owner} owner */
function keyOfOwner({ symbol, namesake }) {
  return `${symbol} ${namesake}`;
}

/**
 * The symbols at the far end of the links whose near end is one of `owners`.
 * @param {PageData} data
 * @param {string} relation
 * @param {Owner[]} owners
 * @param {boolean} [backwards]
 */
export function linked({ links }, relation, owners, backwards = false) {
  const wanted = links.relations.indexOf(relation);
  const ends = [
    { symbols: links.symbol, namesakes: links.namesake },
    { symbols: links.other, namesakes: links.otherNamesake },
  ];
  const [near, far] = backwards ? ends.reverse() : ends;
  const symbols = new Set(owners.map(({ symbol }) => symbol));
  const keys = new Set(owners.map(keyOfOwner));
  /** @type {Map<string, Linked>} */
  const found = new Map();
  for (let i = 0; i < near.symbols.length; i++) {
    if (links.relation[i] !== wanted || !symbols.has(near.symbols[i])) continue;
    if (!keys.has(keyOfOwner({ symbol: near.symbols[i], namesake: near.namesakes[i] }))) continue;
    const owner = { symbol: far.symbols[i], namesake: far.namesakes[i] };
    const builds = (found.get(keyOfOwner(owner))?.builds ?? 0) | links.builds[i];
    found.set(keyOfOwner(owner), {
      ...owner,
      builds,
      location: links.locations[links.location[i]],
    });
  }
  return [...found.values()];
}

/**
 * Its first copy, and the other copies of that or of itself.
 * @param {PageData} data
 * @param {string} relation
 * @param {Owner} owner
 */
export function copiesOf(data, relation, owner) {
  const originals = linked(data, relation, [owner]);
  const known = new Set([owner, ...originals].map(keyOfOwner));
  const copies = linked(data, relation, [owner, ...originals], true);
  return [...originals, ...copies.filter((copy) => !known.has(keyOfOwner(copy)))];
}

/**
 * @param {PageData} data
 * @param {Linked[]} others
 * @param {Go | null} go Null where the names have no panels.
 * @returns {Child[]} Empty where there are none.
 */
export function drawLinked(data, others, go) {
  const located = others.toSorted((a, b) => Number(!a.location) - Number(!b.location));
  const items = located.slice(0, kMostLinks).map(({ symbol: id, namesake, builds, location }) => {
    const label = data.columns.symbol.labels[id];
    const name = shortLabel(data, { dimension: "symbol", id, label });
    return element(
      "li",
      {},
      go
        ? button({ class: "link", title: label }, () => go(panelOf(label, { namesake })), name)
        : span("", withPlainLambdas(label)),
      location && span("location", `at ${location}`),
      compares(data) && builds !== 3 && span("tag", builds === 1 ? "old" : "new"),
    );
  });
  const rest = others.length - kFirstLinks;
  const more =
    others.length > kMostLinks
      ? `${kMostLinks - kFirstLinks} of ${withCommas(rest)} more`
      : `${rest} more`;
  const list = (/** @type {Child[]} */ some) => element("ul", { class: "symbols" }, some);
  if (items.length === 0) return [];
  return [
    list(items.slice(0, kFirstLinks)),
    rest > 0 &&
      element("details", {}, element("summary", {}, more), list(items.slice(kFirstLinks))),
  ];
}
