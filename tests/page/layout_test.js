// What must be in sight, and whole, on a desk and on a phone.

import assert from "node:assert/strict";
import { test } from "node:test";
import { boxOf, cutTexts, kDesk, kPhone, numbersIn, visit } from "./browser.js";
import { constant, demo, jsonOf, link, pageOf } from "./builds.js";

const report = pageOf(...demo());

for (const [screen, viewport] of Object.entries({ desk: kDesk, phone: kPhone })) {
  test(`on a ${screen}, the first screen says what happened and what to do`, async () => {
    const cases = {
      [report]: jsonOf(...demo()).diagnoses[0].advice,
      [pageOf("show", demo()[1])]: jsonOf("show", demo()[1]).savings[0].advice,
    };
    for (const [url, advice] of Object.entries(cases)) {
      const use = async (/** @type {import("playwright-core").Page} */ page) => {
        assert.ok((await page.locator(".next").innerText()).includes(advice.replaceAll("`", "")));
        for (const part of ["h1", ".next"]) assert.ok((await boxOf(page.locator(part))).isInView);
      };
      await visit(url, use, { viewport });
    }
  });

  test(`on a ${screen}, no name, figure or sentence is cut`, () =>
    visit(
      `${report}#by=symbol&finding=${jsonOf(...demo()).findings[0].kind}`,
      async (page) => {
        const parts = [".build", ".rows .label", ".tile > *", ".finding li > *", ".matrix th"];
        for (const part of parts) {
          assert.ok((await page.locator(part).count()) > 1, part);
          assert.deepEqual(await cutTexts(page.locator(part)), []);
        }
        for (const figure of await page.locator(".tile .figure").allInnerTexts())
          assert.match(figure, /^([+−][\d.]+k? ?)+$/);
        const width = await page.evaluate(() => document.documentElement.scrollWidth);
        assert.ok(width <= viewport.width);
      },
      { viewport },
    ));

  test(`on a ${screen}, the matrix keeps its heads, and has the dtypes that matter`, () =>
    visit(
      report,
      async (page) => {
        /** @type {Map<string, number>} */
        const changes = new Map();
        for (const { dtype, delta } of jsonOf(...demo()).rows)
          changes.set(dtype, (changes.get(dtype) ?? 0) + Math.abs(delta));
        const ranked = [...changes].sort((a, b) => b[1] - a[1]);
        const heads = await page.locator(".matrix thead button").allInnerTexts();
        for (const [dtype] of ranked.slice(0, 2)) assert.ok(heads.includes(dtype), dtype);
        for (const dtype of heads) assert.ok((changes.get(dtype) ?? 0) > 250, dtype);
        assert.ok((await boxOf(page.locator(".matrix table"))).right <= viewport.width);

        // A row's cells, with that of the other dtypes, still add up to its sum.
        const row = page.locator(".matrix tbody tr").first();
        const titles = await row
          .locator(".cell, .others")
          .evaluateAll((all) => all.map((cell) => cell.getAttribute("title")).join());
        const parts = numbersIn(titles.match(/\([+−]?[\d,]+\)/g)?.join(" ") ?? "");
        const [sum] = numbersIn(await row.locator(".sum").innerText());
        assert.equal(
          parts.reduce((a, b) => a + b),
          sum,
        );

        await page
          .locator(".matrix tbody tr")
          .nth(4)
          .evaluate((it) => it.scrollIntoView());
        assert.ok((await boxOf(page.locator(".matrix thead button").first())).isInView);
      },
      { viewport },
    ));
}

test("long paths and names show the part in which they differ", () => {
  const deep = "a_folder_with_a_long_name/".repeat(4);
  const argument = "some::library::of::types::".repeat(4);
  const names = ["left", "right"].map((side) => `mix<${argument}${side}::Channel>(int)`);
  const builds = ["before", "after"].map((name, i) =>
    link(`${deep}${name}/${deep}app`, names.map((it) => constant(it, 100 + i)).join("")),
  );
  return visit(
    `${pageOf(...builds)}#by=symbol`,
    async (page) => {
      assert.deepEqual(await page.locator(".build b").allInnerTexts(), ["before/", "after/"]);
      assert.deepEqual(await cutTexts(page.locator(".build")), []);
      const labels = await page.locator(".rows .label", { hasText: "mix<" }).allInnerTexts();
      assert.deepEqual(labels.map((label) => label.match(/left|right/)?.[0]).sort(), [
        "left",
        "right",
      ]);
    },
    { viewport: kPhone },
  );
});
