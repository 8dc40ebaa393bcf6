import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { openSavedWork } from "../state/files.ts";
import { notifyError } from "../state/notice.ts";
import { fromShelf } from "../state/opening.ts";
import { edit, open, story, work } from "../state/story.ts";
import { allSaved } from "../state/work.ts";
import { EXTENSION, toFile } from "../story/file.ts";
import { deleteRemoved, list, setRemoved, type Entry } from "../story/shelf.ts";
import { Dialog } from "./Dialog.tsx";
import { download } from "./download.ts";
import { FileButton } from "./FileButton.tsx";
import { Icon } from "./Icon.tsx";
import { once } from "./once.ts";
import { nameOf } from "./words.ts";

const WHEN = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

export function Shelf({ onClose }: { onClose: () => void }) {
  const entries = useSignal<Entry[]>([]);
  const refreshAfter = (change: Promise<void>) =>
    void change.then(list).then((all) => (entries.value = all), notifyError);
  useEffect(() => refreshAfter(allSaved()), [story.value]);

  const openEntry = async ({ id }: Entry) => {
    await allSaved();
    if (id !== work.value.entry?.id) open(await fromShelf(id));
    onClose();
  };
  const save = () =>
    download(nameOf(story.value) + EXTENSION, "application/octet-stream", toFile(story.value));
  const removed = entries.value.filter((entry) => entry.removed);
  return (
    <Dialog title="My work" onClose={onClose}>
      <div class="toolbar">
        <label class="field grow">
          Name
          <input
            value={story.value.title}
            onInput={(event) => edit({ ...story.value, title: event.currentTarget.value }, "title")}
          />
        </label>
        <button onClick={save}>
          <Icon name="download" />
          Save as a file
        </button>
        <FileButton accept={EXTENSION} onPick={(file) => openSavedWork(file).finally(onClose)}>
          Open saved work
        </FileButton>
      </div>
      <ul class="shelf" aria-label="In this browser">
        {entries.value
          .filter((entry) => !entry.removed)
          .map((entry) => {
            const isOpen = entry.id === work.value.entry?.id;
            return (
              <li key={entry.id}>
                <button
                  class="quiet entry"
                  aria-current={isOpen}
                  onClick={() => openEntry(entry).catch(notifyError)}
                >
                  <b>{nameOf(entry)}</b>
                  <code>{entry.opening}</code>
                  <span>{isOpen ? "open now" : WHEN.format(entry.savedAt)}</span>
                </button>
                <button
                  class="quiet"
                  aria-label={`Remove ${nameOf(entry)}`}
                  title="Remove"
                  disabled={isOpen}
                  onClick={once(() => refreshAfter(setRemoved(entry.id, true)))}
                >
                  <Icon name="trash" />
                </button>
              </li>
            );
          })}
      </ul>
      {removed.length > 0 && (
        <details>
          <summary>Removed ({removed.length})</summary>
          <ul class="shelf" aria-label="Removed">
            {removed.map((entry) => (
              <li key={entry.id}>
                <b class="entry">{nameOf(entry)}</b>
                <button class="small" onClick={once(() => refreshAfter(setRemoved(entry.id, false)))}>
                  Restore
                </button>
                <button class="quiet small" onClick={once(() => refreshAfter(deleteRemoved(entry.id)))}>
                  Delete for good
                </button>
              </li>
            ))}
          </ul>
        </details>
      )}
      <p class="muted">
        Clearing this site’s data in the browser deletes the list. A saved file outlives that.
      </p>
    </Dialog>
  );
}
