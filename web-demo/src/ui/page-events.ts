/** What works anywhere on the page: dropping a file, and the keys for undo and redo. */
import { signal } from "@preact/signals";
import { openFiles } from "../state/files.ts";
import { notifyError } from "../state/notice.ts";
import { redoEdit, undoEdit } from "../state/story.ts";

/** Which of the shown step's sheets a dragged file would replace. */
export const dropTarget = signal<number | undefined>(undefined);

export function listenToPage(): void {
  // Captured, or an editor would insert the file's text.
  for (const type of ["dragover", "dragleave", "drop"] as const) addEventListener(type, onDrag, true);
  addEventListener("keydown", onKeyDown);
}

const isWithin = ({ target }: Event, selector: string) =>
  target instanceof Element ? target.closest<HTMLElement>(selector) : null;

function onDrag(event: DragEvent): void {
  if (!event.dataTransfer?.types.includes("Files") || isWithin(event, ".importer .editor")) return;
  event.preventDefault();
  event.stopPropagation();
  const at = Number(isWithin(event, "[data-sheet]")?.dataset.sheet ?? 0);
  dropTarget.value = event.type === "dragover" ? at : undefined;
  if (event.type === "drop") openFiles([...event.dataTransfer.files], at).catch(notifyError);
}

function onKeyDown(event: KeyboardEvent): void {
  // On a layout that is not Latin, the key is known by its place.
  const key = /^[a-z]$/i.test(event.key)
    ? event.key.toLowerCase()
    : event.code.replace("Key", "").toLowerCase();
  if (!(event.ctrlKey || event.metaKey) || event.altKey || !["z", "y"].includes(key)) return;
  // These fields are no part of the work, and keep the browser's undo.
  if (isWithin(event, "dialog, .result input, .cm-panel")) return;
  event.preventDefault();
  if (key === "y" || event.shiftKey) redoEdit();
  else undoEdit();
}
