/** The steps as Postgres is asked them, for a script of SQL or of commands. */
import { loadOptions, spanOf, valuesOf } from "../engine/calls.ts";
import type { Played } from "../engine/replay.ts";
import type { Column } from "../engine/snapshot.ts";
import { quoted } from "../problem.ts";

export interface Operation {
  name: "apply" | "undo" | "repair" | "erase" | "correct" | "prune";
  /** By their names in SQL. */
  args: [string, string][];
}

const SYSTEM_COLUMNS = ["tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"];
const MAX_NAME_BYTES = 63;

/** Throws for a name that the engine in memory takes and a Postgres table does not. */
export function checkNames(steps: Played[], columns: Column[]): void {
  for (const { name } of [
    ...steps.flatMap(({ tables }) => tables.flatMap((table) => table.columns)),
    ...columns,
  ]) {
    if (SYSTEM_COLUMNS.includes(name)) {
      throw new Error(`Postgres keeps the name ${quoted(name)} for a column of its own. Rename yours.`);
    }
    if (new TextEncoder().encode(name).length > MAX_NAME_BYTES) {
      throw new Error(
        `Postgres cuts names at ${MAX_NAME_BYTES} bytes, and ${quoted(name)} is longer. Shorten it.`,
      );
    }
  }
}

/** `before` is the step before it, and `spec` the story's. */
export function operationOf(
  { step }: Played,
  before: Played | undefined,
  spec: string,
): Operation | undefined {
  const unremembered = before?.isLoaded ? undefined : spec;
  const operation = (name: Operation["name"], args: Record<string, string | undefined>): Operation => ({
    name,
    args: Object.entries(args).filter((arg): arg is [string, string] => arg[1] !== undefined),
  });
  if (unremembered !== undefined && ["erase", "correct", "prune"].includes(step.kind)) {
    throw new Error(
      `Postgres can ${step.kind} only a table that it has loaded. Put a load before that step.`,
    );
  }
  switch (step.kind) {
    case "existing":
      return undefined;
    case "load": {
      const { asOf, runId, override, spec = unremembered } = loadOptions(step);
      return operation("apply", { as_of: asOf, run_id: runId, override, spec });
    }
    case "undo":
      return operation("undo", { load_id: step.loadId?.toString() });
    case "repair":
      return operation("repair", { spec: unremembered, dry_run: "false" });
    case "erase":
      return operation("erase", { key: JSON.stringify(Object.fromEntries(step.key)) });
    case "correct": {
      const [key, new_values] = [step.key, step.values].map((values) => JSON.stringify(valuesOf(values)));
      const { from, to } = spanOf(step);
      return operation("correct", { key, new_values, valid_from: from, valid_to: to });
    }
    case "prune":
      return operation("prune", { before: step.before.trim(), versions: String(step.versions) });
  }
}
