// The top of the page: which builds these are.

/** @import { PageData } from "./data.js" */
import { button, div, element, span } from "./dom.js";
import { contrastPaths } from "./names.js";

function switchTheme() {
  const root = document.documentElement;
  const preferred = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? preferred) === "dark" ? "light" : "dark";
}

/** @param {PageData} data */
export function drawHeader({ report }) {
  const builds = report.old ? [report.old, report.new] : [report.new];
  const facts = new Set(
    builds.flatMap((build) => [
      ...build.processor.split(", "),
      ...build.gpu.map((code) => code.architecture),
      ...build.runtimes,
      build.linker,
    ]),
  );
  const names = contrastPaths(builds.map(({ path }) => path)).map(({ start, own, end }, i) =>
    element("span", { class: "build", title: builds[i].path }, start, element("b", {}, own), end),
  );
  return element(
    "header",
    {},
    span("brand", span("mark"), "sizediff"),
    div("builds", names[0], names[1] && span("second", span("arrow", "→"), names[1])),
    div(
      "facts",
      [...facts].map((fact) => fact && span("tag", fact)),
    ),
    button({ class: "theme", title: "Light or dark", "aria-label": "Light or dark" }, switchTheme),
  );
}
