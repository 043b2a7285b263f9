// Reads the data, and draws the page for the view in the URL whenever that changes.

/** @import { PageData } from "./data.js" */
/** @import { Go, View } from "./view.js" */
import { drawCauses } from "./causes.js";
import { div, element, fill, keepingFocus } from "./dom.js";
import { entriesIn, sumEntries } from "./entries.js";
import { Explorer } from "./explorer.js";
import { drawAlarms, drawHeader, drawNotices } from "./header.js";
import { drawMatrix } from "./matrix.js";
import { Panel } from "./panel.js";
import { readPayload } from "./payload.js";
import { drawSavings } from "./savings.js";
import { drawRegions, drawVerdict } from "./verdict.js";
import { fragmentOf, parseView } from "./view.js";
import { drawWaterfall } from "./waterfall.js";

/**
 * All that depends on the measure alone.
 * @param {PageData} data
 * @param {View} view
 * @param {Go} go
 */
function drawSummary(data, view, go) {
  const entries = entriesIn(data, view.measure);
  return [
    ...drawAlarms(data),
    drawVerdict(data, view, sumEntries(data, entries), go),
    ...drawNotices(data),
    drawRegions(data),
    div("why", drawWaterfall(data, view, entries, go), drawCauses(data, go)),
    drawSavings(data, go),
    drawMatrix(data, view, entries, go),
  ];
}

/** @param {PageData} data */
function showReport(data) {
  let fragment = "";
  let measure = "";

  /** @type {Go} */
  const go = (change, { replace = false, reveal = false } = {}) => {
    const view = parseView(data, location.hash);
    // Opened rows are known by their place in the tree.
    const toggled = change.by || change.only || change.search !== undefined ? [] : view.toggled;
    const next = fragmentOf(data, { ...view, toggled, ...change });
    if (replace) location.replace(next);
    else location.hash = next;
    update();
    if (reveal) explorer.reveal();
  };

  const summary = div("summary");
  const explorer = new Explorer(data, go);
  const panel = new Panel(data, go);
  const update = () => {
    const view = parseView(data, location.hash);
    if (fragmentOf(data, view) === fragment) return;
    fragment = fragmentOf(data, view);
    keepingFocus(() => {
      if (view.measure !== measure) fill(summary, drawSummary(data, view, go));
      explorer.show(view);
    });
    measure = view.measure;
    panel.show(view);
  };

  const footer = element(
    "footer",
    {},
    `Made by sizediff ${data.report.sizediff_version}. Sizes are in bytes; k is 1,000.`,
  );
  fill(
    document.body,
    drawHeader(data),
    element("main", {}, summary, explorer.element),
    footer,
    panel.element,
  );
  window.addEventListener("hashchange", update);
  update();
  const { only, search } = parseView(data, location.hash);
  if (search || Object.keys(only).length > 0) explorer.reveal();
}

document.body.className = "loading";
readPayload(document.getElementById("data")?.textContent ?? "").then(showReport, (error) => {
  document.body.className = "";
  throw error;
});
