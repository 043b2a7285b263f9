// The menus that choose the levels of the tree: one for each, and one more to add a level.

/** @import { PageData } from "./data.js" */
/** @import { Go } from "./view.js" */
import { element, span } from "./dom.js";

export class Grouping {
  /** @type {string[]} */
  by = [];
  /** @type {HTMLSelectElement[]} */
  menus = [];
  /**
   * Keys on a closed menu choose every option that they pass. Until the reader leaves the menu,
   * each choice therefore starts again from these levels, and the other menus wait.
   * @type {string[] | null}
   */
  start = null;
  isByKeys = false;

  /**
   * @param {PageData} data
   * @param {Go} go
   */
  constructor({ dimensions }, go) {
    this.dimensions = dimensions;
    this.go = go;
    this.adder = this.menu("Add a level", "level add", "+");
    this.element = element(
      "div",
      { class: "grouping control", role: "group", "aria-label": "Group by" },
      span("caption", "Group by"),
      this.adder,
    );
  }

  /**
   * @param {string} name
   * @param {string} kind
   * @param {string} none
   */
  menu(name, kind, none) {
    const menu = element(
      "select",
      { class: kind, "aria-label": name, "data-key": name },
      element("option", { value: "" }, none),
      this.dimensions.map((dimension) => element("option", { value: dimension }, dimension)),
    );
    menu.addEventListener("keydown", ({ key }) => {
      this.isByKeys = key !== "Enter";
      if (key === "Enter") this.settle();
    });
    menu.addEventListener("pointerdown", () => (this.isByKeys = false));
    menu.addEventListener("change", () => this.choose(menu));
    menu.addEventListener("blur", () => this.settle());
    return menu;
  }

  /** @param {HTMLSelectElement} menu */
  choose(menu) {
    const replace = this.start !== null;
    const start = (this.start ??= this.by);
    const level = menu === this.adder ? start.length : this.menus.indexOf(menu);
    // A dimension that another level has changes places with this one.
    const next = start.map((name) => (name === menu.value ? start[level] : name));
    next[level] = menu.value;
    this.go({ by: next.filter((name) => name) }, { replace });
    if (!this.isByKeys) this.settle();
  }

  settle() {
    if (!this.start) return;
    this.start = null;
    this.show(this.by);
  }

  /** @param {string[]} by */
  show(by) {
    this.by = by;
    if (this.start) return;
    for (const menu of this.menus.splice(by.length)) {
      if (menu === document.activeElement) this.adder.focus();
      menu.remove();
    }
    by.forEach((dimension, level) => {
      if (level === this.menus.length) {
        this.menus.push(this.menu(`Level ${level + 1}`, "level", "(remove)"));
        this.adder.before(this.menus[level]);
      }
      this.menus[level].value = dimension;
      this.menus[level].options[0].disabled = by.length === 1;
    });
    this.adder.value = "";
    for (const option of this.adder.options) option.disabled = by.includes(option.value);
  }
}
