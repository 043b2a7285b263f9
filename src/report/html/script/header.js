// The top of the page: which builds these are, and whatever is broken.

/** @import { Build, Finding, PageData } from "./data.js" */
/** @import { Child } from "./dom.js" */
import { findingsOfRegion } from "./data.js";
import { button, div, element, sentence, span } from "./dom.js";
import { counted, linesBelow, percent, withSign } from "./format.js";

function switchTheme() {
  const root = document.documentElement;
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? preferred) === "dark" ? "light" : "dark";
}

/** @param {Build} build */
function buildName({ path }) {
  const start = Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1;
  return element(
    "span",
    { class: "build", title: path },
    span("folder", path.slice(0, start)),
    span("file", path.slice(start)),
  );
}

/** @param {PageData} data */
export function drawHeader({ report }) {
  const builds = report.old ? [report.old, report.new] : [report.new];
  const facts = new Set(
    builds.flatMap((build) => [
      build.processor,
      ...build.gpu.map((code) => code.architecture),
      ...build.runtimes,
      build.linker,
    ]),
  );
  return element(
    "header",
    {},
    span("brand", span("mark"), "sizediff"),
    div("builds", report.old && [buildName(report.old), span("arrow", "→")], buildName(report.new)),
    div(
      "facts",
      [...facts].map((fact) => fact && span("tag", fact)),
    ),
    button({ class: "theme", title: "Light or dark", "aria-label": "Light or dark" }, switchTheme),
  );
}

/**
 * @param {string} level
 * @param {string} title
 * @param {...(Child | Child[])} body
 */
function notice(level, title, ...body) {
  return div(`notice ${level}`, element("strong", {}, title), div("body", ...body));
}

/**
 * The first sentence, and the others on demand, so that the answer stays on the first screen.
 * @param {string[]} sentences
 */
function foldedList([first, ...others]) {
  if (others.length === 0) return sentence(first);
  return element(
    "details",
    {},
    element("summary", {}, sentence(first)),
    others.map((text) => element("p", {}, sentence(text))),
  );
}

/** @param {Finding[]} findings */
export function findingList(findings) {
  const item = (/** @type {Finding} */ finding) =>
    element(
      "li",
      {},
      element("b", {}, `${withSign(finding.delta)}: `),
      sentence(finding.summary),
      linesBelow(finding).map((line) => span("item", line)),
    );
  return findings.length > 0 && element("ul", {}, findings.map(item));
}

/** @param {PageData} data */
export function drawAlarms(data) {
  const { report } = data;
  const listed = new Set();
  const listOnce = (/** @type {Finding[]} */ findings) => {
    const key = JSON.stringify(findings);
    return !listed.has(key) && listed.add(key) && findingList(findings);
  };
  const overflows = report.new.regions
    .filter((region) => region.used > region.length)
    .map(({ name, used, length }) =>
      notice(
        "alarm",
        "Overflow",
        `${name} is over by ${counted(used - length, "byte")}.`,
        listOnce(findingsOfRegion(data, name)),
      ),
    );
  const breaches = report.budgets
    .filter((budget) => budget.status !== "met")
    .map(({ status, summary, findings }) => {
      const [level, title] =
        status === "accepted" ? ["warning", "Over budget, accepted"] : ["alarm", "Over budget"];
      return notice(level, title, sentence(summary), listOnce(findings));
    });
  const nearlyFull = report.new.regions
    .filter(({ name }) => data.regionsInTrouble.includes(name))
    .map(({ name, used, length }) => {
      const list = listOnce(findingsOfRegion(data, name));
      return (
        list && notice("warning", "Nearly full", `${name} is ${percent(used, length)} full.`, list)
      );
    });
  return [
    ...overflows,
    ...breaches,
    ...nearlyFull,
    report.accepted && notice("warning", "Reason for accepting", report.accepted),
  ];
}

/** @param {PageData} data */
export function drawNotices({ report }) {
  const met = report.budgets.filter((budget) => budget.status === "met");
  const gpuCode = [...(report.old?.gpu ?? []), ...report.new.gpu];
  return [
    gpuCode.some((code) => code.shares) &&
      notice("note", "GPU code", "A kernel's figure is its share of the compressed size."),
    report.filters.length > 0 &&
      notice("note", "Filtered", `Below the totals, only ${report.filters.join(" and ")} counts.`),
    report.warnings.length > 0 &&
      notice("warning", counted(report.warnings.length, "warning"), foldedList(report.warnings)),
    met.length > 0 &&
      notice("note", "Within budget", foldedList(met.map((budget) => budget.summary))),
  ];
}
