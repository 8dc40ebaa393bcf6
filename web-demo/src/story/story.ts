/** A story is everything that the user wrote: a spec and the steps that run under it. */
import * as v from "valibot";
import { MAX_STEPS } from "./limits.ts";

// A type is the only text that goes into a SQL script unquoted, so a link may hold nothing else.
const SqlType = v.pipe(
  v.string(),
  v.regex(/^[a-z][a-z0-9]*( precision| varying)?(\(\d+(, ?\d+)?\))?( with(out)? time zone)?(\[\])*$/i),
);

/** Pairs rather than an object, because a column may be called `constructor`. */
const ChosenTypes = v.array(v.tuple([v.string(), SqlType]));

const Sheet = v.object({
  /** The source that this sheet stands for, where the spec lists several. */
  name: v.optional(v.string()),
  text: v.string(),
  dateOrder: v.optional(v.picklist(["day-first", "month-first"])),
  decimalMark: v.optional(v.picklist(["point", "comma"])),
  /** The first of the hundred years that a two-digit year can mean. */
  firstYear: v.optional(v.picklist([1930, 2000])),
  lastRow: v.optional(v.picklist(["totals", "data"])),
  cellsSpanLines: v.optional(v.literal(true)),
  /** What there is to say of how a file became this text. */
  fileNote: v.optional(v.string()),
});

const Values = v.array(v.tuple([v.string(), v.string()]));

const Load = v.object({
  kind: v.literal("load"),
  sheets: v.pipe(v.array(Sheet), v.minLength(1)),
  asOf: v.optional(v.string()),
  runId: v.optional(v.string()),
  override: v.optional(v.string()),
  spec: v.optional(v.string()),
});

const Step = v.variant("kind", [
  Load,
  v.object({ kind: v.literal("existing"), sheet: Sheet, types: ChosenTypes }),
  v.object({ kind: v.literal("undo"), loadId: v.optional(v.pipe(v.number(), v.integer())) }),
  v.object({ kind: v.literal("repair") }),
  v.object({ kind: v.literal("erase"), key: Values }),
  v.object({
    kind: v.literal("correct"),
    key: Values,
    values: Values,
    from: v.optional(v.string()),
    to: v.optional(v.string()),
  }),
  v.object({ kind: v.literal("prune"), before: v.string(), versions: v.boolean() }),
]);

/** Links, files and the browser store this shape: fields may be added as optional, and never changed. */
export const Story = v.object({
  title: v.string(),
  about: v.string(),
  spec: v.string(),
  origin: v.optional(v.object({ tool: v.string(), config: v.string() })),
  types: ChosenTypes,
  steps: v.pipe(
    v.array(Step),
    v.minLength(1),
    v.maxLength(MAX_STEPS),
    v.check((steps) => steps.slice(1).every((step) => step.kind !== "existing")),
  ),
});

export type Story = v.InferOutput<typeof Story>;
export type Step = v.InferOutput<typeof Step>;
export type Load = v.InferOutput<typeof Load>;
export type Sheet = v.InferOutput<typeof Sheet>;
export type Values = v.InferOutput<typeof Values>;
export type StepOf<Kind> = Extract<Step, { kind: Kind }>;
export type ChosenTypes = v.InferOutput<typeof ChosenTypes>;

export function sheetsOf(step: Step): Sheet[] {
  if (step.kind === "load") return step.sheets;
  return step.kind === "existing" ? [step.sheet] : [];
}

/** What the user has yet to fill in before the step can run. */
export function lacks(step: Step): string | undefined {
  if (sheetsOf(step).some((sheet) => !/\S/.test(sheet.text))) return "its rows";
  if ("key" in step && step.key.every(([, value]) => value === "")) return "a key";
  if (step.kind === "correct" && step.values.length === 0) return "a column to set";
  return step.kind === "prune" && !step.before.trim() ? "a time" : undefined;
}

export function dataSize(steps: Step[]): number {
  return steps.flatMap(sheetsOf).reduce((size, sheet) => size + sheet.text.length, 0);
}

const NAMES = {
  load: "Load",
  existing: "Existing table",
  undo: "Undo",
  repair: "Repair",
  erase: "Erase",
  correct: "Correction",
  prune: "Pruning",
};

export function stepName(steps: Step[], index: number): string {
  const { kind } = steps[index];
  const count = (some: Step[]) => some.filter((step) => step.kind === kind).length;
  const isNumbered = kind === "load" || (kind !== "undo" && count(steps) > 1);
  return isNumbered ? `${NAMES[kind]} ${count(steps.slice(0, index + 1))}` : NAMES[kind];
}
