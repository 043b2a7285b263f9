// Keeps the reader's place in the window while the page is drawn again.

const kAnchors = "[data-key], .table, .treemap, #explorer";

/**
 * Scrolls the window, and makes the page as long as that takes.
 * @param {number} top
 */
export function scrollWindowTo(top) {
  document.body.style.minHeight = `${Math.ceil(top) + document.documentElement.clientHeight}px`;
  window.scrollTo(0, top);
}

export class Place {
  /** @type {Element[]} What the reader last acted on, and the parts of the page around it. */
  anchors = [];
  /** @type {Map<string, number>} How far down each view was left. */
  tops = new Map();
  fragment = "";
  clickChangedView = false;
  clickedKey = "";

  constructor() {
    history.scrollRestoration = "manual";
    for (const type of ["mousedown", "click"])
      document.addEventListener(type, (event) => this.onClick(/** @type {any} */ (event)), true);
    for (const type of ["click", "keydown", "input"]) {
      const note = (/** @type {Event} */ event) => {
        const path = event.composedPath().filter((node) => node instanceof Element);
        this.anchors = path.filter((node) => node.matches(kAnchors));
      };
      document.addEventListener(type, note, true);
    }
  }

  /**
   * The second click of a double click would go to whatever the first has put under the pointer.
   * @param {MouseEvent} event
   */
  onClick(event) {
    const target = event.target instanceof Element ? event.target : null;
    const key = target?.closest("[data-key]")?.getAttribute("data-key") ?? "";
    if (event.detail < 2) {
      [this.clickChangedView, this.clickedKey] = [false, key];
    } else if (this.clickChangedView && (!key || key !== this.clickedKey)) {
      event.preventDefault();
      event.stopPropagation();
    }
  }

  /**
   * Runs `draw` for another view, and leaves what the reader acted on where it was.
   * @param {string} fragment
   * @param {() => void} draw
   */
  hold(fragment, draw) {
    const anchors = this.anchors
      .filter((node) => node.isConnected)
      .map((node) => ({ node, top: node.getBoundingClientRect().top }));
    this.leaveFor(fragment);
    this.clickChangedView = true;
    scrollWindowTo(window.scrollY);
    draw();
    for (const { node, top } of anchors) {
      const key = CSS.escape(node.getAttribute("data-key") ?? "");
      const now = node.isConnected ? node : document.querySelector(`[data-key="${key}"]`);
      if (!now?.checkVisibility()) continue;
      return scrollWindowTo(Math.max(0, window.scrollY + now.getBoundingClientRect().top - top));
    }
  }

  /**
   * @param {string} fragment
   * @returns {number | undefined} Where the reader left that view, if it is not new.
   */
  leaveFor(fragment) {
    this.tops.set(this.fragment, window.scrollY);
    this.fragment = fragment;
    return this.tops.get(fragment);
  }
}
