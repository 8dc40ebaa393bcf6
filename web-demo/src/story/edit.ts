/** Edits of a story. Each returns a new one. */
import { parseDocument } from "yaml";
import type { ChosenTypes, Load, Sheet, Step, Story } from "./story.ts";

/** How one extract was written says nothing of the next. */
export const FRESH: Partial<Sheet> = { base64: undefined, fileName: undefined, flags: undefined };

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

/** Sets a column's type for the existing table or for all loads. No type means "propose one". */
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

/** An empty load, a month after the last. */
export function nextLoad(story: Story): Load {
  const [last, earlier] = story.steps.filter((step) => step.kind === "load").toReversed();
  if (!last) return { kind: "load", sheets: [{ text: "" }] };
  const sheets = last.sheets.map(({ name }) => ({ name, text: "" }));
  return { kind: "load", sheets, asOf: later(last.asOf, earlier?.asOf), runId: later(last.runId) };
}

export function withKey(story: Story, key: string[]): Story {
  const spec = parseDocument(story.spec);
  spec.set("key", key.length > 1 ? spec.createNode(key, { flow: true }) : key[0]);
  return { ...story, spec: spec.toString({ flowCollectionPadding: false, lineWidth: 0 }) };
}

/** Rows that carry their own times need no as_of, and a preset one would only get in their way. */
export function withoutAsOf(story: Story): Story {
  const steps = story.steps.map((step) => (step.kind === "load" ? { ...step, asOf: undefined } : step));
  return { ...story, steps };
}

function later(time: string | undefined, earlier?: string): string | undefined {
  if (time !== undefined && /^\d+$/.test(time)) return String(BigInt(time) + 1n);
  const [last, before] = [time, earlier].map(dayOf);
  if (!last) return time;
  // After a month's end comes the next one's, unless the load before shows which day is meant.
  const meant = before && !before.endsMonth && before.day >= last.day ? before.day : 31;
  const day = Math.min(last.endsMonth ? meant : last.day, daysIn(last.year, last.month + 1));
  return new Date(Date.UTC(last.year, last.month, day)).toISOString().slice(0, 10) + time?.slice(10);
}

const daysIn = (year: number, month: number) => new Date(Date.UTC(year, month, 0)).getUTCDate();

function dayOf(time = "") {
  const [year, month, day] = /^(\d{4})-(\d\d)-(\d\d)/.exec(time)?.slice(1).map(Number) ?? [];
  return year ? { year, month, day, endsMonth: day === daysIn(year, month) } : undefined;
}
