// A symbol's panel.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { back, numbersIn, search, visit } from "./browser.js";
import { compile, constant, demo, jsonOf, link, pageOf, sizediff, write } from "./builds.js";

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
    assert.match(
      await page.getByLabel("Disassembly").innerText(),
      /app\.elf\.snapshot is a snapshot/,
    );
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
    const name = await page.locator(".row.active .label").getAttribute("title");
    /** @type {any[]} */
    const rows = jsonOf(...demo(), "--by", "dtype", "--filter", `symbol=${name}`).rows;
    const shown = await page.locator(".dtypes tbody tr").allInnerTexts();
    assert.ok(rows.length > 2);
    assert.deepEqual(
      shown
        .map((line) =>
          line.replaceAll(",", "").replace("+", "").replace("−", "-").split(/\s+/).join(),
        )
        .sort(),
      rows.map((row) => [row.dtype, row.old, row.new, row.delta].join()).sort(),
    );
  }));

test("a panel says why it has no disassembly", async () => {
  /** @type {[string, RegExp][]} */
  const cases = [
    [`${report}#panel=twin_a`, /same size in both builds/],
    [`${pageOf(...builds, "--quick")}#panel=target`, /--quick/],
  ];
  for (const [url, reason] of cases) {
    await visit(url, async (page) =>
      assert.match(await page.getByLabel("Disassembly").innerText(), reason),
    );
  }
});

test("a panel gives the line at which a library is called", () =>
  visit(`${report}#panel=target`, async (page) => {
    assert.match(
      await page.getByLabel("Uses from libraries").innerText(),
      /abort\s+at \S*app\.c:7/,
    );
  }));

test("static functions of one name each have their own panel", () => {
  const unit = (/** @type {string} */ name, /** @type {string} */ code) =>
    `static void Eval(void) { asm("${code}"); }\nvoid ${name}(void) { Eval(); }`;
  const pair = [
    ["", ".rept 30; cld; .endr"],
    [".rept 78; nop; .endr", ".rept 9; cld; .endr"],
  ].map(([conv, pool], i) =>
    compile(`eval${i}`, {
      "conv.c": unit("conv", conv),
      "pool.c": unit("pool", pool),
      "main.c": "int main(void) { return 0; }",
    }),
  );
  const url = pageOf(...pair, "--filter", "content=code");
  return visit(`${url}#by=source,symbol&search=Eval`, async (page) => {
    const panel = page.getByRole("dialog");
    const delta = async () => numbersIn(await panel.locator(".sizes .pill").innerText())[0];
    await page.locator(".rows .row", { hasText: /^Eval.*\+78$/ }).click();
    assert.equal(await delta(), 78);
    assert.deepEqual(await panel.locator(".come, .gone").allInnerTexts(), Array(78).fill("nop"));
    assert.deepEqual(await panel.getByLabel("Referred to by").locator("li").allInnerTexts(), [
      "conv",
    ]);
    await panel.getByLabel("Others of this name").getByRole("button", { name: "pool.c" }).click();
    assert.equal(await delta(), -21);
    assert.deepEqual(await panel.locator(".come, .gone").allInnerTexts(), Array(21).fill("cld"));

    await page.goto(`${url}#by=symbol&search=Eval`);
    await page.locator(".rows .row", { hasText: "+57" }).click();
    assert.equal(await delta(), 57);
    assert.equal(await panel.locator(".listing").count(), 0);
    await panel
      .getByLabel("2 symbols have this name")
      .getByRole("button", { name: "conv.c" })
      .click();
    assert.equal(await delta(), 78);
  });
});

test("a symbol is tagged as added only where the old build lacks all of it", async () => {
  await visit(
    `${pageOf(...demo())}#by=dtype,symbol&operator=aten::mul.out&search=mul_out(`,
    async (page) => {
      const rows = await page.locator(".rows .row[aria-level='2']").evaluateAll((all) =>
        all.map((row) => ({
          symbol: row.querySelector(".label")?.getAttribute("title"),
          isNewHere: row.querySelector(".old")?.textContent === "0",
          isTagged: row.querySelector(".added") !== null,
        })),
      );
      const names = execFileSync("nm", ["-C", demo()[0]], { encoding: "utf8" });
      assert.match(names, /native::mul_out\(/);
      const kernel = rows.filter(({ symbol }) => /^[\w:]+::mul_out\([^()]*\)$/.test(symbol ?? ""));
      assert.ok(kernel.some(({ isNewHere }) => isNewHere));
      assert.ok(!kernel.some(({ isTagged }) => isTagged));
    },
  );
  const pair = [constant("kept", 10), constant("kept", 10) + constant("fresh", 300)].map(
    (assembly, i) => link(`fresh${i}/app`, assembly),
  );
  await visit(`${pageOf(...pair)}#by=symbol`, async (page) =>
    assert.match(await page.locator(".row:has(.added)").innerText(), /^fresh/),
  );
});

test("a lambda has one number in a row, a panel's title and its whole name", () => {
  const scope = "a_namespace_with_a_long_name::and_another_within_it_that_is_longer_still";
  const build = compile("lambda", {
    "app.cpp": `namespace ${scope} {
      inline int run(int x) { return [](int y) { return y; }(x) + [](int y) { return y * 77; }(x); } }
      int main(int count, char**) { return ${scope}::run(count); }`,
  });
  return visit(`${pageOf("show", build)}#by=symbol`, async (page) => {
    await search(page, "{lambda#2}");
    await page.locator(".rows .row").click();
    for (const part of ["h2", ".full-name"]) {
      const name = await page.getByRole("dialog").locator(part).innerText();
      assert.deepEqual(name.match(/lambda[^}]*/g), ["lambda#2"]);
    }
  });
});

test("a symbol above other levels opens its panel, and its arrow its rows", () =>
  visit(`${report}#by=symbol,content`, async (page) => {
    const row = page.locator(".rows .row", { hasText: "target" });
    await row.locator(".twisty").click();
    assert.equal(await row.getAttribute("aria-expanded"), "true");
    await page.keyboard.press("ArrowLeft");
    assert.equal(await row.getAttribute("aria-expanded"), "false");
    await row.locator(".label").click();
    assert.equal(await page.getByRole("dialog").locator("h2").innerText(), "target");
  }));
