/** Prints how long the built page takes to answer, with two files of 100,000 rows. RUNS sets the repeats. */
import { chromium } from "@playwright/test";
import { preview } from "vite";
import { chromiumOptions } from "../scripts/lib/browsers.js";

const ROWS = 100_000;
const RUNS = Number(process.env.RUNS ?? 3);

/** With every `moved`th customer in a new city. */
function extract(moved) {
  const row = (id) =>
    `${id},Name ${id % 20011},user${id}@example.com,${id % moved ? `City ${id % 800}` : "Moved"},${(id / 100).toFixed(2)}`;
  const rows = Array.from({ length: ROWS }, (_, at) => row(at + 1));
  const buffer = Buffer.from(["id,name,email,city,credit", ...rows].join("\n"));
  return { name: "customers.csv", mimeType: "text/csv", buffer };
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
  const open = (file) => page.locator("input[type=file]").setInputFiles(file);
  const rows = page.getByRole("textbox", { name: "Source rows" });
  const tab = (number) => page.getByRole("tab", { name: `Load ${number}` }).click();
  const typed = async () => {
    await rows.press("ControlOrMeta+End");
    return timed(page, "keydown", () => page.keyboard.press("1"));
  };

  await timed(page, "click", () => press("Start blank"));
  record("Open the first file", await timed(page, "change", () => open(extract(Infinity))));
  await timed(page, "click", () => press("Add a load"));
  record("Open the second, 1% changed", await timed(page, "change", () => open(extract(100))));
  await page.getByText("101,000 rows for 100,000 keys").waitFor();
  for (const number of [1, 2, 1, 2]) record("Click on a step", await timed(page, "click", () => tab(number)));
  record("Turn the page", await timed(page, "click", () => press("Next page")));
  record("Edit the second file", await typed());
  await timed(page, "click", () => tab(1));
  record("Edit the first file", await typed());
}

const server = await preview({ preview: { host: "127.0.0.1", port: 0 }, logLevel: "warn" });
const browser = await chromium.launch(chromiumOptions());
const times = new Map();
try {
  for (let run = 0; run < RUNS; run++) {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    page.setDefaultTimeout(120_000);
    await page.goto(server.resolvedUrls.local[0]);
    await page.getByRole("table").waitFor();
    await visit(page, (name, time) => times.set(name, [...(times.get(name) ?? []), time]));
    await page.close();
  }
} finally {
  await browser.close();
  await server.close();
}

console.log(
  "\nMilliseconds in the playground, with two files of 100,000 rows:\n\n|  | Median | Longest |\n|---|--:|--:|",
);
for (const [name, all] of times) {
  const sorted = all.sort((a, b) => a - b).map((time) => Math.round(time).toLocaleString("en"));
  console.log(`| ${name} | ${sorted[sorted.length >> 1]} | ${sorted.at(-1)} |`);
}
