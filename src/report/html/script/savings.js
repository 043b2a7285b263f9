// The plan of what could go.

/** @import { Lead, PageData, Saving } from "./data.js" */
/** @import { Go } from "./view.js" */
import { drawEvidence } from "./causes.js";
import { card, div, element, sentence, span } from "./dom.js";
import { titleOf, withCommas } from "./format.js";

/**
 * @param {Lead} item
 * @param {Go} go
 * @param {boolean} open
 */
function drawDetails({ evidence }, go, open) {
  return (
    evidence.length > 0 &&
    element(
      "details",
      { open },
      element("summary", {}, "Evidence"),
      drawEvidence(evidence, withCommas, go),
    )
  );
}

/**
 * @param {Saving} saving
 * @param {Go} go
 */
function drawSaving(saving, go) {
  const { kind, bytes, low, high, ram, summary, advice, risk, after } = saving;
  const figure = bytes > 0 ? withCommas(-bytes) : `${withCommas(-ram)} of RAM`;
  const range = `A rebuild saves ${withCommas(low)} to ${withCommas(high)}`;
  const first = after.length > 0 ? `, after ${after.map(titleOf).join(" and ")}` : "";
  return element(
    "article",
    { class: "cause" },
    div("line", element("h3", {}, titleOf(kind)), span("pill shrank", figure)),
    element("p", {}, sentence(summary), bytes > 0 && ` ${range}${first}.`),
    element("p", { class: "advice" }, sentence(advice)),
    risk && element("p", {}, sentence(risk)),
    drawDetails(saving, go, false),
  );
}

/**
 * @param {Lead} lead
 * @param {Go} go
 */
function drawLead(lead, go) {
  return element(
    "article",
    { class: "cause" },
    div("line", element("h3", {}, titleOf(lead.kind)), span("pill same", "worth a look")),
    element("p", {}, sentence(lead.summary)),
    drawDetails(
      lead,
      go,
      lead.evidence.some((item) => item.listed),
    ),
  );
}

/**
 * @param {PageData} data
 * @param {Go} go
 */
export function drawSavings({ report }, go) {
  const { savings = [], leads = [], limits = [], together } = report;
  if (!together || (savings.length + leads.length === 0 && !report.plan)) return null;
  return card(
    "savings",
    "What could go",
    together.summary,
    div(
      "causes",
      savings.map((saving) => drawSaving(saving, go)),
      leads.map((lead) => drawLead(lead, go)),
    ),
    ...limits.map((limit) => element("p", { class: "limit" }, limit)),
  );
}
