/** Keeps the worker's results in step with the story. One request runs at a time, and only the newest waits. */
import { computed, effect, signal } from "@preact/signals";
import type { Query } from "../engine/query.ts";
import type { Report } from "../engine/session.ts";
import type { Page } from "../engine/view.ts";
import { stepName, type Story } from "../story/story.ts";
import { ask, Cancelled, stop } from "./engine.ts";
import { opened, query, shown, story } from "./story.ts";

interface Request {
  story: Story;
  shown: number;
  opened: number;
  query: Query;
}

/** Its request says what it is for: the user may have typed on since. */
export interface Results extends Request {
  report: Report;
  /** While the spec has a mistake, this is the last table that could be built. */
  page?: Page;
}

export interface Progress {
  label: string;
  /** How many of the story's steps have run, while some have not. */
  done?: number;
}

/** Shorter work shows no progress, which would only flicker. */
const SLOW_AFTER = 250;

export const results = signal<Results | undefined>(undefined);
export const busy = signal(false);
/** Why the engine is not running: it was cancelled, or it failed, as opposed to refusing a load. */
export const stopped = signal<Error | undefined>(undefined);

const task = signal<Progress | undefined>(undefined);
const isSlow = signal(false);
const sideTask = signal<Progress | undefined>(undefined);
export const progress = computed(() => (isSlow.value ? task.value : sideTask.value));

/** The results, unless they are for another story and will not be replaced at once. */
export const current = computed(() => {
  const last = results.value;
  const isOutdated = last?.story !== story.value && (isSlow.value || stopped.value);
  return last?.opened === opened.value && !isOutdated ? last : undefined;
});

/** The story that the worker has, and its report so far. */
let known: { story: Story; report: Report } | undefined;

const wanted = (): Request => ({
  story: story.value,
  shown: shown.value,
  opened: opened.value,
  query: query.value,
});

export function followStory(): void {
  effect(() => {
    void story.value;
    stopped.value = undefined;
  });
  effect(() => {
    wanted();
    if (!stopped.value) queueMicrotask(catchUp);
  });
}

export function cancel(): void {
  known = undefined;
  stopped.value = new Cancelled();
  stop(stopped.value);
}

async function catchUp(): Promise<void> {
  if (busy.value) return;
  busy.value = true;
  const timer = setTimeout(() => (isSlow.value = true), SLOW_AFTER);
  try {
    for (let next; (next = nextTask(wanted()));) {
      task.value = next.progress;
      await next.run();
    }
  } catch (error) {
    known = undefined;
    stopped.value = error instanceof Error ? error : new Error(String(error));
    // One that ran out of memory cannot go on.
    stop(stopped.value);
  } finally {
    clearTimeout(timer);
    busy.value = isSlow.value = false;
  }
}

function nextTask(request: Request): { progress: Progress; run: () => Promise<unknown> } | undefined {
  const { story, shown } = request;
  if (known?.story !== story) {
    const run = async () => (known = { story, report: await ask((engine) => engine.read(story)) });
    return { progress: { label: "Reading the rows", done: 0 }, run };
  }
  const { report } = known;
  const done = report.outcomes?.length;
  const isShowable = report.isComplete || (isSlow.value && done !== undefined && done > shown);
  if (isShowable && !isAnswered(request, report)) {
    return { progress: { label: "Drawing the table", done }, run: () => answer(request, report) };
  }
  if (report.isComplete || done === undefined) return undefined;
  const label = done < story.steps.length ? `Running ${stepName(story.steps, done)}` : "Finishing";
  const run = async () => (known = { story, report: await ask((engine) => engine.advance()) });
  return { progress: { label, done }, run };
}

function isAnswered(request: Request, report: Report): boolean {
  const last = results.value;
  const names = Object.keys(request) as (keyof Request)[];
  return last?.report === report && names.every((name) => last[name] === request[name]);
}

async function answer(request: Request, report: Report): Promise<void> {
  const last = results.value?.opened === request.opened ? results.value.page : undefined;
  const page = report.outcomes ? await ask((engine) => engine.page(request.shown, request.query)) : last;
  results.value = { ...request, report, page };
}

/** Runs other long work of the worker's under the same progress bar and cancel button. */
export async function withProgress<Result>(label: string, work: Promise<Result>): Promise<Result> {
  const timer = setTimeout(() => (sideTask.value = { label }), SLOW_AFTER);
  try {
    return await work;
  } finally {
    clearTimeout(timer);
    sideTask.value = undefined;
  }
}
