// The likely causes with their advice, and the evidence of a cause or a finding.

/** @import { Diagnosis, Evidence, PageData } from "./data.js" */
/** @import { Go } from "./view.js" */
import { button, card, div, element, sentence, span } from "./dom.js";
import { belowTitle, titleOf, withCommas } from "./format.js";
import { tokenOf } from "./view.js";

/**
 * @param {Evidence[]} evidence
 * @param {(bytes: number) => string} figure
 * @param {Go} go
 */
export function drawEvidence(evidence, figure, go) {
  const items = evidence.map(({ text, symbol, bytes, remark, location }) =>
    element(
      "li",
      {},
      symbol
        ? button({ class: "link", title: symbol }, () => go({ symbol: tokenOf(symbol) }), text)
        : element("span", { title: text }, sentence(text)),
      (remark || location) && span("remark", [remark, location].filter(Boolean).join(", ")),
      typeof bytes === "number" && span("figure", figure(bytes)),
    ),
  );
  return element("ul", { class: "evidence" }, items);
}

/**
 * @param {Diagnosis} diagnosis
 * @param {Go} go
 */
function drawCause({ kind, basis, summary, advice, evidence, saving }, go) {
  return element(
    "article",
    { class: "cause" },
    div(
      "line",
      element("h3", {}, titleOf(kind)),
      basis ? span("pill same", basis) : null,
      saving ? span("pill shrank", `saves about ${withCommas(saving)}`) : null,
    ),
    element("p", {}, sentence(belowTitle({ kind, summary }))),
    element("p", { class: "advice" }, sentence(advice)),
    evidence.length > 0 &&
      element(
        "details",
        {},
        element("summary", {}, "Evidence"),
        drawEvidence(evidence, withCommas, go),
      ),
  );
}

/**
 * @param {PageData} data
 * @param {Go} go
 */
export function drawCauses({ report }, go) {
  // For one build, a saving of the same kind says it all.
  const offered = report.old ? [] : (report.savings ?? []).map(({ kind }) => kind);
  const causes = report.diagnoses
    .filter(({ kind }) => !offered.includes(kind.replace(/^no-/, "")))
    .map((diagnosis) => drawCause(diagnosis, go));
  return (
    causes.length > 0 &&
    card(
      "causes",
      report.old ? "Likely causes" : "What could be smaller",
      null,
      div("causes", causes),
    )
  );
}
