// The controls above the treemap and the table.

/** @import { PageData } from "./data.js" */
/** @import { Go, View } from "./view.js" */
import { drawEvidence } from "./causes.js";
import { columnOf, shortLabel } from "./data.js";
import { button, div, element, sentence, span } from "./dom.js";
import { titleOf, withSign } from "./format.js";
import { findToken } from "./view.js";

/**
 * Buttons of which one is pressed.
 * @param {string} name
 * @param {string[]} options
 * @param {string} chosen
 * @param {(option: string) => void} choose
 */
export function drawChoice(name, options, chosen, choose) {
  const buttons = options.map((option) =>
    button(
      { "aria-pressed": String(option === chosen), "data-key": `${name} ${option}` },
      () => choose(option),
      option,
    ),
  );
  return element(
    "div",
    { class: "control", role: "group", "aria-label": name },
    span("caption", name),
    div("choice", buttons),
  );
}

/**
 * A menu for each level, and one more to add a level.
 * @param {PageData} data
 * @param {View} view
 * @param {Go} go
 */
export function drawGrouping(data, { by }, go) {
  const menus = [...by, ""].map((chosen, level) => {
    const options = data.dimensions
      .filter((name) => chosen || !by.includes(name))
      .map((name) => element("option", { value: name }, name));
    const none =
      (by.length > 1 || !chosen) && element("option", { value: "" }, chosen ? "(remove)" : "+");
    const menu = element(
      "select",
      {
        class: chosen ? "level" : "level add",
        "aria-label": chosen ? `Level ${level + 1}` : "Add a level",
        "data-key": `level ${level}`,
      },
      none,
      options,
    );
    menu.value = chosen;
    menu.addEventListener("change", () => {
      // A dimension that another level has changes places with this one.
      const next = by.map((name) => (name === menu.value ? chosen : name));
      next[level] = menu.value;
      go({ by: next.filter((name) => name) });
    });
    return menu;
  });
  return element(
    "div",
    { class: "control", role: "group", "aria-label": "Group by" },
    span("caption", "Group by"),
    menus,
  );
}

/**
 * What the view is narrowed to, and the evidence of its finding.
 * @param {PageData} data
 * @param {View} view
 * @param {Go} go
 */
export function drawNarrowing(data, view, go) {
  const chips = Object.entries(view.only).map(([dimension, token]) => {
    const { labels } = columnOf(data, dimension, view.measure);
    const id = findToken(labels, token);
    const label =
      dimension === "finding"
        ? titleOf(token)
        : shortLabel(data, { dimension, id, label: labels[id] ?? token });
    const others = Object.fromEntries(
      Object.entries(view.only).filter(([name]) => name !== dimension),
    );
    return button(
      { class: "chip", "aria-label": `Remove ${dimension} ${label}` },
      () => go({ only: others }),
      span("caption", dimension),
      span("label", label),
      "×",
    );
  });
  const finding = data.byMeasure[view.measure].findings.find(
    ({ kind }) => kind === view.only.finding,
  );
  return [
    chips.length > 0 &&
      div(
        "chips",
        span("caption", "Only"),
        chips,
        button({ class: "link" }, () => go({ only: {}, search: "" }), "Show all"),
      ),
    finding &&
      chips.length === 1 &&
      div(
        "finding",
        element("p", {}, sentence(finding.summary)),
        drawEvidence(finding.evidence, withSign, go),
      ),
  ];
}
