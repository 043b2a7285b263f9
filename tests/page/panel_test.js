// A symbol's panel.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { back, visit } from "./browser.js";
import { demo, pageOf, sizediff, write } from "./builds.js";

/**
 * The second build has more code before `target` and in it, so that all its addresses differ.
 * @param {string} name
 * @param {number} nops
 */
function program(name, nops) {
  const source = write(
    `${name}/app.c`,
    `#include <stdlib.h>
    int counter;
    void before(void) { asm(".rept ${nops * 40}; nop; .endr"); }
    int twin_a(int x) { return x * 1234567 + counter / (x + 99) + x % 1001; }
    int twin_b(int x) { return x * 1234567 + counter / (x + 99) + x % 1001; }
    int target(int x) {
      if (x < 0) abort();
      asm(".rept ${nops}; nop; .endr");
      return twin_a(x) + counter;
    }
    int main(int count, char** words) { before(); return target(count) + twin_b(count); }`,
  );
  const stem = source.slice(0, -2);
  execFileSync("cc", ["-O0", "-g", "-c", source, "-o", `${stem}.o`]);
  execFileSync("cc", [`${stem}.o`, "-o", `${stem}.elf`, `-Wl,-Map=${stem}.map`]);
  return `${stem}.elf`;
}

const builds = [program("one", 1), program("two", 4)];
const report = pageOf(...builds);

test("a panel names the object, the source, the duplicates and the referrers, and links to them", () =>
  visit(`${report}#panel=twin_a`, async (page) => {
    const panel = page.getByRole("dialog");
    assert.match(await panel.locator("dl").innerText(), /app\.o[^]*app\.c/);
    assert.deepEqual(await panel.getByLabel("Duplicates").locator("li").allInnerTexts(), [
      "twin_b",
    ]);
    await panel.getByLabel("Referred to by").getByRole("button", { name: "target" }).click();
    assert.equal(await panel.locator("h2").innerText(), "target");
    await back(page);
    assert.equal(await panel.locator("h2").innerText(), "twin_a");
  }));

test("the disassembly of a moved function differs only in the planted instructions", () =>
  visit(`${report}#panel=target`, async (page) => {
    assert.deepEqual(await page.locator(".come").allInnerTexts(), ["nop", "nop", "nop"]);
    assert.equal(await page.locator(".gone").count(), 0);
    assert.match(await page.locator(".listing").innerText(), /<twin_a>[^]*<counter>/);
    assert.match(
      await page.locator(".part-of-code", { hasText: "error path" }).innerText(),
      /<abort>/,
    );
  }));

test("a snapshot's panel has all but the disassembly", () => {
  const snapshot = `${builds[0]}.snapshot`;
  sizediff("snapshot", builds[0], "-o", snapshot);
  return visit(`${pageOf(snapshot, builds[1])}#panel=target`, async (page) => {
    assert.match(await page.getByLabel("Referred to by").innerText(), /main/);
    assert.equal(await page.locator(".listing").count(), 0);
  });
});

test("a kernel's panel gives the evidence for its labels, and its code by dtype", () =>
  visit(`${pageOf(...demo())}#by=symbol&search=native::relu_out(`, async (page) => {
    await page.locator(".rows .row").first().click();
    assert.match(
      await page.locator(".labels").innerText(),
      /aten::relu\.out\s*by \w+[^]*float32\s*by switch case \(its default reports/,
    );
    assert.ok((await page.locator(".part-of-code .dtype").allInnerTexts()).includes("float32"));
  }));
