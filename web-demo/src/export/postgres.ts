/** The steps as Postgres is asked them, for a script of SQL or of commands. */
import { jsonOf, loadOptions, mendOptions } from "../engine/calls.ts";
import { quoted } from "../problem.ts";
import type { Step } from "../story/story.ts";
import type { Script, Scripted } from "./script.ts";

/** Each load has it, and each table as its comment, so that a script replaces only what one built before. */
export const NOTE = "from the scd2 playground";

export interface Operation {
  name: "apply" | Exclude<Step["kind"], "load" | "existing">;
  /** By their names in SQL. */
  args: [string, string][];
}

const SYSTEM_COLUMNS = ["tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"];
const MAX_NAME_BYTES = 63;

/** Throws for a name that the engine in memory takes and a Postgres table does not. */
export function checkNames({ steps }: Script): void {
  for (const { name } of steps.flatMap(({ readings, columns }) => [
    ...readings.flatMap(({ report }) => report.columns),
    ...columns,
  ])) {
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

/** `spec` is the story's. */
export function operationOf({ step, before }: Scripted, spec: string): Operation | undefined {
  const columns = before?.columns ?? [];
  const unremembered = before?.isLoaded ? undefined : spec;
  const operation = (name: Operation["name"], args: Record<string, string | undefined>): Operation => ({
    name,
    args: Object.entries(args).filter((arg): arg is [string, string] => arg[1] !== undefined),
  });
  if (unremembered !== undefined && ("key" in step || step.kind === "prune")) {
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
      return operation("erase", { key: jsonOf(step.key, columns) });
    case "prune":
      return operation("prune", { before: step.before.trim(), versions: String(step.versions) });
    default: {
      const new_values = step.kind === "correct" ? jsonOf(step.values, columns) : undefined;
      const { from, to, runId } = mendOptions(step);
      const key = jsonOf(step.key, columns);
      return operation(step.kind, { key, new_values, valid_from: from, valid_to: to, run_id: runId });
    }
  }
}
