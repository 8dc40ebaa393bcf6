/** How Playwright starts the system's Firefox, or the one that FIREFOX names. */
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const tool = fileURLToPath(new URL("../tool", import.meta.url));

export const firefoxOptions = {
  executablePath:
    process.env.FIREFOX ?? execFileSync(tool, ["--path", "firefox-esr"], { encoding: "utf8" }).trim(),
  firefoxUserPrefs: {
    // The tests read and write the clipboard with no gesture.
    "dom.events.testing.asyncClipboard": true,
    "datareporting.policy.dataSubmissionEnabled": false,
    "datareporting.healthreport.uploadEnabled": false,
    "datareporting.usage.uploadEnabled": false,
    "toolkit.telemetry.enabled": false,
  },
};
