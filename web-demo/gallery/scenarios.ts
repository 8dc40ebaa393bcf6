/** Turns the scenario files that name a `gallery` into the playground's examples, at build time. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parse } from "yaml";
import type { ChosenTypes, Step, Story } from "../src/story/story.ts";

const FOLDER = fileURLToPath(new URL("../../tests/scenarios", import.meta.url));

export const GROUPS = ["SCD types", "Late data", "Keeping a history", "Classic mistakes", "Origin systems"];

interface ScenarioTable {
  columns?: Record<string, string>;
  rows: string;
}

interface ScenarioStep extends Partial<ScenarioTable> {
  as_of?: string;
  run_id?: string;
  override?: string;
  spec?: string;
  sources?: Record<string, ScenarioTable>;
  undo?: string;
  repair?: string;
  erase?: Record<string, string>;
  correct?: {
    key: Record<string, string>;
    values?: Record<string, string>;
    exists?: string;
    from?: string;
    to?: string;
  };
  prune?: { before: string; versions?: string };
}

interface Scenario extends Pick<ScenarioTable, "columns"> {
  title: string;
  about: string;
  gallery?: string;
  spec?: string;
  import?: { tool: string; config: string };
  existing?: ScenarioTable;
  steps: ScenarioStep[];
}

export interface Example {
  group: string;
  /** Its spec is empty if it has an `origin`: the engine imports that when the example is opened. */
  story: Story;
}

export function allScenarios(): Scenario[] {
  const files = readdirSync(FOLDER, { recursive: true, encoding: "utf8" }).filter((file) =>
    file.endsWith(".yaml"),
  );
  // The failsafe schema reads every scalar as text, so no date or long number is altered.
  const read = (file: string): Scenario =>
    parse(readFileSync(join(FOLDER, file), "utf8"), { schema: "failsafe" });
  return files.sort().map(read);
}

export function galleryScenarios(): Scenario[] {
  const shown = allScenarios().filter((scenario) => scenario.gallery);
  const stray = shown.find((scenario) => !GROUPS.includes(scenario.gallery!));
  if (stray) throw new Error(`"${stray.title}" names an unknown gallery: ${stray.gallery}`);
  return GROUPS.flatMap((group) => shown.filter((scenario) => scenario.gallery === group));
}

export function toExample(scenario: Scenario): Example {
  const { title, about, existing, steps } = scenario;
  const tables = [scenario, ...steps, ...steps.flatMap((step) => Object.values(step.sources ?? {}))];
  const first: Step[] = existing
    ? [{ kind: "existing", sheet: { text: sheetText(existing.rows) }, types: typesOf([existing]) }]
    : [];
  return {
    group: scenario.gallery!,
    story: {
      title,
      about,
      spec: scenario.spec ?? "",
      origin: scenario.import,
      types: typesOf(tables),
      steps: [...first, ...steps.flatMap(toSteps)],
    },
  };
}

/** A step that only states expectations has no counterpart here. */
export function toSteps(step: ScenarioStep): Step[] {
  if (step.undo) return [{ kind: "undo", loadId: step.undo === "true" ? undefined : Number(step.undo) }];
  if (step.repair) return [{ kind: "repair" }];
  if (step.erase) return [{ kind: "erase", key: Object.entries(step.erase) }];
  if (step.correct) {
    const { key, values, exists, ...span } = step.correct;
    const mend = { key: Object.entries(key), ...span, runId: step.run_id };
    if (!values) return [{ kind: exists === "true" ? "reinstate" : "retract", ...mend }];
    return [{ kind: "correct", values: Object.entries(values), ...mend }];
  }
  if (step.prune)
    return [{ kind: "prune", before: step.prune.before, versions: step.prune.versions === "true" }];
  const sheets =
    step.rows === undefined
      ? Object.entries(step.sources ?? {}).map(([name, { rows }]) => ({ name, text: sheetText(rows) }))
      : [{ text: sheetText(step.rows) }];
  if (sheets.length === 0) return [];
  return [
    { kind: "load", sheets, asOf: step.as_of, runId: step.run_id, override: step.override, spec: step.spec },
  ];
}

function typesOf(tables: Pick<ScenarioTable, "columns">[]): ChosenTypes {
  return [...new Map(tables.flatMap((table) => Object.entries(table.columns ?? {})))];
}

export function parseTable(text: string): Record<string, string | null>[] {
  const lines = text.trim().split("\n");
  const [header, ...rows] = lines.map((line) => line.split("|").map((cell) => cell.trim()));
  const read = (cell: string) => (cell.startsWith('"') ? JSON.parse(cell) : cell || null);
  return rows.map((row) => Object.fromEntries(header.map((name, at) => [name, read(row[at])])));
}

/** A scenario's table is already a sheet, unless it has quoted cells or capitals in its names, which only JSON keeps. */
function sheetText(table: string): string {
  if (!/(^|\|)\s*"/m.test(table) && !/^.*\p{Lu}.*\n./u.test(table)) return table;
  const rows = parseTable(table).map((row) => `  ${JSON.stringify(row)}`);
  return `[\n${rows.join(",\n")}\n]\n`;
}
