import { fromFragment } from "../story/link.ts";
import { adoptSingleStory, list, read } from "../story/shelf.ts";
import { employees } from "../story/starters.ts";
import type { Story } from "../story/story.ts";
import { notify, notifyError } from "./notice.ts";
import { followStory } from "./results.ts";
import { open, switchTo } from "./story.ts";
import { lastOpenId, Work } from "./work.ts";

/** Opens the link's story, else what this tab had open, else the newest work. */
export async function start(): Promise<void> {
  const saved = await savedWork().catch(() =>
    notify({ message: "Your saved work could not be read.", isError: true }),
  );
  const linked = linkedStory();
  open(saved ?? new Work(linked ?? employees));
  if (saved) openLink(linked);
  addEventListener("hashchange", () => openLink(linkedStory()));
  followStory();
}

async function savedWork(): Promise<Work | undefined> {
  await adoptSingleStory();
  const entries = (await list()).filter((entry) => !entry.removed);
  if (entries.length === 0) return undefined;
  const { story, entry } = await read((entries.find(({ id }) => id === lastOpenId()) ?? entries[0]).id);
  return new Work(story, entry);
}

function linkedStory(): Story | undefined {
  try {
    return fromFragment(location.hash);
  } catch (error) {
    notifyError(error);
    return undefined;
  }
}

function openLink(linked?: Story): void {
  if (linked) switchTo(new Work(linked), "Opened a shared link.");
}
