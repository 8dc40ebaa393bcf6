import { read } from "../story/shelf.ts";
import { VERSION, type Stored } from "../story/stored.ts";
import type { Story } from "../story/story.ts";
import { ask } from "./engine.ts";
import { Work } from "./work.ts";

/** What is stored stays as it is until the story is edited. */
export const storyOf = async (stored: Stored): Promise<Story> =>
  stored.version === VERSION ? stored.story : ask((engine) => engine.upgrade(stored.story));

export async function fromShelf(id: string): Promise<Work> {
  const { stored, entry } = await read(id);
  return new Work(await storyOf(stored), entry);
}
