/** Does one step, and says what came of it. */
import type { Call as EngineCall, Column, Done, State } from "../../pkg/engine.js";
import { attempt, quoted, type Problem } from "../problem.ts";
import { parsesAsJson } from "../sql-types.ts";
import { lacks } from "../story/story.ts";
import { isJsonColumn, jsonOf, loadCall, mendOptions, type Call } from "./calls.ts";

export interface Outcome extends Done {
  /** What the integrity check finds afterwards. */
  violations?: string[];
  /** For an undo, the earliest step that it took back. */
  undoes?: number;
}

export interface Performed {
  state: State;
  outcome: Outcome;
}

export function perform(before: State, call: Call): Performed {
  const unchanged = (problem: Problem) => {
    const state = before.after(undefined);
    return { state, outcome: { ...state.done(), problem } };
  };
  const columns = before.columns();
  const obstacle = obstacleTo(call, columns);
  if (obstacle) return unchanged(obstacle);
  const { value: state, problem } = attempt(() =>
    call.step.kind === "existing"
      ? before.takeOver(call.readings[0].source)
      : before.after(engineCall(call, columns)),
  );
  return problem ? unchanged(problem) : { state, outcome: state.done() };
}

function obstacleTo({ step, readings }: Call, columns: Column[]): Problem | undefined {
  if (lacks(step)) return { message: `It needs ${lacks(step)}.` };
  for (const [sheet, { report }] of readings.entries()) {
    const { problem } = report;
    if (problem) return { ...problem, rows: { sheet, lines: problem.rows?.lines ?? [] } };
  }
  const values = step.kind === "correct" ? step.values : [];
  const wrong = values.find(([name, text]) => isJsonColumn(name, columns) && text && !parsesAsJson(text));
  return (
    wrong && {
      message: `${wrong[0]} holds JSON, and ${quoted(wrong[1])} is not JSON.`,
      hint: "Put text in double quotes.",
    }
  );
}

function engineCall(call: Call, columns: Column[]): EngineCall | undefined {
  const { step } = call;
  switch (step.kind) {
    case "existing":
      return undefined;
    case "load":
      return { load: loadCall(call) };
    case "undo":
      return { undo: { loadId: step.loadId } };
    case "repair":
      return { repair: {} };
    case "erase":
      return { erase: { key: jsonOf(step.key, columns) } };
    case "prune":
      return { prune: { before: step.before.trim(), versions: step.versions } };
    default: {
      const values = step.kind === "correct" ? jsonOf(step.values, columns) : undefined;
      return { mend: { kind: step.kind, key: jsonOf(step.key, columns), values, ...mendOptions(step) } };
    }
  }
}
