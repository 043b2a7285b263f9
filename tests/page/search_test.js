// Searching for what the page shows.

import assert from "node:assert/strict";
import { test } from "node:test";
import { search, tableRows, visit } from "./browser.js";
import { constant, demo, link, pageOf } from "./builds.js";

test("each of the most changed symbols is found by the name that its row shows", () =>
  visit(`${pageOf(...demo())}#by=symbol&sort=delta`, async (page) => {
    const { shortened, missed } = await page.evaluate(async () => {
      const labels = () => [...document.querySelectorAll(".rows .label.symbol")];
      const names = labels().map((label) => ({
        shown: label.firstChild?.textContent ?? "",
        whole: label.getAttribute("title") ?? "",
      }));
      const missed = [];
      for (const [i, { shown, whole }] of names.entries()) {
        const drawn = new Promise((done) => addEventListener("hashchange", done, { once: true }));
        location.replace(`#by=symbol&search=${encodeURIComponent(shown)}&step=${i}`);
        await drawn;
        const isFound = labels().some((label) => label.getAttribute("title") === whole);
        if (!isFound || document.querySelector(".narrowing .folded")) missed.push(shown);
      }
      return { shortened: names.filter((it) => !it.whole.includes(it.shown)).length, missed };
    });
    assert.ok(shortened > 10);
    assert.deepEqual(missed, []);
  }));

test("a template's arguments are one word, however they are spaced or shortened", () => {
  const names = ["2", "12", "32"].map((taps) => `dsp::fir<4, ${taps}>`);
  const nested = "dsp::run<dsp::detail::Window<7>, dsp::Gain>";
  const build = link("fir/app", [...names, nested].map((name) => constant(name, 100)).join(""));
  return visit(`${pageOf("show", build)}#by=symbol`, async (page) => {
    for (const [text, found] of Object.entries({
      "fir<4, 2>": [names[0]],
      "FIR<4,12>": [names[1]],
      ".rodata fir<4, 2>": [names[0]],
      "fir<4, 3>": [],
      "run<Window<...>, Gain>": [nested],
    })) {
      await search(page, text);
      assert.deepEqual(
        (await tableRows(page)).map(({ labels }) => labels[0]),
        found,
        text,
      );
    }
  });
});
