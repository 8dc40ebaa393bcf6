/** Edits of a story. Each returns a new one. */
import { MAX_COPIED_SIZE } from "./limits.ts";
import { dataSize, type ChosenTypes, type Load, type Sheet, type Step, type Story } from "./story.ts";

/** How one text wrote its dates and numbers says nothing of the next. */
export const UNANSWERED: Partial<Sheet> = {
  dateOrder: undefined,
  decimalMark: undefined,
  firstYear: undefined,
  lastRow: undefined,
  cellsSpanLines: undefined,
};

export function withStep(story: Story, index: number, step: Step): Story {
  return { ...story, steps: story.steps.with(index, step) };
}

export function withSheet(story: Story, index: number, at: number, change: Partial<Sheet>): Story {
  const step = story.steps[index];
  if (step.kind === "existing") {
    return withStep(story, index, { ...step, sheet: { ...step.sheet, ...change } });
  }
  if (step.kind !== "load") return story;
  const sheets = step.sheets.with(at, { ...step.sheets[at], ...change });
  return withStep(story, index, { ...step, sheets });
}

/** Sets a column's type for the existing table or for all loads. No type means "infer it". */
export function withType(story: Story, index: number, column: string, type: string): Story {
  const choose = (types: ChosenTypes): ChosenTypes => {
    const others = types.filter(([name]) => name !== column);
    return type ? [...others, [column, type]] : others;
  };
  const step = story.steps[index];
  return step.kind === "existing"
    ? withStep(story, index, { ...step, types: choose(step.types) })
    : { ...story, types: choose(story.types) };
}

/** One sheet for each source that the spec names, or one unnamed. Sheets that lose their name are reused in order. */
export function sheetsFor(sources: string[], sheets: Sheet[]): Sheet[] {
  const spare = sheets.filter(({ name }) => name === undefined || !sources.includes(name));
  const names = sources.length > 0 ? sources : [undefined];
  return names.map(
    (name) => sheets.find((sheet) => sheet.name === name) ?? { text: "", ...spare.shift(), name },
  );
}

/** A load to follow the last one: the same rows a month later, ready to be changed. */
export function nextLoad(story: Story): Load {
  const last = story.steps.findLast((step) => step.kind === "load");
  if (!last) return { kind: "load", sheets: [{ text: "" }] };
  const sheets =
    dataSize([last]) > MAX_COPIED_SIZE ? last.sheets.map(({ name }) => ({ name, text: "" })) : last.sheets;
  return { kind: "load", sheets, asOf: later(last.asOf), runId: later(last.runId) };
}

/** Rows that carry their own times need no as_of, and a preset one would only get in their way. */
export function withoutAsOf(story: Story): Story {
  const steps = story.steps.map((step) => (step.kind === "load" ? { ...step, asOf: undefined } : step));
  return { ...story, steps };
}

function later(time: string | undefined): string | undefined {
  if (time === undefined) return undefined;
  if (/^\d+$/.test(time)) return String(BigInt(time) + 1n);
  const match = /^(\d{4})-(\d\d)-(\d\d)(.*)$/.exec(time);
  if (!match) return time;
  const [, year, month, day, rest] = match;
  const date = new Date(Date.UTC(Number(year), Number(month), Math.min(Number(day), 28)));
  return date.toISOString().slice(0, 10) + rest;
}
