/** The pieces of work in this browser. They are in IndexedDB, since localStorage holds too little. */
import { createStore, promisifyRequest as done } from "idb-keyval";
import { parseStored, VERSION, type Stored } from "./stored.ts";
import { sheetsOf, type Story } from "./story.ts";

/** What the list shows. The story is stored apart, since it may be large. */
export interface Entry {
  id: string;
  title: string;
  savedAt: number;
  /** Its story's format. The first had no number. */
  version?: number;
  /** The start of its data, which tells apart pieces of one name. */
  opening?: string;
  /** Counts the saves, so that a tab can tell that another has written. */
  revision: number;
  removed?: boolean;
}

/** Release 0.1.0 kept one story, under this key. */
const SINGLE_STORY = "scd2-playground-story-v1";

const entryKey = (id: string) => `scd2-playground-entry:${id}`;
const storyKey = (id: string) => `scd2-playground-story:${id}`;

const withStore = createStore("keyval-store", "keyval");

/** One transaction, which other tabs wait for. */
function writing<Result>(write: (store: IDBObjectStore) => Promise<Result>): Promise<Result> {
  return withStore(
    "readwrite",
    async (store) => (await Promise.all([write(store), done(store.transaction)]))[0],
  );
}

const entriesOf = (store: IDBObjectStore): Promise<Entry[]> =>
  done(store.getAll(IDBKeyRange.bound(entryKey(""), entryKey("~"))));

function openingOf({ steps }: Story): string | undefined {
  const [sheet] = steps.flatMap(sheetsOf);
  return (
    sheet?.fileName ??
    sheet?.text
      .slice(0, 60)
      .trim()
      .replace(/\s*\n\s*/g, " / ")
  );
}

function put(store: IDBObjectStore, story: Story, last?: Entry, version = VERSION): Entry {
  // `crypto.randomUUID` is absent on plain HTTP.
  const id = last?.id ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
  const revision = (last?.revision ?? 0) + 1;
  const entry = { id, title: story.title, savedAt: Date.now(), revision, version, opening: openingOf(story) };
  store.put(entry, entryKey(id));
  store.put(story, storyKey(id));
  return entry;
}

/** Newest first. */
export async function list(): Promise<Entry[]> {
  return (await withStore("readonly", entriesOf)).sort((a, b) => b.savedAt - a.savedAt);
}

export function read(id: string): Promise<{ entry: Entry; stored: Stored }> {
  return withStore("readonly", async (store) => {
    const [entry, story] = await Promise.all([done(store.get(entryKey(id))), done(store.get(storyKey(id)))]);
    if (!entry) throw new Error("That work was deleted in another tab.");
    return { entry, stored: parseStored(entry.version ?? 1, story) };
  });
}

/** An example or link that was opened before, and never edited, is not added twice. */
export function add(story: Story): Promise<Entry> {
  return writing(async (store) => {
    for (const entry of await entriesOf(store)) {
      if (entry.revision > 1 || entry.removed || entry.title !== story.title) continue;
      if (entry.version !== VERSION) continue;
      if (JSON.stringify(await done(store.get(storyKey(entry.id)))) === JSON.stringify(story)) return entry;
    }
    return put(store, story);
  });
}

/** If another tab has saved since `last`, this story becomes a piece of its own, with another id. */
export function save(story: Story, last: Entry): Promise<Entry> {
  return writing(async (store) => {
    const stored: Entry | undefined = await done(store.get(entryKey(last.id)));
    // Revision 1 is for what was never edited.
    const own = stored && stored.revision !== last.revision ? put(store, story) : last;
    return put(store, story, own);
  });
}

export function setRemoved(id: string, removed: boolean): Promise<void> {
  return writing(async (store) => {
    const entry: Entry | undefined = await done(store.get(entryKey(id)));
    if (entry) store.put({ ...entry, removed }, entryKey(id));
  });
}

/** Leaves work that another tab has edited, and so restored, meanwhile. */
export function deleteRemoved(id: string): Promise<void> {
  return writing(async (store) => {
    const entry: Entry | undefined = await done(store.get(entryKey(id)));
    if (entry?.removed) [entryKey(id), storyKey(id)].forEach((key) => store.delete(key));
  });
}

export function adoptSingleStory(): Promise<void> {
  return writing(async (store) => {
    const story: Story | undefined = await done(store.get(SINGLE_STORY));
    if (!story) return;
    put(store, story, undefined, 1);
    store.delete(SINGLE_STORY);
  });
}
