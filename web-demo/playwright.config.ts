import { defineConfig } from "@playwright/test";
import { chromiumOptions, firefoxOptions } from "../scripts/lib/browsers.js";

// Exposes any time that is read in the visitor's zone.
const FAR_FROM_UTC = "Pacific/Auckland";

export default defineConfig({
  testDir: "tests",
  outputDir: "../target/playwright",
  workers: 1,
  forbidOnly: true,
  reporter: "dot",
  // These only end a hang: no test depends on the machine's speed.
  timeout: 180_000,
  expect: { timeout: 30_000 },
  webServer: {
    command: "vite build --logLevel warn && vite preview --host 127.0.0.1 --port 0",
    env: { FORCE_COLOR: "0" },
    wait: { stdout: /(?<playground_url>http:\/\/127\.0\.0\.1:\d+\/)/ },
    timeout: 180_000,
  },
  use: {
    baseURL: process.env.PLAYGROUND_URL,
    viewport: { width: 1440, height: 900 },
  },
  projects: [
    {
      name: "chromium",
      use: {
        launchOptions: chromiumOptions(),
        permissions: ["clipboard-read", "clipboard-write"],
        timezoneId: FAR_FROM_UTC,
      },
    },
    {
      name: "firefox",
      testMatch: /browser\/(editing|reading|history|keeping)\.test/,
      // This channel drives a stock Firefox, over WebDriver BiDi. Playwright stays at 1.64, since later ones
      // send a command that Firefox ESR 153 lacks.
      use: {
        browserName: "firefox",
        channel: "moz-firefox",
        launchOptions: { ...firefoxOptions(), env: { ...process.env, TZ: FAR_FROM_UTC } },
      },
    },
  ],
});
