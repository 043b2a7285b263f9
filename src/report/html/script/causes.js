// The likely causes with their advice, and the evidence of a cause or a finding.

/** @import { Diagnosis, Evidence, Finding, PageData } from "./data.js" */
/** @import { Go } from "./view.js" */
import { button, card, div, element, sentence, span } from "./dom.js";
import { belowTitle, linesBelow, titleOf, withCommas, withSign } from "./format.js";
import { withPlainLambdas } from "./names.js";
import { panelOf } from "./view.js";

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
        ? button(
            { class: "link", title: symbol },
            () => go(panelOf(symbol)),
            withPlainLambdas(text),
          )
        : element("span", { title: text }, sentence(text)),
      (remark || location) && span("remark", [remark, location].filter(Boolean).join(", ")),
      typeof bytes === "number" && span("figure", figure(bytes)),
    ),
  );
  return element("ul", { class: "evidence" }, items);
}

/** @param {Finding[]} findings */
export function findingList(findings) {
  const item = (/** @type {Finding} */ finding) =>
    element(
      "li",
      {},
      element("b", {}, `${withSign(finding.delta)}: `),
      sentence(finding.summary),
      linesBelow(finding).map((line) => span("item", withPlainLambdas(line))),
    );
  return findings.length > 0 && element("ul", { class: "findings" }, findings.map(item));
}

/**
 * @param {Diagnosis} diagnosis
 * @param {string} measure
 * @param {Go} go
 */
function drawCause({ kind, basis, summary, advice, evidence, saving }, measure, go) {
  return element(
    "article",
    { class: "cause" },
    div(
      "line",
      element("h3", {}, titleOf(kind)),
      basis ? span("pill same", basis) : null,
      saving
        ? span(
            "pill shrank",
            `saves about ${withCommas(saving)}${measure === "load" ? "" : " of load"}`,
          )
        : null,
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
 * Causes are of code and constants, and say nothing of RAM. Two are of one measure's own rounding
 * and overhead.
 * @param {PageData} data
 * @param {string} measure
 */
export function causesIn({ report }, measure) {
  if (measure === "ram") return [];
  // For one build, a saving of the same kind says it all.
  const planned = !report.old && report.together?.measure === measure;
  const offered = planned ? (report.savings ?? []).map(({ kind }) => kind) : [];
  const isOfMemory = measure === "load" && report.new.regions.length > 0;
  return report.diagnoses.filter(({ kind }) => {
    if (kind === "page-rounding") return measure === report.measure && !isOfMemory;
    if (kind === "archive-overhead" && report.old) return measure === report.measure;
    return !offered.includes(kind.replace(/^no-/, ""));
  });
}

/**
 * @param {PageData} data
 * @param {string} measure
 * @param {Go} go
 */
export function drawCauses(data, measure, go) {
  const causes = causesIn(data, measure).map((diagnosis) => drawCause(diagnosis, measure, go));
  const title = data.report.old ? "Likely causes" : "What could be smaller";
  return causes.length > 0 && card("causes", title, null, div("causes", causes));
}
