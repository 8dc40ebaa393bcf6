import { Editor } from "../editor/Editor.tsx";
import { specLanguage } from "../editor/spec-language.ts";
import { notify } from "../state/notice.ts";
import { results } from "../state/results.ts";
import { edit, story } from "../state/story.ts";
import { MAX_SPEC_SIZE } from "../story/limits.ts";
import { Callout } from "./Callout.tsx";
import { TOOLS } from "./words.ts";

export const language = specLanguage(() => {
  const sheets = results.value?.report.sheets.flat() ?? [];
  return sheets.flatMap((sheet) => sheet.columns.map((column) => column.name));
});

export function fitsSpec(length: number): boolean {
  if (length > MAX_SPEC_SIZE)
    notify({ message: `A spec can be ${MAX_SPEC_SIZE / 1000} KB long, and this is longer.`, isError: true });
  return length <= MAX_SPEC_SIZE;
}

export function SpecPanel() {
  const { spec, origin } = story.value;
  const problems = results.value?.report.specProblems;
  return (
    <section class="card" aria-label="Spec">
      <div class="card-head">
        <h2>Spec</h2>
        <span class="muted">What counts as a change</span>
        <span class="spacer" />
        <span class="muted shortcut">
          <kbd>Ctrl</kbd> <kbd>Space</kbd> suggests
        </span>
      </div>
      <Editor
        label="Spec"
        value={spec}
        placeholder="key: id"
        extensions={language}
        problems={results.value?.story.spec === spec ? problems : undefined}
        allows={fitsSpec}
        onChange={(spec, { isPasted }) => edit({ ...story.value, spec }, isPasted ? undefined : "spec")}
      />
      {problems && problems.length > 0 && (
        <div class="card-foot">
          <Callout tone="error">
            {problems.map(({ line, message }) => (
              <p key={`${line} ${message}`}>
                {line && <b>Line {line}: </b>}
                {message}
              </p>
            ))}
          </Callout>
        </div>
      )}
      {origin && (
        <details class="card-foot">
          <summary>Imported from: {TOOLS.get(origin.tool) ?? origin.tool}</summary>
          <pre>{origin.config}</pre>
        </details>
      )}
    </section>
  );
}
