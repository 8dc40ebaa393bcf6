/** Retakes docs/playground.png from the built page. */
import { chromium } from "@playwright/test";
import { preview } from "vite";
import { chromiumOptions } from "../scripts/lib/browsers.js";

const server = await preview({ preview: { host: "127.0.0.1", port: 0 }, logLevel: "warn" });
const browser = await chromium.launch(chromiumOptions());
try {
  const page = await browser.newPage({ viewport: { width: 1440, height: 960 } });
  await page.goto(server.resolvedUrls.local[0]);
  await page.getByRole("button", { name: "Why: key 1, version 3" }).click();
  await page.mouse.move(0, 0);
  await page.screenshot({ path: "../docs/playground.png", animations: "disabled" });
} finally {
  await browser.close();
  await server.close();
}
