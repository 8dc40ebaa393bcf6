import { readFileSync } from "node:fs";
import { initSync } from "../pkg/engine.js";
import { EVERYTHING } from "../src/engine/query.ts";
import { Session } from "../src/engine/session.ts";

initSync({ module: readFileSync(new URL("../pkg/engine_bg.wasm", import.meta.url)) });

const sheetOf = (sheet) => (typeof sheet === "string" ? { text: sheet } : sheet);

/** A step is itself, or for a load `[as_of, sheet]`, where the sheet may be just its text. */
export const storyOf = (spec, steps) => ({
  title: "Test",
  about: "",
  spec,
  types: [],
  steps: steps.map((step) =>
    Array.isArray(step) ? { kind: "load", asOf: step[0], sheets: [sheetOf(step[1])] } : step,
  ),
});

/** Runs a story to its end. `ran` counts the steps that had to be run. */
export function play(story, session = new Session()) {
  let report = session.read(story);
  const kept = report.outcomes?.length ?? 0;
  while (!report.isComplete) report = session.advance();
  const page = (query, shown = story.steps.length - 1) => session.page(shown, { ...EVERYTHING, ...query });
  return { session, report, page, ran: story.steps.length - kept };
}
