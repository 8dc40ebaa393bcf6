/** What the user wrote, and which part of it they are looking at. */
import { batch, signal } from "@preact/signals";
import { EVERYTHING, type Query } from "../engine/query.ts";
import type { Cell } from "../engine/view.ts";
import { withSheet, withStep } from "../story/edit.ts";
import { MAX_DATA_SIZE, TOO_MUCH_DATA } from "../story/limits.ts";
import type { Revision } from "../story/revisions.ts";
import { employees } from "../story/starters.ts";
import { dataSize, type Sheet, type Step, type Story } from "../story/story.ts";
import { dismissError, notify } from "./notice.ts";
import { rememberStep, Work } from "./work.ts";

export const work = signal(new Work(employees));
export const story = signal(employees);
export const shown = signal(employees.steps.length - 1);
export const query = signal(EVERYTHING);
/** The id of the row that is being explained. */
export const selected = signal<string | undefined>(undefined);
/** Counts the times that step numbers came to mean other steps, so that editors start afresh. */
export const opened = signal(0);

export function open(next: Work, step = next.story.steps.length - 1): void {
  batch(() => {
    work.value = next;
    story.value = next.story;
    query.value = EVERYTHING;
    opened.value += 1;
    show(step);
  });
  keep();
}

/** Opens other work. The user's stays on the shelf, and is offered back. */
export function switchTo(next: Work, message: string, step?: number): void {
  const [previous, previousStep] = [work.value, shown.value];
  open(next, step);
  notify({ message, action: { label: "Go back", run: () => open(previous, previousStep) } });
}

/** `field` names what is being typed into, so that undo takes back more than a letter. */
export function edit(next: Story, field?: string): void {
  work.value.revisions.record({ story: story.value, step: shown.value }, field && `${shown.value} ${field}`);
  story.value = next;
  dismissError();
  keep();
}

export const editStep = (step: Step, field?: string) => edit(withStep(story.value, shown.value, step), field);

/** Changes one of the shown step's sheets. */
export const editSheet = (at: number, change: Partial<Sheet>, field?: string) =>
  edit(withSheet(story.value, shown.value, at, change), field);

export const undoEdit = () => revert(work.value.revisions.undo(story.value));
export const redoEdit = () => revert(work.value.revisions.redo(story.value));

function revert(revision?: Revision): void {
  if (!revision) return;
  const { steps } = revision.story;
  const regainsLast =
    steps.length > story.value.steps.length && story.value.steps.every((step, at) => step === steps[at]);
  batch(() => {
    if (steps.length !== story.value.steps.length) opened.value += 1;
    story.value = revision.story;
    show(regainsLast ? steps.length - 1 : Math.min(revision.step, steps.length - 1));
  });
  keep();
}

export function show(step: number): void {
  batch(() => {
    shown.value = step;
    select(undefined);
    if (query.value.knownAfter !== undefined) filter({ knownAfter: undefined });
  });
  rememberStep(step);
}

export function select(row?: { id: string; key: Cell[] }): void {
  batch(() => {
    selected.value = row?.id;
    if (row || query.value.explained)
      filter({ explained: row && { key: row.key, reasonPage: 0, storyPage: 0 } });
  });
}

export function addStep(step: Step): void {
  if (!hasRoomFor(dataSize([step]))) return;
  batch(() => {
    edit({ ...story.value, steps: [...story.value.steps, step] });
    show(story.value.steps.length - 1);
  });
}

export function removeShownStep(): void {
  batch(() => {
    edit({ ...story.value, steps: story.value.steps.toSpliced(shown.value, 1) });
    opened.value += 1;
    show(Math.max(0, shown.value - 1));
  });
  notify({ message: "Step removed. Undo the edit to have it back." });
}

/** Says so if the data cannot grow by that much. */
export function hasRoomFor(growth: number): boolean {
  const fits = dataSize(story.value.steps) + growth <= MAX_DATA_SIZE;
  if (!fits) notify({ message: TOO_MUCH_DATA, isError: true });
  return fits;
}

export function filter(change: Partial<Query>): void {
  query.value = { ...query.value, ...change };
}

function keep(): void {
  // A link in the address would win over this work on a reload.
  if (location.hash) history.replaceState(null, "", location.pathname + location.search);
  work.value.story = story.value;
  work.value.keep();
}
