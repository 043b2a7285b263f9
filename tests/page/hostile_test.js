// Names that try to be more than text.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { marked } from "marked";
import { search, tableRows, visit } from "./browser.js";
import { constant, link, pageOf, sizediff, write } from "./builds.js";

const kNames = [
  "</script><script>alert(1)</script>",
  "</pre></title><img src=x onerror=alert(1)>",
  "<style>*{display:none}</style><!--",
  "' onmouseover='alert(1)",
  "[link](javascript:alert(1)) ![](x.png)",
  "a | b ` <b>c</b> `` #1 www.example.org",
  "&lt;&amp; {data} ${alert(1)} %0A&panel=x#y",
  "__proto__",
  `<i>${"long".repeat(100)}</i>`,
];
const folder = "<img src=x onerror=alert(1)> @someone";
const builds = [
  link("plain", ""),
  link(
    `${folder}/<svg onload=alert(1)>`,
    kNames.map((name, i) => constant(name, 100 + i)).join(""),
  ),
];
const args = [
  ...builds,
  "--by",
  "symbol",
  "--max-growth",
  "1",
  "--accept",
  `${kNames.join(" ")} @someone`,
];

test("hostile names are shown as they are, and do nothing", () =>
  visit(pageOf(...args), async (page) => {
    const labels = (await tableRows(page)).map(({ labels }) => labels[0]);
    for (const name of kNames) {
      await page.locator(".rows .row").nth(labels.indexOf(name)).click();
      assert.ok((await page.getByRole("dialog").innerText()).includes(name), name);
      assert.equal(await page.locator("body :is(img, svg, script, style, a, iframe)").count(), 0);
      await page.getByLabel("Close").click();
    }
    await search(page, kNames[0]);
    assert.deepEqual(await tableRows(page), [{ labels: [kNames[0]], figures: [0, 100, 100] }]);
    assert.match(await page.title(), /<svg onload=alert\(1\)>\.elf/);
  }));

test("hostile names add no element to the file itself", () =>
  visit(
    pageOf(...args),
    async (page) => {
      const tags = await page
        .locator("body *")
        .evaluateAll((all) => all.map((node) => node.localName));
      assert.deepEqual(tags, ["pre", "script", "script"]);
    },
    { javaScriptEnabled: false },
  ));

test("the page's policy lets no other script run", async () => {
  const html = readFileSync(new URL(pageOf(...args)), "utf8");
  const tampered = write(
    "tampered.html",
    html.replace("</body>", "<script>alert(1)</script></body>"),
  );
  await visit(pathToFileURL(tampered).href, async () => {}, { logs: /Content.Security.Policy/ });
});

test("rendered Markdown has no element, cell or mention that a name made", () => {
  const html = marked.parse(sizediff(...args, "--format", "markdown"), { async: false });
  const tags = new Set([...html.matchAll(/<(\w+)/g)].map(([, tag]) => tag));
  const ours =
    "blockquote br code details h3 h4 li p strong summary table tbody td th thead tr ul".split(" ");
  assert.deepEqual(
    [...tags].filter((tag) => !ours.includes(tag)),
    [],
  );
  assert.doesNotMatch(html.replace(/<code>.*?<\/code>/g, ""), /@|www\.|(?<!&)#\d/);
  assert.match(html, /www\.example\.org<\/code><\/td>\n<td[^>]*>0<\/td>\n<td[^>]*>105</);
});
