/** Everything that the page asks of the worker: `read` a story, `advance` through it, and look at any step. */
import { importSpec, validateSpec } from "../../pkg/engine.js";
import { toCommands } from "../export/command.ts";
import { toCsv } from "../export/csv.ts";
import type { Exported } from "../export/exported.ts";
import { toJavaScript } from "../export/javascript.ts";
import { scriptOf } from "../export/script.ts";
import { toSql } from "../export/sql.ts";
import { attempt, type Answer, type Problem } from "../problem.ts";
import type { Story } from "../story/story.ts";
import { loadOptions, prepareCalls, type Call } from "./calls.ts";
import { outline } from "./outline.ts";
import type { Outcome } from "./perform.ts";
import type { Query } from "./query.ts";
import { SheetReader, type SheetReport } from "./reading.ts";
import { Replay, type Played } from "./replay.ts";
import { Viewer, type Page } from "./view.ts";

export interface Report {
  specProblems: Problem[];
  /** By step, then by sheet. */
  sheets: SheetReport[][];
  /** Of the steps that have run. Absent when none can, for the reason in `specProblems`. */
  outcomes?: Outcome[];
  isComplete: boolean;
  /** The step that one more undo would take back. */
  undoable?: number;
  /** The spec's key columns. */
  key: string[];
  /** The sources that the spec names, if it is one for sightings. */
  sources: string[];
}

export type ExportKind = "sql" | "command" | "javascript" | "csv";

export class Session {
  readonly #readers = { loads: new SheetReader(), existing: new SheetReader() };
  readonly #replay: Replay;
  readonly #viewer: Viewer;
  #spec = "";
  #calls: Call[] = [];
  #report: Report = { specProblems: [], sheets: [], isComplete: true, key: [], sources: [] };

  constructor(replay = new Replay()) {
    this.#replay = replay;
    this.#viewer = new Viewer(replay);
  }

  read(story: Story): Report {
    this.#spec = story.spec;
    this.#calls = prepareCalls(story, this.#readers);
    const sheets = this.#calls.map(({ readings }) => readings.map(({ report }) => report));
    const { key, sources } = outline(story.spec);
    this.#report = { specProblems: validateSpec(story.spec), sheets, isComplete: true, key, sources };
    if (this.#report.specProblems.length > 0) return this.#report;
    this.#replay.follow(story.spec, this.#calls);
    return this.#progress();
  }

  /** Runs one more step, until the report is complete. */
  advance(): Report {
    if (!this.#replay.isComplete) this.#replay.advance();
    return this.#progress();
  }

  page(shown: number, query: Query): Page {
    return this.#viewer.page(shown, query);
  }

  /** The text of a sheet that is kept as bytes, if those can be decoded. */
  preview(step: number, sheet: number): string | undefined {
    return this.#calls[step]?.readings[sheet]?.preview?.lines.join("\n");
  }

  /** The table after a step, or a script of the steps that made it. */
  export(kind: ExportKind, shown: number): Exported {
    const played = this.#replay.played[shown];
    if (!played) throw new Error("This step has not run yet.");
    if (kind === "csv") return toCsv(played.columns, this.#replay.stateAfter(shown).rows());
    const write = { sql: toSql, command: toCommands, javascript: toJavaScript }[kind];
    return { text: write(scriptOf(this.#spec, this.#replay, shown)) };
  }

  firstRefusal(story: Story): number | undefined {
    const trial = new Session();
    let report = trial.read(story);
    while (!report.isComplete) report = trial.advance();
    trial.#replay.forgetFrom(-1);
    const index = report.outcomes?.findIndex((outcome) => outcome.problem);
    return index === -1 ? undefined : index;
  }

  importSpec(tool: string, config: string): Answer<{ spec: string; hasOwnTimes: boolean }> {
    return attempt(() => {
      const spec = importSpec(tool, config);
      return { spec, hasOwnTimes: outline(spec).time !== undefined };
    });
  }

  #progress(): Report {
    const { played, isComplete } = this.#replay;
    const outcomes = played.map(({ outcome }) => outcome);
    const undoable = isComplete ? played.at(-1)?.undoable : undefined;
    return { ...this.#report, isComplete, undoable, outcomes, specProblems: locatedInSpec(played) };
  }
}

/** The first refusal that points at a line of the story's own spec, such as a column that no source has. */
function locatedInSpec(played: Played[]): Problem[] {
  for (const { step, outcome } of played) {
    const { spec, override } = loadOptions(step);
    const { problem } = outcome;
    if (spec) break;
    if (problem?.code && problem.line && !override) return [problem];
  }
  return [];
}
