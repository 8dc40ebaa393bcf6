/** The edits of one story, for undo and redo. */
import { dataSize, type Story } from "./story.ts";

export interface Revision {
  story: Story;
  /** The step on which the edit after it, or for a redo the edit itself, was made. */
  step: number;
}

const MAX_REVISIONS = 500;
const MIN_REVISIONS = 10;
/** Each edit of a sheet holds a copy of its text. */
const MAX_KEPT_SIZE = 200_000_000;
const TYPING_PAUSE = 1000;

export class Revisions {
  #past: Revision[] = [];
  #future: Revision[] = [];
  #typing?: { field: string; at: number };

  get canUndo(): boolean {
    return this.#past.length > 0;
  }

  get canRedo(): boolean {
    return this.#future.length > 0;
  }

  /** Keys typed into one `field` with no pause are one edit. */
  record(before: Revision, field?: string, at = performance.now()): void {
    const goesOn = this.#typing && this.#typing.field === field && at - this.#typing.at < TYPING_PAUSE;
    this.#typing = field === undefined ? undefined : { field, at };
    this.#future = [];
    if (goesOn) return;
    const room = Math.floor(MAX_KEPT_SIZE / dataSize(before.story.steps));
    this.#past = [...this.#past, before].slice(-Math.max(MIN_REVISIONS, Math.min(MAX_REVISIONS, room)));
  }

  undo(story: Story): Revision | undefined {
    return this.#move(story, this.#past, this.#future);
  }

  redo(story: Story): Revision | undefined {
    return this.#move(story, this.#future, this.#past);
  }

  #move(story: Story, from: Revision[], to: Revision[]): Revision | undefined {
    const revision = from.pop();
    this.#typing = undefined;
    if (revision) to.push({ story, step: revision.step });
    return revision;
  }
}
