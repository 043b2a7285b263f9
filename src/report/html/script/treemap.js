// The first two levels of the tree as tiles.

/** @import { Box } from "./squarify.js" */
/** @import { Tree, TreeNode } from "./tree.js" */
/** @import { Go } from "./view.js" */
import { compares, shortestLabel, shortLabel } from "./data.js";
import { button, element, fill, span } from "./dom.js";
import { deltaOf } from "./entries.js";
import { describeSizes, rounded, roundedWithSign, trend, withCommas } from "./format.js";
import { squarify } from "./squarify.js";
import { labelsOf } from "./tree.js";
import { tokenOf } from "./view.js";

// In pixels. Tiles below the least area are drawn as one.
const kLeastArea = 150;
const kTitleHeight = 22;
const kCharacterWidth = 6.6;
const kLeastTitled = { width: 100, height: 64 };

/**
 * A group's change is that of its children without their signs, as they may cancel.
 * @param {Tree} tree
 * @param {TreeNode} node
 * @param {boolean} byChange
 */
function weightOf(tree, node, byChange) {
  if (!byChange) return node.new;
  const parts = node.depth === 0 && !tree.isLeaf(node) ? tree.childrenOf(node) : [node];
  return parts.reduce((sum, part) => sum + Math.abs(deltaOf(part)), 0);
}

/**
 * The change, or where its parts largely cancel, the two parts that give the tile its area.
 * @param {Tree} tree
 * @param {TreeNode} node
 */
function bothWays(tree, node) {
  const [net, gross] = [deltaOf(node), weightOf(tree, node, true)];
  if (gross <= 2 * Math.abs(net)) return roundedWithSign(net);
  return `${roundedWithSign((net + gross) / 2)} ${roundedWithSign((net - gross) / 2)}`;
}

/** @param {Box} box */
function placed({ x, y, width, height }) {
  return { "--x": `${x}px`, "--y": `${y}px`, "--width": `${width}px`, "--height": `${height}px` };
}

/**
 * The shade says how large the change is for the tile's size.
 * @param {Tree} tree
 * @param {TreeNode} node
 */
function colourOf(tree, node) {
  if (!compares(tree.data)) return `part shade${node.depth + 2}`;
  const share = Math.abs(deltaOf(node)) / Math.max(node.old, node.new);
  return `${trend(deltaOf(node))} shade${share === 0 ? 0 : share < 0.1 ? 1 : share < 0.5 ? 2 : 3}`;
}

/**
 * @param {Tree} tree
 * @param {TreeNode} node
 * @param {Box} box
 * @param {{byChange: boolean, go: Go}} how
 * @returns {HTMLElement[]}
 */
function drawTile(tree, node, box, how) {
  const nests =
    node.depth === 0 &&
    !tree.isLeaf(node) &&
    box.width >= kLeastTitled.width &&
    box.height >= kLeastTitled.height;
  const name = shortLabel(tree.data, node);
  const title = `${node.parent?.label ? `${node.parent.label}, ` : ""}${name}: ${describeSizes(node, compares(tree.data))}`;
  const narrow = () => {
    const only = { ...tree.view.only, ...labelsOf(node) };
    how.go(node.dimension === "symbol" ? { only, symbol: tokenOf(node.label) } : { only });
  };
  const amount = !how.byChange
    ? rounded(node.new)
    : nests
      ? roundedWithSign(deltaOf(node))
      : bothWays(tree, node);
  const change =
    !how.byChange && compares(tree.data) && node.old !== node.new
      ? ` (${roundedWithSign(deltaOf(node))})`
      : "";
  const fits = (/** @type {number} */ characters) =>
    box.width >= (characters + 2) * kCharacterWidth;
  const caption = fits(name.length + (nests ? amount.length + 1 : 0))
    ? name
    : shortestLabel(tree.data, node);
  const before = nests ? caption.length + 1 : 0;
  const figure = fits(before + amount.length + change.length) ? amount + change : amount;
  const hasFigure = fits(before + figure.length) && (nests || box.height >= 37);
  // The table holds the same nodes, and is the way through them by keyboard.
  const tile = button(
    {
      class: nests ? "tile group" : `tile ${colourOf(tree, node)}`,
      title,
      "aria-label": title,
      tabindex: -1,
      ...placed(box),
    },
    narrow,
    fits(3) &&
      box.height >= kTitleHeight && [span("name", caption), hasFigure && span("figure", figure)],
  );
  if (!nests) return [tile];
  const inside = {
    x: box.x + 2,
    y: box.y + kTitleHeight,
    width: box.width - 4,
    height: box.height - kTitleHeight - 2,
  };
  return [tile, ...drawTiles(tree, node, inside, how)];
}

/**
 * @param {Tree} tree
 * @param {TreeNode} parent
 * @param {Box} box
 * @param {{byChange: boolean, go: Go}} how
 */
function drawTiles(tree, parent, box, how) {
  const weighed = tree
    .childrenOf(parent)
    .map((node) => ({ node, weight: weightOf(tree, node, how.byChange) }))
    .filter(({ weight }) => weight > 0);
  const total = weighed.reduce((sum, { weight }) => sum + weight, 0);
  const least = (total * kLeastArea) / (box.width * box.height);
  const large = weighed.filter(({ weight }) => weight >= least).sort((a, b) => b.weight - a.weight);
  if (weighed.length === large.length + 1)
    large.push(...weighed.filter(({ weight }) => weight < least));
  const weights = large.map(({ weight }) => weight);
  const rest = weighed.length - large.length;
  if (rest > 0) weights.push(total - weights.reduce((a, b) => a + b, 0));
  return squarify(weights, box).flatMap((place, i) => {
    if (i < large.length) return drawTile(tree, large[i].node, place, how);
    const text = `${withCommas(rest)} smaller`;
    return element(
      "div",
      { class: "tile rest", title: text, ...placed(place) },
      place.width >= 64 && place.height >= 21 && text,
    );
  });
}

/**
 * Where nothing changed, the tiles show size whatever the view asks for.
 * @param {HTMLElement} host
 * @param {Tree} tree
 * @param {string} area
 * @param {Go} go
 * @returns {string} What the tiles show.
 */
export function drawTreemap(host, tree, area, go) {
  const byChange =
    area === "change" && tree.childrenOf(tree.root).some((node) => weightOf(tree, node, true) > 0);
  host.hidden = tree.root.new === 0 && !byChange;
  const box = { x: 0, y: 0, width: host.clientWidth, height: host.clientHeight };
  fill(host, box.width > 0 && drawTiles(tree, tree.root, box, { byChange, go }));
  return byChange ? "change" : "size";
}
