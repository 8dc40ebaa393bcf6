/** A story of releases 0.1.0 and 0.2.0. It differs from today's in its sheets alone. */
import * as v from "valibot";
import { ChosenTypes, Load, Step, Story, stepList } from "../story.ts";

const FirstSheet = v.object({
  name: v.optional(v.string()),
  text: v.string(),
  dateOrder: v.optional(v.picklist(["day-first", "month-first"])),
  decimalMark: v.optional(v.picklist(["point", "comma"])),
  /** The first of the hundred years that a two-digit year can mean. */
  firstYear: v.optional(v.picklist([1930, 2000])),
  lastRow: v.optional(v.picklist(["totals", "data"])),
  cellsSpanLines: v.optional(v.literal(true)),
});

const [, , ...stepsWithNoSheet] = Step.options;

const FirstStep = v.variant("kind", [
  v.object({ ...Load.entries, sheets: v.pipe(v.array(FirstSheet), v.minLength(1)) }),
  v.object({ kind: v.literal("existing"), sheet: FirstSheet, types: ChosenTypes }),
  ...stepsWithNoSheet,
]);

export const FirstStory = v.object({ ...Story.entries, steps: stepList(FirstStep) });

export type FirstStory = v.InferOutput<typeof FirstStory>;
export type FirstSheet = v.InferOutput<typeof FirstSheet>;
