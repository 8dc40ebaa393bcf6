import { EVERYTHING } from "../src/engine/query.ts";
import { Session } from "../src/engine/session.ts";

/** A step is itself, or `[as_of, text]` for a load. */
export const storyOf = (spec, steps) => ({
  title: "Test",
  about: "",
  spec,
  types: [],
  steps: steps.map((step) =>
    Array.isArray(step) ? { kind: "load", asOf: step[0], sheets: [{ text: step[1] }] } : step,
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
