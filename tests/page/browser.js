// Opens reports in headless Chromium, and reads them as they are drawn.

/** @import { BrowserContextOptions, Page } from "playwright-core" */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after } from "node:test";
import { chromium } from "playwright-core";

const browser = await chromium.launch({
  executablePath:
    process.env.CHROMIUM ??
    execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-quic"],
});
after(() => browser.close());

/**
 * Runs `use` on the drawn page. Whatever it does, the page must log nothing, throw nothing, open no
 * dialog and ask for nothing but itself.
 * @param {string} url
 * @param {(page: Page) => Promise<void>} use
 * @param {BrowserContextOptions} options
 */
export async function visit(url, use, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, ...options });
  /** @type {string[]} */
  const events = [];
  page.on("console", (message) => events.push(message.text()));
  page.on("pageerror", (error) => events.push(String(error.stack)));
  page.on("dialog", (dialog) => (events.push("a dialog"), dialog.dismiss()));
  page.on(
    "request",
    (request) => request.url().split("#")[0] === url.split("#")[0] || events.push(request.url()),
  );
  try {
    await page.goto(url);
    if (options.javaScriptEnabled !== false) await page.waitForSelector(".table .foot .name");
    await use(page);
  } finally {
    await page.close();
    assert.deepEqual(events, []);
  }
}

/**
 * The whole numbers in a text, such as 1,024 and −8.
 * @param {string} text
 */
export function numbersIn(text) {
  return (text.match(/[+−]?\d[\d,]*/g) ?? []).map((number) =>
    Number(number.replace("−", "-").replaceAll(",", "")),
  );
}

/**
 * Every row of the table, read by scrolling through it, with the labels of the rows above it.
 * @param {Page} page
 */
export async function tableRows(page) {
  const drawn = await page.locator(".table").evaluate((table) => {
    const rows = [];
    for (let top = 0; top === 0 || top < table.scrollHeight; top += table.clientHeight) {
      table.scrollTop = top;
      table.dispatchEvent(new Event("scroll"));
      for (const row of table.querySelectorAll(".rows .row")) {
        rows[Number(row.ariaRowIndex) - 2] = {
          level: Number(row.ariaLevel),
          label: row.querySelector(".label")?.getAttribute("title") ?? "",
          figures: [...row.querySelectorAll(".old, .new, .delta")]
            .map((cell) => cell.textContent)
            .join(" "),
        };
      }
    }
    table.scrollTop = 0;
    table.dispatchEvent(new Event("scroll"));
    return rows;
  });
  /** @type {string[]} */
  let labels = [];
  return drawn.map(({ level, label, figures }) => {
    labels = [...labels.slice(0, level - 1), label];
    return { labels, figures: numbersIn(figures) };
  });
}

/**
 * The figures of the table's last line.
 * @param {Page} page
 */
export async function tableTotal(page) {
  return numbersIn(await page.locator(".table .foot").innerText());
}

/**
 * Types into the search box, and waits for the view to follow.
 * @param {Page} page
 * @param {string} text
 */
export async function search(page, text) {
  await page.getByRole("searchbox").fill(text);
  await page.waitForFunction(
    (wanted) => new URLSearchParams(location.hash.slice(1)).get("search") === wanted,
    text,
  );
}

/**
 * Goes back, and waits for the page to have heard of it.
 * @param {Page} page
 */
export async function back(page) {
  await page.evaluate(
    () =>
      new Promise((resolve) => {
        const before = location.href;
        addEventListener("hashchange", (event) => event.oldURL === before && resolve(null));
        history.back();
      }),
  );
}

/**
 * Old, new and delta of the JSON's rows together.
 * @param {any[]} rows
 */
export function sumOf(rows) {
  return ["old", "new", "delta"].map((key) => rows.reduce((sum, row) => sum + row[key], 0));
}
