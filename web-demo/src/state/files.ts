/** Opens the files that are picked or dropped: rows for a sheet, or a saved piece of work. */
import { FRESH, nextLoad, withSheet } from "../story/edit.ts";
import { EXTENSION, fromFile } from "../story/file.ts";
import { MAX_STEPS } from "../story/limits.ts";
import { isEmpty, sheetsOf, sizeOf, type Story } from "../story/story.ts";
import { ask } from "./engine.ts";
import { storyOf } from "./opening.ts";
import { withProgress } from "./results.ts";
import { addStep, edit, hasRoomFor, opened, shown, story, switchTo } from "./story.ts";
import { Work } from "./work.ts";

export async function openSavedWork(file: File): Promise<void> {
  switchTo(new Work(await storyOf(await fromFile(file))), `Opened ${file.name}.`);
}

/** The rows replace the shown step's sheet number `at`. Under a step that has none, they are a new load. */
export async function openFiles(files: File[], at = 0): Promise<void> {
  if (files.length === 0) return;
  if (files.length > 1) throw new Error("A load takes one file. Add a load for each of the others.");
  const [file] = files;
  if (file.name.toLowerCase().endsWith(EXTENSION)) return openSavedWork(file);

  const [step, place] = [shown.value, opened.value];
  const replaced = (): number => sizeOf(sheetsOf(story.value.steps[step])[at] ?? { text: "" });
  if (!hasRoomFor(file.size - replaced())) return;
  const read = await withProgress(
    `Opening ${file.name}`,
    ask((engine) => engine.readFile(file)),
  );
  if (opened.value !== place)
    throw new Error(`The steps changed while ${file.name} was read. Open it again.`);
  if (isEmpty(read)) throw new Error(`${file.name} is empty, so the rows are as they were.`);
  if (!hasRoomFor(sizeOf(read) - replaced())) return;

  const filled = (given: Story, index: number) =>
    withSheet(given, index, at, { ...FRESH, ...read, fileName: file.name });
  if (sheetsOf(story.value.steps[step]).length > 0) return edit(filled(story.value, step));
  if (story.value.steps.length >= MAX_STEPS) throw new Error(`A piece of work can have ${MAX_STEPS} steps.`);
  addStep(filled({ ...story.value, steps: [nextLoad(story.value)] }, 0).steps[0]);
}
