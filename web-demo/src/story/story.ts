/** A story is everything that the user wrote: a spec and the steps that run under it. */
import * as v from "valibot";
import { Flags } from "./flags.ts";
import { MAX_STEPS } from "./limits.ts";

// A type is the only text that goes into a SQL script unquoted, so a link may hold nothing else.
const SqlType = v.pipe(
  v.string(),
  v.regex(/^[a-z][a-z0-9]*( precision| varying)?(\(\d+(, ?\d+)?\))?( with(out)? time zone)?(\[\])*$/i),
);

/** Pairs rather than an object, because a column may be called `constructor`. */
export const ChosenTypes = v.array(v.tuple([v.string(), SqlType]));

const Sheet = v.object({
  /** The source that this sheet stands for, where the spec lists several. */
  name: v.optional(v.string()),
  /** Empty if there are `base64` bytes. */
  text: v.string(),
  /** A file that is not UTF-8 text, such as a workbook. */
  base64: v.optional(
    v.pipe(
      v.string(),
      v.check((text) => !/[^A-Za-z0-9+/=]/.test(text)),
    ),
  ),
  fileName: v.optional(v.string()),
  flags: v.optional(Flags),
});

const Values = v.array(v.tuple([v.string(), v.string()]));

const mend = {
  key: Values,
  from: v.optional(v.string()),
  to: v.optional(v.string()),
  runId: v.optional(v.string()),
};

export const Load = v.object({
  kind: v.literal("load"),
  sheets: v.pipe(v.array(Sheet), v.minLength(1)),
  asOf: v.optional(v.string()),
  runId: v.optional(v.string()),
  override: v.optional(v.string()),
  spec: v.optional(v.string()),
});

export const Step = v.variant("kind", [
  Load,
  v.object({ kind: v.literal("existing"), sheet: Sheet, types: ChosenTypes }),
  v.object({ kind: v.literal("undo"), loadId: v.optional(v.pipe(v.number(), v.integer())) }),
  v.object({ kind: v.literal("repair") }),
  v.object({ kind: v.literal("erase"), key: Values }),
  v.object({ kind: v.literal("correct"), values: Values, ...mend }),
  v.object({ kind: v.literal("retract"), ...mend }),
  v.object({ kind: v.literal("reinstate"), ...mend }),
  v.object({ kind: v.literal("prune"), before: v.string(), versions: v.boolean() }),
]);

export const stepList = <Step extends { kind: string }>(step: v.GenericSchema<unknown, Step>) =>
  v.pipe(
    v.array(step),
    v.minLength(1),
    v.maxLength(MAX_STEPS),
    v.check((steps) => steps.slice(1).every((step) => step.kind !== "existing")),
  );

/** Links, files and the browser store this shape: fields may be added as optional, and never changed. */
export const Story = v.object({
  title: v.string(),
  about: v.string(),
  spec: v.string(),
  origin: v.optional(v.object({ tool: v.string(), config: v.string() })),
  types: ChosenTypes,
  steps: stepList(Step),
});

export type Story = v.InferOutput<typeof Story>;
export type Step = v.InferOutput<typeof Step>;
export type Load = v.InferOutput<typeof Load>;
export type Sheet = v.InferOutput<typeof Sheet>;
export type Values = v.InferOutput<typeof Values>;
export type StepOf<Kind> = Extract<Step, { kind: Kind }>;
export type Mend = StepOf<"correct" | "retract" | "reinstate">;
export type ChosenTypes = v.InferOutput<typeof ChosenTypes>;

export function sheetsOf(step: Step): Sheet[] {
  if (step.kind === "load") return step.sheets;
  return step.kind === "existing" ? [step.sheet] : [];
}

export const isMend = (step: Step): step is Mend => ["correct", "retract", "reinstate"].includes(step.kind);

export const isEmpty = ({ text, base64 }: Sheet) => !base64 && !/\S/.test(text);

/** What the user has yet to fill in before the step can run. */
export function lacks(step: Step): string | undefined {
  if (sheetsOf(step).some(isEmpty)) return "its rows";
  if ("key" in step && step.key.every(([, value]) => value === "")) return "a key";
  if (step.kind === "correct" && step.values.length === 0) return "a column to set";
  return step.kind === "prune" && !step.before.trim() ? "a time" : undefined;
}

export const sizeOf = ({ text, base64 = "" }: Sheet) => text.length + Math.floor(base64.length * 0.75);

export function dataSize(steps: Step[]): number {
  return steps.flatMap(sheetsOf).reduce((size, sheet) => size + sizeOf(sheet), 0);
}

const NAMES = {
  load: "Load",
  existing: "Existing table",
  undo: "Undo",
  repair: "Repair",
  erase: "Erase",
  correct: "Correction",
  retract: "Retraction",
  reinstate: "Reinstatement",
  prune: "Pruning",
};

export function stepName(steps: Step[], index: number): string {
  const { kind } = steps[index];
  const count = (some: Step[]) => some.filter((step) => step.kind === kind).length;
  const isNumbered = kind === "load" || (kind !== "undo" && count(steps) > 1);
  return isNumbered ? `${NAMES[kind]} ${count(steps.slice(0, index + 1))}` : NAMES[kind];
}
