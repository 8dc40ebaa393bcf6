/** Everything that the page asks of the worker: `read` a story, `advance` through it, and look at any step. */
import { importSpec, validateSpec } from "scd2";
import { toCommands } from "../export/command.ts";
import { toCsv } from "../export/csv.ts";
import type { Exported } from "../export/exported.ts";
import { toJavaScript } from "../export/javascript.ts";
import { toSql } from "../export/sql.ts";
import { toProblem, type Problem } from "../problem.ts";
import { TableReader, type Table } from "../read/tables.ts";
import type { Story } from "../story/story.ts";
import { loadOptions, prepareCalls, type Call } from "./calls.ts";
import type { Page as TablePage } from "./history.ts";
import { outline } from "./outline.ts";
import { pointedAt, type Outcome } from "./perform.ts";
import type { Paged, Query } from "./query.ts";
import { Questions, type Answer, type Difference } from "./questions.ts";
import { Replay, type Played, type State } from "./replay.ts";

export type SheetReport = Pick<Table, "columns" | "notes" | "problem"> & { rowCount: number };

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

export interface Page extends TablePage {
  /** How many rows held at the query's `asOf`. */
  asOf?: Answer<number>;
  differences?: Answer<Paged<Difference>>;
}

export type ExportKind = "sql" | "command" | "javascript" | "csv";

export class Session {
  readonly #readers = { loads: new TableReader(), existing: new TableReader() };
  readonly #questions = new WeakMap<State, Questions>();
  readonly #replay: Replay;
  #spec = "";
  #calls: Call[] = [];
  #report: Report = { specProblems: [], sheets: [], isComplete: true, key: [], sources: [] };

  constructor(replay = new Replay()) {
    this.#replay = replay;
  }

  read(story: Story): Report {
    this.#spec = story.spec;
    this.#calls = prepareCalls(story, this.#readers);
    const sheets = this.#calls.map(({ tables }) =>
      tables.map(({ columns, notes, problem, rows }) => ({ columns, notes, problem, rowCount: rows.length })),
    );
    const { key, sources } = outline(story.spec);
    this.#report = { specProblems: validateSpec(story.spec), sheets, isComplete: true, key, sources };
    if (this.#report.specProblems.length > 0) return this.#report;
    this.#replay.follow(story.spec, this.#calls);
    return this.#progress({ isComplete: false });
  }

  /** Runs one more step, until the report is complete. */
  advance(): Report {
    const replay = this.#replay;
    if (replay.isComplete) return this.#progress({ isComplete: true, undoable: replay.undoable() });
    try {
      replay.advance();
    } catch (error) {
      if (replay.played.length > 0) throw error;
      return { ...this.#report, specProblems: [pointedAt(this.#calls[0].tables, error)] };
    }
    return this.#progress({ isComplete: false });
  }

  page(shown: number, query: Query): Page {
    const { played } = this.#replay;
    const state = this.#replay.stateAfter(shown);
    const questions =
      this.#questions.get(state) ??
      new Questions(() => this.#replay.dimensionAfter(shown), state.table.columns);
    this.#questions.set(state, questions);

    const { timeZone, input } = outline(played[shown].spec);
    const holdsSightings = input === "sightings";
    const hasSpans = !holdsSightings && state.table.columns.length > 0;
    const held = hasSpans && query.asOf?.trim() ? questions.asOf(query.asOf.trim()) : undefined;
    const loadTimes = played.filter(succeeded).flatMap(({ step }) => loadOptions(step).asOf ?? []);
    return {
      ...state.history.page(query, { loadTimes, zone: timeZone, holdsSightings, inForce: held?.value?.has }),
      asOf: held?.value ? { value: held.value.count } : held,
      differences: hasSpans && query.between?.from.trim() ? questions.diff(query.between) : undefined,
    };
  }

  /** The table after a step, or a script of the steps that made it. */
  export(kind: ExportKind, shown: number): Exported {
    if (!this.#replay.played[shown]) throw new Error("This step has not run yet.");
    const { table } = this.#replay.stateAfter(shown);
    if (kind === "csv") return toCsv(table);
    const steps = this.#replay.played.slice(0, shown + 1).filter(succeeded);
    const write = { sql: toSql, command: toCommands, javascript: toJavaScript }[kind];
    return { text: write(this.#spec, steps, table.columns) };
  }

  firstRefusal(story: Story): number | undefined {
    const trial = new Session();
    let report = trial.read(story);
    while (!report.isComplete) report = trial.advance();
    trial.#replay.free();
    const index = report.outcomes?.findIndex((outcome) => outcome.problem);
    return index === -1 ? undefined : index;
  }

  importSpec(tool: string, config: string): Answer<{ spec: string; hasOwnTimes: boolean }> {
    try {
      const spec = importSpec(tool, config);
      return { value: { spec, hasOwnTimes: outline(spec).time !== undefined } };
    } catch (error) {
      return { problem: toProblem(error) };
    }
  }

  #progress(state: Pick<Report, "isComplete" | "undoable">): Report {
    const { played } = this.#replay;
    const outcomes = played.map(({ outcome }) => outcome);
    return { ...this.#report, ...state, outcomes, specProblems: locatedInSpec(played) };
  }
}

const succeeded = ({ outcome }: Played) => !outcome.problem;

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
