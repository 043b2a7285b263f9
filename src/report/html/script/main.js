// Reads the data, and draws the page for the view in the URL whenever that changes.

/** @import { PageData } from "./data.js" */
/** @import { Go, View } from "./view.js" */
import { drawCauses } from "./causes.js";
import { div, element, fill, keepingFocus } from "./dom.js";
import { entriesIn, sumEntries } from "./entries.js";
import { Explorer } from "./explorer.js";
import { drawHeader } from "./header.js";
import { drawMatrix } from "./matrix.js";
import { drawAlarms, drawNotices } from "./notices.js";
import { drawArchitectures, drawFiles } from "./package.js";
import { Panel } from "./panel.js";
import { readPayload } from "./payload.js";
import { Place, scrollWindowTo } from "./place.js";
import { drawRegions } from "./regions.js";
import { drawSavings } from "./savings.js";
import { drawAdvice, drawVerdict } from "./verdict.js";
import { changedView, fragmentOf, isOfTable, parseView } from "./view.js";
import { drawWaterfall } from "./waterfall.js";

/**
 * All that depends on the measure alone.
 * @param {PageData} data
 * @param {View} view
 * @param {Go} go
 */
function drawSummary(data, view, go) {
  const entries = entriesIn(data, view.measure);
  const sizes = sumEntries(data, entries);
  const waterfall = drawWaterfall(data, view, entries, go);
  const causes = drawCauses(data, view.measure, go);
  const savings = drawSavings(data, view.measure, go);
  const files = drawFiles(data, view, entries, go);
  const shares = div("why", files, drawArchitectures(data, view, entries, go));
  return [
    ...drawAlarms(data),
    drawVerdict(data, view, sizes, go),
    drawAdvice(data, view, sizes, go),
    ...drawNotices(data),
    drawRegions(data, go),
    !data.report.old && savings,
    data.isPackage && shares,
    div("why", waterfall, causes),
    !data.isPackage && shares,
    data.report.old && savings,
    drawMatrix(data, view, entries, go),
  ];
}

/** @param {PageData} data */
function showReport(data) {
  const place = new Place();
  let measure = "";

  /** @param {View} view */
  const draw = (view) => {
    const wasInPanel = panel.shown !== "";
    keepingFocus(
      () => {
        if (view.measure !== measure) fill(summary, drawSummary(data, view, go));
        explorer.show(view);
      },
      () => explorer.heir(),
    );
    measure = view.measure;
    panel.show(view, view.from ? explorer.tree?.nodeAt(view.from) : undefined);
    if (wasInPanel && document.activeElement === document.body)
      explorer.table.element.focus({ preventScroll: true });
  };

  /** @type {Go} */
  const go = (change, { replace = false, reveal = false } = {}) => {
    const next = fragmentOf(data, changedView(data, parseView(data, location.hash), change));
    if (next !== place.fragment) {
      if (replace) location.replace(next);
      else location.hash = next;
      place.hold(next, () => draw(parseView(data, next)));
    }
    if (reveal) explorer.reveal();
  };

  // By a link, or by Back or Forward.
  const arrive = () => {
    const view = parseView(data, location.hash);
    if (fragmentOf(data, view) === place.fragment) return;
    const top = place.leaveFor(fragmentOf(data, view));
    draw(view);
    if (top !== undefined) return scrollWindowTo(top);
    if (!isOfTable(data, view)) return;
    explorer.table.showLinkedRow(view);
    explorer.reveal();
    explorer.table.follow();
  };

  const summary = div("summary");
  const explorer = new Explorer(data, go);
  const panel = new Panel(data, go);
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
  window.addEventListener("hashchange", arrive);
  arrive();
}

document.body.className = "loading";
readPayload(document.getElementById("data")?.textContent ?? "").then(showReport, (error) => {
  document.body.className = "";
  throw error;
});
