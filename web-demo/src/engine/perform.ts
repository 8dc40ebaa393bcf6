/** Does one step to a dimension, and says what came of it. */
import { Dimension, type LoadResult, type PlanRow, type Scd2Error, type Violation } from "scd2";
import { toProblem, type Problem } from "../problem.ts";
import type { Table } from "../read/tables.ts";
import { lacks } from "../story/story.ts";
import { loadOptions, recordsOf, spanOf, typesOf, valuesOf, type Call } from "./calls.ts";
import { cellText } from "./snapshot.ts";

export interface Outcome {
  counts?: Record<string, number>;
  warnings: string[];
  /** Set when the step was refused, which leaves the table as it was. */
  problem?: Problem;
  fixes?: string[];
  /** What the integrity check finds afterwards. */
  violations?: string[];
  /** For an undo, the earliest step that it took back. */
  undoes?: number;
}

export interface Performed {
  outcome: Outcome;
  /** What the step decided, key by key. */
  plan?: PlanRow[];
  /** The load that it made or, for an undo, the earliest that it took back. */
  loadId?: number;
}

const COUNTS = ["added", "versioned", "updated", "closed", "removed", "unchanged", "late"] as const;
const LISTED_FINDINGS = 10;

/** Throws if the spec cannot be bound to the existing table. */
export function create(spec: string, { step, tables }: Call): Dimension {
  const isTakeover = step.kind === "existing" && !tables[0].problem;
  const table = isTakeover ? { rows: recordsOf(tables[0]), tableColumns: typesOf(tables) } : {};
  return new Dimension(spec, { ...table, jsonAsText: true });
}

export function perform(dimension: Dimension, call: Call): Performed {
  const lacking = lacks(call.step);
  const problem = lacking
    ? { message: `It needs ${lacking}.` }
    : call.tables.find((table) => table.problem)?.problem;
  if (problem) return { outcome: { warnings: [], problem } };
  try {
    return attempt(dimension, call);
  } catch (error) {
    // Anything but a refusal may have left the engine broken.
    if (!(error instanceof Error && "code" in error)) throw error;
    return { outcome: { warnings: [], problem: pointedAt(call.tables, error) } };
  }
}

function attempt(dimension: Dimension, { step, tables }: Call): Performed {
  switch (step.kind) {
    case "existing":
      return { outcome: { warnings: [] } };
    case "load": {
      const rows =
        tables[0].name === undefined
          ? recordsOf(tables[0])
          : Object.fromEntries(tables.map((table) => [table.name, recordsOf(table)]));
      const options = { ...loadOptions(step), columns: typesOf(tables) };
      const plan = dimension.plan(rows, options);
      const result = dimension.apply(rows, options);
      const held = tables.reduce((sum, table) => sum + table.rows.length, 0) - result.source_rows;
      return { ...counted(result, { held }), plan };
    }
    case "undo":
      return counted(dimension.undo(step.loadId));
    case "repair":
      return { outcome: { warnings: [], fixes: describe(dimension.repair({ dryRun: false })) } };
    case "erase":
      return {
        outcome: { warnings: [], counts: { removed: dimension.erase(Object.fromEntries(step.key)) } },
      };
    case "correct": {
      const plan = dimension.correct(valuesOf(step.key), valuesOf(step.values), spanOf(step));
      const counts = COUNTS.map((name) => [name, plan.filter(({ action }) => action === name).length]);
      return { outcome: { warnings: [], counts: Object.fromEntries(counts) }, plan };
    }
    case "prune": {
      const { events, versions } = dimension.prune(step.before.trim(), { versions: step.versions });
      return { outcome: { warnings: [], counts: { removed: versions, pruned: events } } };
    }
  }
}

function counted(result: LoadResult, more: Record<string, number> = {}): Performed {
  const counts = { ...Object.fromEntries(COUNTS.map((name) => [name, result[name]])), ...more };
  return { outcome: { counts, warnings: result.warnings }, loadId: result.load_id };
}

/** Turns the indexes of the rows at fault into the lines that the user sees. */
export function pointedAt(tables: Table[], error: unknown): Problem {
  const problem = toProblem(error);
  const { rows = [], source } = error as Partial<Scd2Error>;
  if (rows.length === 0) return problem;
  const sheet = Math.max(
    0,
    tables.findIndex(({ name }) => name === source),
  );
  const lines = rows.map(tables[sheet].lineOf);
  return { ...problem, message: problem.message.replace(/rows\[\d+\]: /, ""), rows: { sheet, lines } };
}

export function describe(findings: Violation[]): string[] {
  const lines = findings.slice(0, LISTED_FINDINGS).map(({ rule, key, detail }) => {
    const parts = Object.entries(key).map(([name, value]) => `${name} = ${cellText(value, "text")}`);
    return `${parts.join(", ")}: ${detail} (${rule})`;
  });
  return findings.length > lines.length ? [...lines, `And ${findings.length - lines.length} more.`] : lines;
}

/** The load that an undo would take back, found by trying it on a copy. */
export function newestUndoable(saved: Uint8Array): number | undefined {
  const copy = Dimension.restore(saved);
  try {
    return copy.undo().load_id;
  } catch (error) {
    if ((error as Scd2Error).code !== "cannot_undo") throw error;
    return undefined;
  } finally {
    copy.free();
  }
}
