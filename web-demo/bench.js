/** Prints how long the built page takes to answer, with two files of 100,000 rows, beside the npm package. RUNS sets the repeats. */
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { preview } from "vite";
import { chromiumOptions } from "../scripts/lib/browsers.js";

const ROWS = 100_000;
const RUNS = Number(process.env.RUNS ?? 3);
const FOLDER = mkdtempSync(join(tmpdir(), "scd2-bench-"));

/** With every `moved`th customer in a new city. */
const customers = (moved) =>
  Array.from({ length: ROWS }, (_, at) => ({
    id: at + 1,
    name: `Name ${at % 20011}`,
    email: `user${at}@example.com`,
    city: (at + 1) % moved ? `City ${at % 800}` : "Moved",
    credit: (at / 100).toFixed(2),
  }));

function extract(moved) {
  const rows = customers(moved);
  const lines = [Object.keys(rows[0]), ...rows.map(Object.values)].map((cells) => cells.join());
  const path = join(FOLDER, `customers-${moved}.csv`);
  writeFileSync(path, lines.join("\n"));
  return path;
}

/** The first load, from rows that are parsed already: in a new process, as the page is new, and then once more. */
function inNode(record) {
  const script = `
    const { Dimension } = require("scd2");
    const rows = JSON.parse(fs.readFileSync(0, "utf8"));
    for (const run of [1, 2]) {
      const [dimension, began] = [new Dimension("key: id"), performance.now()];
      dimension.apply(rows, { asOf: "2024-01-01", columns: { credit: "numeric" } });
      console.log(performance.now() - began);
      dimension.free();
    }`;
  const printed = execFileSync(process.execPath, ["--eval", script], {
    input: JSON.stringify(customers(Infinity)),
  });
  const [cold, warm] = String(printed).split("\n").map(parseFloat);
  record("The npm package, in a new process", cold);
  record("The npm package, a second time", warm);
}

/** Milliseconds, on the page's clock, from the next such event to the first frame that shows its result. */
async function timed(page, type, act) {
  await page.evaluate((type) => {
    const result = document.querySelector("[aria-label=Result]");
    window.answered = new Promise((resolve) => {
      const watch = ({ timeStamp }) => {
        const observer = new MutationObserver(() => {
          if (result.ariaBusy === "true") return;
          observer.disconnect();
          requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)));
        });
        observer.observe(result, { attributeFilter: ["aria-busy"] });
      };
      addEventListener(type, watch, { capture: true, once: true });
    });
  }, type);
  await act();
  return page.evaluate(() => window.answered);
}

async function visit(page, record) {
  const press = (name) => page.getByRole("button", { name }).click();
  // Given a buffer, Playwright would decode it in the page, and so freeze that.
  const open = (file) => page.locator("input[type=file]").setInputFiles(file);
  const rows = page.getByRole("textbox", { name: "Source rows" });
  const tab = (number) => page.getByRole("tab", { name: `Load ${number}` }).click();
  const typed = async () => {
    await rows.press("ControlOrMeta+End");
    return timed(page, "keydown", () => page.keyboard.press("1"));
  };

  const [first, second] = [extract(Infinity), extract(100)];
  await page.evaluate(() => {
    window.freezes = [0];
    const note = (list) => window.freezes.push(...list.getEntries().map(({ duration }) => duration));
    new PerformanceObserver(note).observe({ type: "longtask" });
  });
  await timed(page, "click", () => press("Start blank"));
  record("Open the first file", await timed(page, "change", () => open(first)));
  record("Edit a line of it", await typed());
  await timed(page, "click", () => press("Add a load"));
  record("Open the second, 1% changed", await timed(page, "change", () => open(second)));
  await page.getByText("101,000 rows for 100,000 keys").waitFor();
  for (const number of [1, 2, 1, 2]) record("Click on a step", await timed(page, "click", () => tab(number)));
  record("Turn the page", await timed(page, "click", () => press("Next page")));
  record("Edit the second file", await typed());
  await timed(page, "click", () => tab(1));
  record("Edit the first file, which runs both", await typed());
  record("The longest freeze, if over 50", Math.max(...(await page.evaluate(() => window.freezes))));
}

const server = await preview({ preview: { host: "127.0.0.1", port: 0 }, logLevel: "warn" });
const browser = await chromium.launch(chromiumOptions());
const times = new Map();
const record = (name, time) => times.set(name, [...(times.get(name) ?? []), time]);
try {
  for (let run = 0; run < RUNS; run++) {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    page.setDefaultTimeout(120_000);
    await page.goto(server.resolvedUrls.local[0]);
    await page.getByRole("table").waitFor();
    await visit(page, record);
    await page.close();
    inNode(record);
  }
} finally {
  await browser.close();
  await server.close();
  rmSync(FOLDER, { recursive: true });
}

console.log(
  "\nMilliseconds in the playground, with two files of 100,000 rows:\n\n|  | Median | Longest |\n|---|--:|--:|",
);
for (const [name, all] of times) {
  const sorted = all.sort((a, b) => a - b).map((time) => Math.round(time).toLocaleString("en"));
  console.log(`| ${name} | ${sorted[sorted.length >> 1]} | ${sorted.at(-1)} |`);
}
