// Building elements. Strings only ever become text nodes and attribute values, so a name from a
// binary cannot become markup; the page's policy refuses every other way in.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes Those named `--x` are style variables; `false` leaves one out.
 * @param {...(Child | Child[])} children
 */
export function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value === undefined || value === false) continue;
    if (name.startsWith("--")) node.style.setProperty(name, String(value));
    else node.setAttribute(name, String(value));
  }
  fill(node, ...children);
  return node;
}

/**
 * @param {Element} parent
 * @param {...(Child | Child[])} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children.flat()) if (child) parent.append(child);
}

/**
 * @param {string} className
 * @param {...(Child | Child[])} children
 */
export function div(className, ...children) {
  return element("div", { class: className }, ...children);
}

/**
 * @param {string} className
 * @param {...(Child | Child[])} children
 */
export function span(className, ...children) {
  return element("span", { class: className }, ...children);
}

/**
 * @param {Attributes} attributes `data-key` lets it keep the focus when it is drawn again.
 * @param {() => void} onClick
 * @param {...(Child | Child[])} children
 */
export function button(attributes, onClick, ...children) {
  const node = element("button", { type: "button", ...attributes }, ...children);
  node.addEventListener("click", onClick);
  return node;
}

/**
 * A part of the page with its heading.
 * @param {string} id
 * @param {string} title
 * @param {Child} aside
 * @param {...(Child | Child[])} children
 */
export function card(id, title, aside, ...children) {
  const head = div("card-head", element("h2", {}, title), div("aside", aside));
  return element("section", { id, class: "card", "aria-label": title }, head, ...children);
}

/**
 * A sentence, with what stands in backticks set as code, and no break within a flag.
 * @param {string} text
 */
export function sentence(text) {
  const withFlags = (/** @type {string} */ words) =>
    words.split(/(?<= )(--?[a-z]\S*)/i).map((part, i) => (i % 2 ? span("flag", part) : part));
  return text
    .split(/`([^`]+)`/)
    .flatMap((part, i) => (i % 2 ? element("code", {}, withFlags(part)) : withFlags(part)));
}

/**
 * Runs `draw`, and gives the focus back to the control that had it.
 * @param {() => void} draw
 * @param {() => HTMLElement | null} heir What gets the focus if that control is gone.
 */
export function keepingFocus(draw, heir) {
  const focused = document.activeElement;
  const key = CSS.escape(focused?.getAttribute("data-key") ?? "");
  draw();
  if (focused === document.body || document.activeElement !== document.body) return;
  const successor = document.querySelector(`[data-key="${key}"]`) ?? heir();
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
}
