// Finding one's way through the page.

import assert from "node:assert/strict";
import { test } from "node:test";
import { back, numbersIn, search, sumOf, tableRows, tableTotal, visit } from "./browser.js";
import { demo, jsonOf, pageOf } from "./builds.js";

const pair = demo();
const report = pageOf(...pair);
const json = jsonOf(...pair);
/** @type {any[]} */
const rows = json.rows;

test("a finding narrows the table to its bytes, and Back widens it", () =>
  visit(report, async (page) => {
    assert.ok(json.findings.length > 1);
    for (const [i, finding] of json.findings.entries()) {
      await page.locator("button.step").nth(i).click();
      assert.equal((await tableTotal(page))[2], finding.delta);
      await back(page);
      assert.deepEqual(await tableTotal(page), sumOf(rows));
    }
  }));

test("a cell narrows the table to its operator and dtype, and a chip takes one away", () =>
  visit(report, async (page) => {
    const add = rows.filter((row) => row.operator === "aten::add.out");
    await page.locator(".matrix").getByLabel("aten::add.out, float32").click();
    assert.deepEqual(await tableTotal(page), sumOf(add.filter((row) => row.dtype === "float32")));
    await page.getByLabel("Remove dtype").click();
    assert.deepEqual(await tableTotal(page), sumOf(add));
  }));

test("a tile narrows the table to its bytes", () =>
  visit(report, async (page) => {
    const tile = page.locator("button.tile:not(.group)").first();
    const title = (await tile.getAttribute("title")) ?? "";
    await tile.click();
    assert.deepEqual(await tableTotal(page), numbersIn(title.slice(title.lastIndexOf(": "))));
  }));

test("tiles have areas in proportion to their sizes, and fill the treemap", () =>
  visit(`${report}#by=content&area=size`, async (page) => {
    const areaOf = (/** @type {Element[]} */ all) =>
      all.map((node) => {
        const margin = node.matches(".tile") ? 2 : 0;
        const { width, height } = node.getBoundingClientRect();
        return (width + margin) * (height + margin);
      });
    const [whole] = await page.locator(".treemap").evaluateAll(areaOf);
    const tiles = await page.locator(".tile").evaluateAll(areaOf);
    const sizes = jsonOf("show", pair[1], "--by", "content").rows.map(
      (/** @type {any} */ row) => row.bytes,
    );
    for (const i of [0, 1, 2])
      assert.ok(Math.abs(tiles[i] / whole - sizes[i] / json.new.totals.load) < 0.002);
    assert.ok(Math.abs(tiles.reduce((a, b) => a + b) / whole - 1) < 0.002);
  }));

test("a search keeps what holds every word, in any case, and is one step back", () =>
  visit(report, async (page) => {
    await search(page, "ATEN::MUL");
    await search(page, "ATEN::MUL .RODATA");
    const filters = ["--filter", "operator=aten::mul*", "--filter", "section=.rodata"];
    assert.deepEqual(await tableTotal(page), sumOf(jsonOf(...pair, ...filters).rows));
    await search(page, "nothing (is [called this");
    assert.match(await page.locator(".foot").innerText(), /Nothing matches/);
    await back(page);
    assert.equal(await page.getByRole("searchbox").inputValue(), "");
    assert.deepEqual(await tableTotal(page), sumOf(rows));
  }));

test("a column's head sorts by it, and then in reverse", () =>
  visit(report, async (page) => {
    const sizes = async () => (await tableRows(page)).map(({ figures }) => figures[0]);
    const ascending = (await sizes()).sort((a, b) => a - b);
    const head = page.getByRole("columnheader", { name: "old" }).getByRole("button");
    await head.click();
    assert.deepEqual(await sizes(), ascending.toReversed());
    await head.click();
    assert.deepEqual(await sizes(), ascending);
  }));

test("a link brings back the same view", () =>
  visit(report, async (page) => {
    await page.getByLabel("Level 2").selectOption("role");
    await page.getByLabel("Level 3").selectOption("");
    await page.getByLabel("Add a level").selectOption("section");
    await page.locator("#explorer").getByRole("button", { name: "file", exact: true }).click();
    await page.locator(".rows .row", { hasText: "aten::add.out" }).click();
    const shown = await tableRows(page);
    const args = [
      "--measure",
      "file",
      "--filter",
      "operator=aten::add.out",
      "--filter",
      "role=error",
    ];
    const errors = shown.find(({ labels }) => labels.join() === "aten::add.out,error");
    assert.deepEqual(errors?.figures, sumOf(jsonOf(...pair, ...args).rows));
    await page.reload();
    await page.waitForSelector(".table .foot .name");
    assert.deepEqual(await tableRows(page), shown);
  }));

test("a fragment that makes no sense gives the first view", () =>
  visit(
    `${report}#measure=x&by=__proto__,,&sort=constructor&area=1&row=%ff&panel=nobody&%`,
    async (page) => {
      assert.deepEqual(await tableTotal(page), sumOf(rows));
      assert.equal(await page.getByRole("dialog").count(), 0);
    },
  ));

test("the keyboard alone leads from the matrix to a symbol's panel and back", () =>
  visit(report, async (page) => {
    const press = async (/** @type {string[]} */ ...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    for (let tabs = 0; (await page.locator(".matrix :focus").count()) === 0; tabs++) {
      assert.ok(tabs < 40);
      await press("Tab");
    }
    await press("ArrowDown", "ArrowRight");
    const cell = (await page.locator(".cell:focus").getAttribute("title")) ?? "";
    await press("Enter");
    assert.deepEqual(
      await tableTotal(page),
      numbersIn(cell.slice(cell.lastIndexOf(": "))).slice(0, 3),
    );
    await press("End", "Enter");
    const name = await page.locator(".row.active .label").innerText();
    assert.equal(await page.getByRole("dialog").locator("h2").innerText(), name);
    await press("Escape");
    await page.waitForFunction(() => !location.hash.includes("panel="));
    assert.equal(await page.locator(".table:focus").count(), 1);
  }));

test("a phone's screen holds the page's width", () =>
  visit(
    report,
    async (page) => {
      const excess = (/** @type {Element} */ root) => root.scrollWidth - root.clientWidth;
      assert.equal(await page.locator("html").evaluate(excess), 0);
      assert.ok(await page.locator(".rows .delta").first().isVisible());
    },
    { viewport: { width: 360, height: 740 } },
  ));

test("the theme follows the system's until it is switched", () =>
  visit(
    report,
    async (page) => {
      const brightness = async () =>
        numbersIn(await page.evaluate(() => getComputedStyle(document.body).backgroundColor))[0];
      assert.ok((await brightness()) < 50);
      await page.getByLabel("Light or dark").click();
      assert.ok((await brightness()) > 200);
    },
    { colorScheme: "dark" },
  ));

test("without its script the page shows the text report", () =>
  visit(
    report,
    async (page) =>
      assert.ok(numbersIn(await page.locator(".plain:visible").innerText()).includes(json.delta)),
    { javaScriptEnabled: false },
  ));
