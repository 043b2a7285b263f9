// The chosen entries as a tree, which the treemap and the table both draw. A node's children are
// summed when they are first asked for.

/** @import { PageData } from "./data.js" */
/** @import { Group } from "./entries.js" */
/** @import { View } from "./view.js" */
import { deltaOf, groupEntries, selectEntries, sumEntries } from "./entries.js";
import { tokenOf } from "./view.js";

/**
 * @typedef {Group & {parent: TreeNode | null, depth: number, children?: TreeNode[]}} TreeNode
 * @typedef {{node: TreeNode, open: boolean | undefined}} TreeRow `open` is undefined for a leaf.
 */

// A search that finds no more entries than this shows them without a click.
const kFewEntries = 300;

/** @type {Record<string, (a: Group, b: Group) => number>} */
const kOrders = {
  name: (a, b) => (a.label < b.label ? -1 : 1),
  old: (a, b) => b.old - a.old,
  new: (a, b) => b.new - a.new,
  delta: (a, b) => deltaOf(b) - deltaOf(a),
  change: (a, b) => Math.abs(deltaOf(b)) - Math.abs(deltaOf(a)) || b.new - a.new,
};

/**
 * @param {TreeNode} node
 * @returns {string}
 */
export function pathOf(node) {
  return node.parent && node.depth > 0 ? `${pathOf(node.parent)}.${node.id}` : String(node.id);
}

/**
 * The labels that narrow a view to a node.
 * @param {TreeNode} node
 * @returns {Record<string, string>}
 */
export function labelsOf(node) {
  return node.parent ? { ...labelsOf(node.parent), [node.dimension]: tokenOf(node.label) } : {};
}

export class Tree {
  /**
   * @param {PageData} data
   * @param {View} view
   */
  constructor(data, view) {
    this.data = data;
    this.view = view;
    const free = view.by.filter((dimension) => !(dimension in view.only));
    this.levels = free.length > 0 ? free : ["symbol"];
    const entries = selectEntries(data, view);
    /** @type {TreeNode} */
    this.root = {
      dimension: "",
      id: 0,
      label: "",
      entries,
      parent: null,
      depth: -1,
      ...sumEntries(data, entries),
    };
  }

  /** @param {TreeNode} node */
  isLeaf(node) {
    return node.depth + 1 === this.levels.length;
  }

  /**
   * @param {TreeNode} node
   * @returns {TreeNode[]}
   */
  childrenOf(node) {
    if (this.isLeaf(node)) return [];
    if (node.children) return node.children;
    const { measure, sort } = this.view;
    const depth = node.depth + 1;
    const groups = groupEntries(this.data, measure, node.entries, this.levels[depth]);
    groups.sort(kOrders[sort.replace("-", "")]);
    if (sort.startsWith("-")) groups.reverse();
    node.children = groups.map((group) => Object.assign(group, { parent: node, depth }));
    return node.children;
  }

  /**
   * The rows that show. An only child starts open, as its row says nothing new.
   * @param {string[]} toggled
   */
  rows(toggled) {
    const foundFew = this.view.search !== "" && this.root.entries.length <= kFewEntries;
    const paths = new Set(toggled);
    /** @type {TreeRow[]} */
    const rows = [];
    const add = (/** @type {TreeNode} */ parent) => {
      const children = this.childrenOf(parent);
      const startsOpen = foundFew || children.length === 1;
      for (const node of children) {
        const open = this.isLeaf(node) ? undefined : startsOpen !== paths.has(pathOf(node));
        rows.push({ node, open });
        if (open) add(node);
      }
    };
    add(this.root);
    return rows;
  }
}
