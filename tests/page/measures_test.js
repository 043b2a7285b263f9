// Each view of the page belongs to one measure.

/** @import { Page } from "playwright-core" */
import assert from "node:assert/strict";
import { test } from "node:test";
import { numbersIn, sumOf, switchTo, tableRows, tableTotal, visit } from "./browser.js";
import { demo, firmware, jsonOf, pack, pageOf } from "./builds.js";

const small = firmware("small", {});
const large = firmware("large", { table: 1700, state: 130, arena: 900 });

/**
 * In each measure, the page must say what the command line does when it is asked for that one.
 * @param {string[]} args
 * @param {string[]} measures
 */
function assertMeasures(args, measures) {
  return visit(`${pageOf(...args)}#by=region`, async (page) => {
    let rowCount = 0;
    for (const measure of measures) {
      const json = jsonOf(...args, "--measure", measure, "--by", "region");
      const what = `${args.slice(2).join(" ")} in ${measure}`;
      /** @type {{rows: any[], findings?: any[]}} */
      const { rows, findings } = json;
      rowCount += rows.length;
      await page.locator(`.measure[data-key="total ${measure}"]`).dispatchEvent("click");
      const shown = (await tableRows(page)).map(({ labels, figures }) => [labels, figures].join());
      const figuresOf = (/** @type {any} */ row) =>
        findings ? [row.old, row.new, row.delta] : [row.bytes];
      const expected = rows.map((row) => [row.region, figuresOf(row)].join());
      assert.deepEqual(shown.sort(), expected.sort(), what);
      const [title, ...steps] = await page.locator("h1, button.step .figure").allInnerTexts();
      const total = findings ? json.delta : rows.reduce((sum, row) => sum + row.bytes, 0);
      assert.equal(numbersIn(title)[0] ?? 0, Math.abs(total), what);
      if (findings) {
        const deltas = findings.map(({ delta }) => delta);
        assert.deepEqual(numbersIn(steps.join(" ")), deltas, what);
        assert.equal(await page.locator("button.step .text").count(), findings.length, what);
      }
    }
    assert.notEqual(rowCount, 0, args.join(" "));
  });
}

/** @param {Page} page */
async function openedOn(page) {
  return page.locator(".measure[aria-pressed='true'] .name").innerText();
}

test("under a filter for a region, every measure has the command line's figures", async () => {
  const measures = ["ram", "file", "stripped", "load"];
  for (const filter of ["region=RAM", "region=FLASH", "region=[none]"]) {
    await assertMeasures([small, large, "--filter", filter], measures);
  }
  await assertMeasures(["show", large, "--filter", "region=FLASH"], measures);
  const packages = [small, large].map((build, i) =>
    pack(`firmware${i}`, { "app.elf": build, "app.map": build.replace(/elf$/, "map") }),
  );
  for (const filter of ["region=RAM", "region=FLASH"]) {
    await assertMeasures([...packages, "--filter", filter], [...measures, "download"]);
  }
});

test("under filters of every other kind, every measure has the command line's figures", async () => {
  for (const filters of [
    ["operator=aten::mul*", "dtype=float*", "instantiation=*", "role=compute", "role=error"],
    ["content=data", "content=zero", "section=.bss", "section=.data*", "architecture=x86-64"],
    ["symbol=*e*", "template=*e*", "namespace=*e*", "source=*.cpp", "object=*.o*", "archive=*.a"],
  ]) {
    const args = [...demo(), ...filters.flatMap((filter) => ["--filter", filter])];
    assert.notEqual(jsonOf(...args, "--measure", "load", "--by", "region").rows.length, 0);
    await assertMeasures(args, ["ram", "file", "stripped", "load"]);
  }
});

test("a filter for RAM finds all that was planted there", () =>
  visit(pageOf(small, large, "--filter", "region=RAM", "--measure", "load"), async (page) => {
    await switchTo(page, "ram");
    assert.equal(await page.locator("h1").innerText(), "Grew by 430 bytes");
  }));

test("the causes and savings of load are not shown as those of ram", async () => {
  await visit(pageOf(...demo()), async (page) => {
    assert.equal(await page.locator("#causes").count(), 1);
    await switchTo(page, "ram");
    assert.equal(await page.locator("#causes").count(), 0);
    await page.locator(".next").getByRole("button", { name: "load", exact: true }).click();
    assert.equal(await page.locator("#causes").count(), 1);
  });
  /** @type {any[]} */
  const savings = jsonOf("show", demo()[1]).savings;
  assert.ok(savings.some(({ bytes, ram }) => bytes > 0 && ram === 0));
  await visit(pageOf("show", demo()[1]), async (page) => {
    const figures = async () =>
      numbersIn((await page.locator("#savings .pill.shrank").allInnerTexts()).join(" "));
    assert.deepEqual(
      await figures(),
      savings.map(({ bytes, ram }) => -(bytes || ram)),
    );
    await switchTo(page, "ram");
    const freed = savings.filter(({ ram }) => ram > 0).map(({ ram }) => -ram);
    assert.deepEqual(
      await figures(),
      freed.sort((a, b) => a - b),
    );
  });
});

test("where only RAM grew, the page opens on ram, grouped by what tells", () => {
  const args = [small, firmware("arena", { arena: 4500 })];
  return visit(pageOf(...args), async (page) => {
    assert.equal(await openedOn(page), "ram");
    assert.equal(await page.locator("h1").innerText(), "Grew by 4,000 bytes");
    assert.match(await page.title(), /^\+4,000 bytes of ram/);
    assert.deepEqual(await page.locator(".tile .name").allInnerTexts(), [".bss", "arena"]);
    await switchTo(page, "load");
    assert.equal(await page.getByLabel("Level 1").inputValue(), "archive");
    assert.deepEqual(await tableTotal(page), sumOf(jsonOf(...args).rows));
  });
});

test("the page opens on the memory that overflows, whichever grew more", async () => {
  const before = small.replace(/elf$/, "map");
  const cases = {
    ram: firmware("ram-over", { table: 7000, arena: 1000, ram: 1024 }),
    load: firmware("flash-over", { table: 8200, arena: 20_000, ram: 65_536 }),
  };
  for (const [measure, map] of Object.entries(cases)) {
    await visit(pageOf(before, map), async (page) => assert.equal(await openedOn(page), measure));
  }
  await visit(pageOf("show", cases.ram), async (page) => assert.equal(await openedOn(page), "ram"));
});

test("the page opens on the measure that was asked for, whatever overflows", async () => {
  const over = firmware("asked", { arena: 1000, ram: 1024 });
  for (const args of [
    [small.replace(/elf$/, "map"), over],
    ["show", over],
  ]) {
    await visit(pageOf(...args, "--measure", "load"), async (page) => {
      assert.equal(await openedOn(page), "load");
      assert.match(await page.locator(".alarm").innerText(), /RAM is over by/);
    });
  }
});
