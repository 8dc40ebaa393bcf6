/** A step with its sheets looked through: what the engine is asked, and what the exported scripts repeat. */
import type { Column, LoadCall } from "../../pkg/engine.js";
import { isJson, parsesAsJson } from "../sql-types.ts";
import { sheetsOf, type Mend, type Step, type Story, type Values } from "../story/story.ts";
import { outline } from "./outline.ts";
import type { Reading, SheetReader } from "./reading.ts";

export interface Call {
  step: Step;
  readings: Reading[];
}

export function prepareCalls(story: Story, readers: { loads: SheetReader; existing: SheetReader }): Call[] {
  const { key } = outline(story.spec);
  const loads = story.steps.filter((step) => step.kind === "load");
  const readings = readers.loads.read(loads.flatMap(sheetsOf), story.types, key);
  return story.steps.map((step) => {
    if (step.kind === "existing")
      return { step, readings: readers.existing.read([step.sheet], step.types, key) };
    return { step, readings: readings.splice(0, sheetsOf(step).length) };
  });
}

const filledIn = <Options extends Record<string, string | undefined>>(options: Options) =>
  Object.fromEntries(Object.entries(options).filter(([, value]) => value?.trim())) as Partial<Options>;

export function loadOptions(step: Step): Omit<LoadCall, "sources"> {
  if (step.kind !== "load") return {};
  return filledIn({
    asOf: step.asOf?.trim(),
    runId: step.runId?.trim(),
    override: step.override,
    spec: step.spec,
  });
}

export const loadCall = ({ step, readings }: Call): LoadCall => ({
  ...loadOptions(step),
  sources: readings.map(({ source }) => source),
});

export const mendOptions = ({ from, to, runId }: Mend) =>
  filledIn({ from: from?.trim(), to: to?.trim(), runId: runId?.trim() });

export const isJsonColumn = (name: string, columns: Column[]) =>
  columns.some((column) => column.name === name && isJson(column.type));

/** A JSON object. An empty field is NULL, as an empty cell is, and a JSON column's is JSON if it can be. */
export function jsonOf(values: Values, columns: Column[]): string {
  const members = values.map(([name, text]) => {
    const isRaw = isJsonColumn(name, columns) && parsesAsJson(text);
    return `${JSON.stringify(name)}: ${isRaw ? text : JSON.stringify(text || null)}`;
  });
  return `{${members.join(", ")}}`;
}

export function isSameCall(a: Call, b: Call): boolean {
  const settings = ({ step, readings }: Call) =>
    JSON.stringify([
      { ...step, sheet: undefined, sheets: undefined },
      readings.map(({ source, report }) => [source.name, source.proposed, report.problem]),
    ]);
  return (
    settings(a) === settings(b) &&
    a.readings.every(({ source }, at) => source.input === b.readings[at].source.input)
  );
}
