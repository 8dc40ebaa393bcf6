/** A step with its data read: what the engine is asked, and what the exported scripts repeat. */
import type { Cell } from "../read/grid.ts";
import type { Table, TableReader } from "../read/tables.ts";
import { sheetsOf, type Step, type StepOf, type Story, type Values } from "../story/story.ts";
import { outline } from "./outline.ts";

export interface Call {
  step: Step;
  tables: Table[];
}

export function prepareCalls(story: Story, readers: { loads: TableReader; existing: TableReader }): Call[] {
  const { key } = outline(story.spec);
  const loads = story.steps.filter((step) => step.kind === "load");
  const sources = readers.loads.read(loads.flatMap(sheetsOf), story.types, key);
  return story.steps.map((step) => {
    if (step.kind === "existing")
      return { step, tables: readers.existing.read([step.sheet], step.types, key) };
    return { step, tables: sources.splice(0, sheetsOf(step).length) };
  });
}

export function typesOf(tables: Table[]): Record<string, string> {
  return Object.fromEntries(tables.flatMap((table) => table.columns.map(({ name, type }) => [name, type])));
}

export function recordsOf({ columns, rows }: Table): Record<string, Cell>[] {
  return rows.map((row) => Object.fromEntries(columns.map(({ name }, at) => [name, row[at]])));
}

/** The options of a load that the user filled in. */
export function loadOptions(step: Step): { asOf?: string; runId?: string; override?: string; spec?: string } {
  if (step.kind !== "load") return {};
  const options = {
    asOf: step.asOf?.trim(),
    runId: step.runId?.trim(),
    override: step.override,
    spec: step.spec,
  };
  return Object.fromEntries(Object.entries(options).filter(([, value]) => value?.trim()));
}

/** An empty field is NULL, as an empty cell is. */
export const valuesOf = (values: Values): Record<string, Cell> =>
  Object.fromEntries(values.map(([name, text]) => [name, text || null]));

export const spanOf = ({ from, to }: StepOf<"correct">) => ({
  from: from?.trim() || undefined,
  to: to?.trim() || undefined,
});

/** A reader gives the same table again for as long as nothing that it came from changes. */
export function isSameCall(a: Call, b: Call): boolean {
  const settings = (step: Step) => JSON.stringify({ ...step, sheet: undefined, sheets: undefined });
  const hasSameTables =
    a.tables.length === b.tables.length && a.tables.every((table, at) => table === b.tables[at]);
  return hasSameTables && settings(a.step) === settings(b.step);
}
