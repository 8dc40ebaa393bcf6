/** How Playwright starts the system's browsers, or those that CHROMIUM and FIREFOX name. */
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const tool = fileURLToPath(new URL("../tool", import.meta.url));

/** @param {string} name */
const installed = (name) => execFileSync(tool, ["--path", name], { encoding: "utf8" }).trim();

export const chromiumOptions = () => ({
  executablePath: process.env.CHROMIUM ?? installed("chromium"),
  args: ["--disable-background-networking", "--disable-quic"],
});

export const firefoxOptions = () => ({
  executablePath: process.env.FIREFOX ?? installed("firefox-esr"),
  firefoxUserPrefs: {
    // The tests read and write the clipboard with no gesture.
    "dom.events.testing.asyncClipboard": true,
    "datareporting.policy.dataSubmissionEnabled": false,
    "datareporting.healthreport.uploadEnabled": false,
    "datareporting.usage.uploadEnabled": false,
    "toolkit.telemetry.enabled": false,
  },
});
