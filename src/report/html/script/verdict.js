// The answer in one line, the totals of each measure, and the memory regions.

/** @import { Finding, PageData, Region } from "./data.js" */
/** @import { Go, View } from "./view.js" */
import { findingsOfRegion, knownMeasures } from "./data.js";
import { button, card, div, element, span } from "./dom.js";
import { deltaOf } from "./entries.js";
import { counted, percent, trend, withCommas, withSign } from "./format.js";
import { findingList } from "./header.js";

/** @type {Record<string, string>} */
const kMeanings = {
  load: "code and data that go to flash",
  ram: "what occupies RAM at run time",
  file: "every byte of the file",
  stripped: "the file after strip",
  download: "the package as it is packed",
};

/** @type {Record<string, string>} */
const kPhrases = {
  moved: "moved code and data",
  "operator-added": "new operators",
  "operator-removed": "removed operators",
  "library-added": "newly linked code",
  "library-removed": "code no longer linked",
  "error-paths": "error paths",
  "dtype-added": "new dtype cases",
  "dtype-removed": "removed dtype cases",
  "symbols-added": "new symbols",
  "symbols-removed": "removed symbols",
  resized: "resized code and data",
  "file-added": "new files",
  "file-removed": "removed files",
  "architecture-added": "new architectures",
  "architecture-removed": "removed architectures",
};

/**
 * The findings that do most in the direction of the change, and against it.
 * @param {PageData} data
 * @param {string} measure
 * @param {number} delta
 */
function gist(data, measure, delta) {
  const along = Math.sign(delta) || 1;
  const findings = data.byMeasure[measure].findings.toSorted((a, b) => along * (b.delta - a.delta));
  const first = findings[0];
  const last = findings[findings.length - 1];
  if (!first || first.delta === 0) return "";
  const name = (/** @type {typeof first} */ finding) =>
    element("b", {}, `${kPhrases[finding.kind] ?? finding.kind}\u00a0(${withSign(finding.delta)})`);
  const offsets = along * last.delta * -10 > along * first.delta;
  return [
    " The largest part is ",
    name(first),
    ...(offsets ? [", offset by ", name(last)] : []),
    ".",
  ];
}

/**
 * @param {PageData} data
 * @param {string} measure
 * @param {{old: number, new: number}} sizes
 */
function headline(data, measure, sizes) {
  const subject = `${data.report.filters.length > 0 ? "Filtered " : ""}${measure} size`;
  const eyebrow = div("eyebrow", subject, span("meaning", kMeanings[measure]));
  const note = data.targetsNotes[measure] !== "" && element("p", {}, data.targetsNotes[measure]);
  if (!data.report.old)
    return div("headline", eyebrow, element("h1", {}, counted(sizes.new, "byte")), note);
  const delta = deltaOf(sizes);
  const title =
    delta === 0
      ? ["No change"]
      : [
          delta > 0 ? "Grew by " : "Shrank by ",
          span(trend(delta), counted(Math.abs(delta), "byte")),
        ];
  const share =
    delta !== 0 &&
    sizes.old > 0 &&
    span(`pill ${trend(delta)}`, `${delta > 0 ? "▲" : "▼"} ${percent(delta, sizes.old)}`);
  const range =
    delta === 0
      ? `Both builds have ${counted(sizes.new, "byte")}.`
      : `From ${withCommas(sizes.old)} to ${withCommas(sizes.new)}.`;
  return div(
    "headline",
    eyebrow,
    div("title", element("h1", {}, title), share),
    element("p", {}, range, gist(data, measure, delta)),
    note,
  );
}

/**
 * @param {PageData} data
 * @param {string} measure
 * @param {View} view
 * @param {Go} go
 */
function measureButton({ report }, measure, view, go) {
  const sizes = { old: report.old?.totals[measure] ?? 0, new: report.new.totals[measure] ?? 0 };
  const delta = deltaOf(sizes);
  return button(
    {
      class: "measure",
      "data-key": `total ${measure}`,
      "aria-pressed": String(measure === view.measure),
      title: kMeanings[measure],
    },
    () => go({ measure }),
    span("name", measure),
    report.old
      ? span(`figure ${trend(delta)}`, withSign(delta))
      : span("figure", withCommas(sizes.new)),
    report.old && span("range", `${withCommas(sizes.old)} → ${withCommas(sizes.new)}`),
  );
}

/**
 * @param {PageData} data
 * @param {View} view
 * @param {{old: number, new: number}} sizes
 * @param {Go} go
 */
export function drawVerdict(data, view, sizes, go) {
  const totals = knownMeasures(data).map((measure) => measureButton(data, measure, view, go));
  return element(
    "section",
    { id: "verdict", "aria-label": "Verdict" },
    headline(data, view.measure, sizes),
    element("div", { class: "measures", role: "group", "aria-label": "Measure" }, totals),
  );
}

/**
 * @param {Region} region
 * @param {number | undefined} before How much of it the old build used, where that is known.
 * @param {Finding[]} findings
 */
function regionBar({ name, length, used }, before, findings) {
  const was = before ?? used;
  const scale = Math.max(length, used, was, 1);
  const over = used > length;
  const limited = Number.isSafeInteger(length);
  const stretch = (
    /** @type {string} */ kind,
    /** @type {number} */ from,
    /** @type {number} */ to,
  ) =>
    element("i", {
      class: kind,
      "--from": Math.min(from, to) / scale,
      "--size": Math.abs(to - from) / scale,
    });
  return div(
    "region",
    div(
      "line",
      element("b", {}, name),
      limited && length > 0 && span(over ? "over" : "", `${percent(used, length)} full`),
      before !== undefined && span(`change ${trend(used - was)}`, withSign(used - was)),
    ),
    div(
      "gauge",
      stretch("kept", 0, Math.min(used, was)),
      used !== was && stretch(trend(used - was), was, used),
      over && stretch("limit", length, used),
    ),
    div(
      "line small",
      span("", `${withCommas(used)} of ${limited ? withCommas(length) : "any size"}`),
      over
        ? span("change over", `${withCommas(used - length)} over`)
        : limited && span("change", `${withCommas(length - used)} free`),
    ),
    findings.length > 0 &&
      element(
        "details",
        { class: "small", open: findings.some(({ kind }) => kind === "moved") },
        element("summary", {}, used > was ? "Why it grew" : "Why it shrank"),
        findingList(findings),
      ),
  );
}

/** @param {PageData} data */
export function drawRegions(data) {
  const { report } = data;
  // The alarms have the findings of a region in trouble.
  const findingsOf = (/** @type {Region} */ { name }) =>
    data.regionsInTrouble.includes(name) ? [] : findingsOfRegion(data, name);
  // Of a build that tells of no regions, it is not known what it used.
  const olds = report.old?.regions.length ? report.old.regions : undefined;
  const regions = report.new.regions.map((region) => ({
    region,
    before: olds && (olds.find((old) => old.name === region.name)?.used ?? 0),
  }));
  const bars = regions
    .filter(({ region, before }) => region.used || before)
    .map(({ region, before }) => regionBar(region, before, findingsOf(region)));
  const empty = regions.length - bars.length;
  return (
    bars.length > 0 &&
    card(
      "regions",
      "Memory regions",
      empty > 0 && `and ${counted(empty, "empty region")}`,
      div("regions", bars),
    )
  );
}
