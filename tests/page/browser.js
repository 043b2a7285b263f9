// Opens reports in headless Chromium and Firefox, and reads them as they are drawn.

/** @import { Browser, BrowserContextOptions, Locator, Page } from "playwright-core" */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after } from "node:test";
import { chromium, firefox } from "playwright-core";

export const kDesk = { width: 1280, height: 900 };
export const kPhone = { width: 390, height: 740 };

/** @param {string} command */
function programOf(command) {
  return execFileSync("sh", ["-c", 'command -v "$0"', command], { encoding: "utf8" }).trim();
}

/** @type {Record<string, () => Promise<Browser>>} */
const kLaunchers = {
  chromium: () =>
    chromium.launch({
      executablePath: programOf(process.env.CHROMIUM ?? "chromium"),
      args: ["--disable-gpu", "--disable-quic"],
    }),
  // This channel drives a stock Firefox, through WebDriver BiDi.
  firefox: () =>
    firefox.launch({
      channel: "moz-firefox",
      executablePath: programOf(process.env.FIREFOX ?? "firefox-esr"),
      // Its pages cannot each have a theme, so all have the one that is not the default.
      firefoxUserPrefs: { "layout.css.prefers-color-scheme.content-override": 0 },
    }),
};

const browsers = await Promise.all(
  (process.env.BROWSERS?.split(" ") ?? Object.keys(kLaunchers)).map(async (name) => ({
    name,
    browser: await kLaunchers[name](),
    /** @type {Page[]} A new page costs more than most tests. */
    idle: [],
  })),
);
after(() => Promise.all(browsers.map(({ browser }) => browser.close())));

/**
 * @param {Page} page
 * @param {string} url
 * @param {(page: Page) => Promise<void>} use
 * @param {{runsScripts: boolean, logs?: RegExp}} expected
 */
async function watch(page, url, use, { runsScripts, logs }) {
  /** @type {string[]} */
  const events = [];
  const isOwn = (/** @type {string} */ other) =>
    other.split("#")[0] === url.split("#")[0] || other === "data:,";
  page.on("console", (message) => events.push(message.text()));
  page.on("pageerror", (error) => events.push(String(error.stack)));
  page.on("dialog", (dialog) => (events.push("a dialog"), dialog.dismiss()));
  page.on("request", (request) => isOwn(request.url()) || events.push(request.url()));
  try {
    await page.goto(url);
    if (runsScripts) await page.waitForSelector(".table .foot .name");
    await use(page);
  } finally {
    page.removeAllListeners();
    if (logs) assert.match(events.shift() ?? "", logs);
    assert.deepEqual(events, []);
  }
}

/**
 * Runs `use` on the drawn page in each browser. Whatever it does, the page must log nothing, throw
 * nothing, open no dialog and ask for nothing but itself.
 * @param {string} url
 * @param {(page: Page) => Promise<void>} use
 * @param {BrowserContextOptions & {logs?: RegExp}} options `logs` is one message that it must log.
 */
export async function visit(url, use, { viewport = kDesk, logs, ...others } = {}) {
  const isPlain = Object.keys(others).length === 0;
  const runsScripts = others.javaScriptEnabled !== false;
  // Firefox's scripts cannot be turned off for one page.
  const able = browsers.filter(({ name }) => runsScripts || name !== "firefox");
  const visits = able.map(async ({ name, browser, idle }) => {
    const page = (isPlain && idle.pop()) || (await browser.newPage(others));
    page.setDefaultTimeout(15_000);
    await page.setViewportSize(viewport ?? kDesk);
    try {
      await watch(page, url, use, { runsScripts, logs });
    } catch (error) {
      await page.close();
      throw Object.assign(/** @type {Error} */ (error), { browser: name });
    }
    if (!isPlain) return page.close();
    await page.goto("about:blank");
    idle.push(page);
  });
  for (const result of await Promise.allSettled(visits))
    if (result.status === "rejected") throw result.reason;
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
    (wanted) => new URLSearchParams(location.hash.slice(1)).get("search") === (wanted || null),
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
 * Where an element is in the window.
 * @param {Locator} locator
 */
export function boxOf(locator) {
  return locator.evaluate((node) => {
    const { top, bottom, left, right } = node.getBoundingClientRect();
    return { top, bottom, left, right, isInView: top >= 0 && bottom <= innerHeight + 1 };
  });
}

/**
 * The texts of which a part is hidden by the edge of their element, or of one around it.
 * @param {Locator} locator
 */
export function cutTexts(locator) {
  return locator.evaluateAll((all) =>
    all
      .filter((node) => {
        const range = document.createRange();
        range.selectNodeContents(node);
        const text = range.getBoundingClientRect();
        let frame = node;
        while (frame.parentElement && getComputedStyle(frame).overflowX === "visible")
          frame = frame.parentElement;
        const { right, bottom } = frame.getBoundingClientRect();
        const isClipped = getComputedStyle(frame).overflowY === "hidden";
        return text.right > right + 1 || (isClipped && text.bottom > bottom + 2);
      })
      .map((node) => node.textContent),
  );
}

/**
 * Switches the measure at the top of the page.
 * @param {Page} page
 * @param {string} measure
 */
export function switchTo(page, measure) {
  return page.locator(`.measure[data-key="total ${measure}"]`).click();
}

/**
 * Old, new and delta of the JSON's rows together.
 * @param {any[]} rows
 */
export function sumOf(rows) {
  return ["old", "new", "delta"].map((key) => rows.reduce((sum, row) => sum + row[key], 0));
}
