/** The steps that a script repeats: those up to the shown one that were not refused. */
import type { Column, Parsed } from "../../pkg/engine.js";
import { loadCall } from "../engine/calls.ts";
import type { Played, Replay } from "../engine/replay.ts";
import { stepName } from "../story/story.ts";

export interface Table extends Parsed {
  /** Where the spec lists several sources. */
  name?: string;
}

export interface Scripted extends Played {
  /** The step before it, of those that are repeated. */
  before?: Played;
  /** Its sheets' rows with their types. Throws if a cell has no value of its type. */
  tables: () => Table[];
}

export interface Script {
  spec: string;
  steps: Scripted[];
  /** Of the table that it builds. */
  columns: Column[];
}

export function scriptOf(spec: string, replay: Replay, shown: number): Script {
  const { played } = replay;
  const tablesOf = (index: number): Table[] => {
    const { step, readings } = played[index];
    if (readings.length === 0) return [];
    const state = replay.stateAfter(index - 1);
    const tables =
      step.kind === "load" ? state.parse(loadCall(played[index])) : [state.parseExisting(readings[0].source)];
    if (tables.some(({ hasBadCells }) => hasBadCells)) {
      const name = stepName(
        played.map(({ step }) => step),
        index,
      );
      throw new Error(
        `${name} has rows that only a file can hold, as they do not fit their columns. Mend them, or use Copy as command.`,
      );
    }
    return tables.map((table, at) => ({ ...table, name: readings[at].sheet.name }));
  };
  const repeated = [...played.keys()].filter((index) => index <= shown && !played[index].outcome.problem);
  const steps = repeated.map((index, at) => ({
    ...played[index],
    before: played[repeated[at - 1]],
    tables: () => tablesOf(index),
  }));
  return { spec, steps, columns: played[shown].columns };
}
