// The reader's place, and the keyboard's, stay where they were.

/** @import { Locator, Page } from "playwright-core" */
import assert from "node:assert/strict";
import { test } from "node:test";
import { back, boxOf, search, tableTotal, visit } from "./browser.js";
import { demo, jsonOf, pageOf } from "./builds.js";

const report = pageOf(...demo());
const kLaptop = { width: 1280, height: 620 };

/**
 * How far the window and the table are scrolled, and the rows that show.
 * @param {Page} page
 */
function placeIn(page) {
  return page.locator(".table").evaluate((table) => ({
    window: Math.round(scrollY),
    table: table.scrollTop,
    rows: [...table.querySelectorAll(".rows .row")].map((row) => row.textContent),
    active: table.getAttribute("aria-activedescendant"),
  }));
}

/**
 * @param {Page} page
 * @param {string[]} keys
 */
async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

/**
 * A locator's own click may scroll first.
 * @param {Page} page
 * @param {Locator} target
 */
async function clickInPlace(page, target) {
  const { top, left } = await boxOf(target);
  await page.mouse.click(Math.round(left + 5), Math.round(top + 5));
}

/** @param {Page} page */
function levelsIn(page) {
  return page.locator(".head .name").innerText();
}

/** @param {Page} page */
function focusIn(page) {
  return page.evaluate(() => document.activeElement?.className);
}

test("clearing a search brings back the open rows and the place", () =>
  visit(`${report}#by=object,symbol`, async (page) => {
    await press(page, "ArrowDown", "ArrowRight", "PageDown", "PageDown", "/");
    const before = await placeIn(page);
    assert.ok(before.table > 0 && before.window > 0);
    await search(page, "relu");
    await page.locator(".rows .twisty").first().dispatchEvent("click");
    await search(page, "nothing has this name");
    await search(page, "");
    assert.deepEqual(await placeIn(page), before);
  }));

test("Back finds a panel, and then the table, as they were left", () =>
  visit(
    `${report}#by=operator,symbol`,
    async (page) => {
      await press(page, "ArrowRight", "ArrowDown");
      const before = await placeIn(page);
      await press(page, "Enter");
      const sheet = page.locator(".sheet");
      const top = await sheet.evaluate((node) => ((node.scrollTop = 300), node.scrollTop));
      assert.equal(top, 300);
      await sheet.locator(".symbols .link").first().dispatchEvent("click");
      assert.equal(await sheet.evaluate((node) => node.scrollTop), 0);
      await back(page);
      assert.equal(await sheet.evaluate((node) => node.scrollTop), top);
      await back(page);
      assert.deepEqual(await placeIn(page), before);
    },
    { viewport: kLaptop },
  ));

test("the window follows the table's cursor", () =>
  visit(
    `${report}#by=symbol`,
    async (page) => {
      for (const key of [...Array(8).fill("ArrowDown"), "PageDown", "End", "PageUp", "Home"]) {
        await press(page, key);
        assert.ok((await boxOf(page.locator(".row.active"))).isInView, key);
      }
    },
    { viewport: kLaptop },
  ));

test("keys on a closed menu change its own level, whatever they pass", () =>
  visit(report, async (page) => {
    await page.getByLabel("Level 1").focus();
    // From operator, past dtype and instantiation.
    await press(page, "ArrowDown", "ArrowDown", "ArrowDown", "Tab");
    assert.equal(await levelsIn(page), "role › dtype › symbol");
    // The first letter alone means symbol.
    await page.keyboard.type("sec");
    await press(page, "Tab", "Tab");
    assert.equal(await levelsIn(page), "role › section › symbol");
    await page.keyboard.type("ob");
    await press(page, "Tab");
    assert.equal(await levelsIn(page), "role › section › symbol › object");
    assert.equal(await page.getByLabel("Level 4").inputValue(), "object");
  }));

test("the focus outlives a chip and a panel", () =>
  visit(`${report}#operator=aten::add.out&dtype=float32&panel=main`, async (page) => {
    await page.getByLabel("Close").click();
    assert.equal(await focusIn(page), "table");
    await page.getByLabel("Remove dtype").focus();
    await press(page, "Enter");
    assert.equal(await focusIn(page), "chip");
    await press(page, "Enter");
    assert.equal(await focusIn(page), "table");
  }));

test("a double click does what one click does", () =>
  visit(report, async (page) => {
    const [finding] = jsonOf(...demo()).findings;
    const tile = page.locator("button.tile:not(.group)").first();
    for (const [chips, first] of /** @type {const} */ ([
      [1, page.locator("button.step").first()],
      [3, tile],
    ])) {
      await first.click();
      // A driver's own double click comes apart on a busy machine.
      await tile.dispatchEvent("click", { detail: 2 });
      assert.equal(await page.locator(".chip").count(), chips);
      assert.equal(await page.getByRole("dialog").count(), 0);
      if (chips === 1) assert.equal((await tableTotal(page))[2], finding.delta);
    }
  }));

test("what is clicked stays under the pointer", () =>
  visit(`${report}#sort=new`, async (page) => {
    for (const measure of ["ram", "file"]) {
      const choice = page.locator(`[data-key="Measure ${measure}"]`);
      const { top } = await boxOf(choice);
      await clickInPlace(page, choice);
      assert.equal(await choice.getAttribute("aria-pressed"), "true");
      const now = (await boxOf(choice)).top;
      assert.ok(Math.abs(now - top) <= 1, `${measure}: from ${top} to ${now}`);
    }
    const { top } = await boxOf(page.locator(".treemap"));
    await clickInPlace(page, page.locator("button.tile:not(.group)").first());
    assert.equal(await page.locator(".chip").count(), 2);
    assert.ok(Math.abs((await boxOf(page.locator(".treemap"))).top - top) <= 1);
  }));

test("a link to a view of the table opens at the table, and at its row", () =>
  visit(report, async (page) => {
    assert.equal(await page.evaluate(() => scrollY), 0);
    await page.getByLabel("Level 1").selectOption("symbol");
    await page.locator(".table").focus();
    await press(page, "PageDown", "PageDown", "ArrowRight");
    const name = await page.locator(".row.active").innerText();
    const url = page.url();
    await page.goto("about:blank");
    await page.goto(url);
    assert.equal(await page.locator(".row.active").innerText(), name);
    assert.ok((await boxOf(page.locator(".row.active"))).isInView);
  }));
