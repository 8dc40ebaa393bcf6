/** One piece of work while this tab has it open: its edits, and its place on the shelf. */
import { withStorage } from "../storage.ts";
import { Revisions } from "../story/revisions.ts";
import { add, save, type Entry } from "../story/shelf.ts";
import type { Story } from "../story/story.ts";
import { notify } from "./notice.ts";

const OPEN_IN_THIS_TAB = "scd2-playground-work";

export const lastOpenId = () => withStorage(() => sessionStorage.getItem(OPEN_IN_THIS_TAB));

const STEP_IN_VIEW = "scd2-playground-step";

export const rememberStep = (step: number) =>
  withStorage(() => sessionStorage.setItem(STEP_IN_VIEW, String(step)));

export function lastStep(): number | undefined {
  const text = withStorage(() => sessionStorage.getItem(STEP_IN_VIEW));
  return text ? Number(text) : undefined;
}

/** The newest revision that this tab wrote of each piece. It may have one open twice, by way of Go back. */
const written = new Map<string, number>();

let saving: Promise<void> = Promise.resolve();

export const allSaved = () => saving;

export class Work {
  readonly revisions = new Revisions();
  story: Story;
  entry?: Entry;
  #saved?: Story;

  /** With an `entry`, the story came from the shelf. */
  constructor(story: Story, entry?: Entry) {
    this.story = story;
    this.entry = entry;
    this.#saved = entry && story;
  }

  /** Saves the story, and makes it the one that a reload opens. */
  keep(): void {
    saving = saving
      .then(() => this.#save())
      .catch(() =>
        notify({
          message: "This browser would not save your work. Save it as a file, under My work.",
          isError: true,
        }),
      );
  }

  async #save(): Promise<void> {
    const { story, entry: last } = this;
    const entry = !last ? await add(story) : story === this.#saved ? last : await save(story, last);
    this.entry = entry;
    this.#saved = story;
    withStorage(() => sessionStorage.setItem(OPEN_IN_THIS_TAB, entry.id));
    const isOwnDoing = last && (written.get(last.id) ?? 0) > last.revision;
    written.set(entry.id, Math.max(entry.revision, written.get(entry.id) ?? 0));
    if (last && last.id !== entry.id && !isOwnDoing) {
      notify({
        message: "Another tab changed this work, so yours goes on as a copy. Both are under My work.",
        stays: true,
      });
    }
  }
}
