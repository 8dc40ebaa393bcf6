import { fromFragment } from "../story/link.ts";
import { adoptSingleStory, list } from "../story/shelf.ts";
import { employees } from "../story/starters.ts";
import type { Story } from "../story/story.ts";
import { notify, notifyError } from "./notice.ts";
import { fromShelf, storyOf } from "./opening.ts";
import { followStory } from "./results.ts";
import { open, switchTo } from "./story.ts";
import { lastOpenId, lastStep, Work } from "./work.ts";

/** Opens the link's story, else what this tab had open, else the newest work. */
export async function start(): Promise<void> {
  const saved = await savedWork().catch(() =>
    notify({ message: "Your saved work could not be read.", isError: true }),
  );
  const linked = await linkedStory();
  const work = saved ?? new Work(linked ?? employees);
  const last = work.story.steps.length - 1;
  open(work, saved?.entry?.id === lastOpenId() ? Math.min(lastStep() ?? last, last) : last);
  if (saved) openLink(linked);
  addEventListener("hashchange", () => void linkedStory().then(openLink));
  followStory();
}

async function savedWork(): Promise<Work | undefined> {
  await adoptSingleStory();
  const entries = (await list()).filter((entry) => !entry.removed);
  if (entries.length === 0) return undefined;
  return fromShelf((entries.find(({ id }) => id === lastOpenId()) ?? entries[0]).id);
}

async function linkedStory(): Promise<Story | undefined> {
  try {
    const stored = fromFragment(location.hash);
    return stored && (await storyOf(stored));
  } catch (error) {
    notifyError(error);
    return undefined;
  }
}

function openLink(linked?: Story): void {
  if (linked) switchTo(new Work(linked), "Opened a shared link.");
}
