import { EditorState } from "@codemirror/state";
import { useEffect, useMemo, useState } from "preact/hooks";
import { Editor, type Mark } from "../editor/Editor.tsx";
import { tidyPaste } from "../editor/paste.ts";
import type { Outcome } from "../engine/perform.ts";
import type { SheetReport } from "../engine/reading.ts";
import { ask } from "../state/engine.ts";
import { openFiles } from "../state/files.ts";
import { notifyError } from "../state/notice.ts";
import { current } from "../state/results.ts";
import { edit, editSheet, hasRoomFor, shown, story } from "../state/story.ts";
import { FRESH, withKey } from "../story/edit.ts";
import { isEmpty, sheetsOf, sizeOf, stepName, type Sheet } from "../story/story.ts";
import { Callout } from "./Callout.tsx";
import { FileButton } from "./FileButton.tsx";
import { dropTarget } from "./page-events.ts";
import { Question } from "./Question.tsx";
import { ReadingOptions, SheetPicker } from "./ReadingOptions.tsx";
import { Types } from "./Types.tsx";
import { plural } from "./words.ts";

const MARKED_LINES = 1000;

const readOnly = EditorState.readOnly.of(true);

interface Props {
  sheet: Sheet;
  at: number;
}

export function SheetEditor({ sheet, at }: Props) {
  const { sheets, outcomes } = current.value?.report ?? {};
  const [report, outcome] = [sheets?.[shown.value]?.[at], outcomes?.[shown.value]];
  const read = outcome?.sources[at];
  const marks = useMemo(() => marksOf(outcome, at), [outcome]);
  const preview = usePreview(sheet, at);
  const isFile = sheet.base64 !== undefined;
  const label = sheet.name === undefined ? "Source rows" : `Rows of ${sheet.name}`;
  const problem = outcome?.problem && (outcome.problem.rows?.sheet ?? 0) === at ? outcome.problem : undefined;

  return (
    <div class={dropTarget.value === at ? "sheet drop-target" : "sheet"} data-sheet={at}>
      {sheet.name !== undefined && <h3>{sheet.name}</h3>}
      <Editor
        key={isFile}
        label={label}
        value={isFile ? (preview ?? "") : sheet.text}
        placeholder={isFile ? sheet.fileName : "id,city\n1,Oslo"}
        extensions={isFile ? readOnly : tidyPaste}
        problems={isFile && preview === undefined ? undefined : marks}
        allows={(length) => hasRoomFor(length - sheet.text.length)}
        onChange={(text, { isPasted, isAllNew }) =>
          editSheet(at, { ...(isAllNew && FRESH), text }, isPasted ? undefined : `sheet ${at}`)
        }
      />
      <div class="sheet-bar">
        <span class="muted">
          {read && <b>{plural(read.rows, "row")}. </b>}
          {isFile ? (
            <FileActions sheet={sheet} at={at} preview={preview} />
          ) : isEmpty(sheet) ? (
            <StartFrom at={at} />
          ) : (
            "Paste cells, CSV or JSON."
          )}
        </span>
        <FileButton
          class="quiet small"
          accept=".csv,.tsv,.txt,.json,.jsonl,.ndjson,.gz,.xlsx,.xlsm,.xls,.ods"
          onPick={(file) => openFiles([file], at)}
        >
          Open a file
        </FileButton>
      </div>
      {report?.sheets && (
        <SheetPicker sheet={sheet} at={at} names={report.sheets.sheets} chosen={report.sheets.sheet} />
      )}
      <Question sheet={sheet} at={at} problem={problem} />
      {report && <Notes report={report} isRefused={problem !== undefined} />}
      {report && <Types columns={report.columns} readAs={read?.columns} />}
      {!isEmpty(sheet) && <ReadingOptions sheet={sheet} at={at} />}
    </div>
  );
}

/** The text of a sheet that is kept as bytes. */
function usePreview(sheet: Sheet, at: number): string | undefined {
  const [preview, setPreview] = useState<{ of: Sheet; text?: string }>();
  const step = current.value?.story.steps[shown.value];
  const isRead = sheet.base64 !== undefined && step !== undefined && sheetsOf(step)[at] === sheet;
  useEffect(() => {
    if (!isRead || preview?.of === sheet) return;
    ask((engine) => engine.preview(shown.value, at)).then(
      (text) => setPreview({ of: sheet, text }),
      notifyError,
    );
  }, [sheet, isRead]);
  return preview?.of === sheet ? preview.text : undefined;
}

function FileActions({ sheet, at, preview }: Props & { preview?: string }) {
  const asText = (text: string) => {
    const flags = { ...sheet.flags, format: undefined, sheet: undefined, encoding: undefined };
    if (hasRoomFor(text.length - sizeOf(sheet))) editSheet(at, { ...FRESH, text, flags });
  };
  return (
    <>
      {sheet.fileName}{" "}
      {preview !== undefined && (
        <button class="link" onClick={() => asText(preview)}>
          Edit as text
        </button>
      )}{" "}
      <button class="link" onClick={() => editSheet(at, { ...FRESH, text: "" })}>
        Clear
      </button>
    </>
  );
}

function StartFrom({ at }: { at: number }) {
  const { steps } = story.value;
  const earlier = steps.findLastIndex((step, index) => index < shown.value && step.kind === "load");
  const sheet = earlier < 0 ? undefined : sheetsOf(steps[earlier])[at];
  if (!sheet || isEmpty(sheet)) return <>Paste cells, CSV or JSON.</>;
  const { text, base64, fileName, flags } = sheet;
  return (
    <>
      Paste rows, or{" "}
      <button
        class="link"
        onClick={() => hasRoomFor(sizeOf(sheet)) && editSheet(at, { text, base64, fileName, flags })}
      >
        start from {stepName(steps, earlier)}’s
      </button>
    </>
  );
}

function marksOf(outcome: Outcome | undefined, sheet: number): Mark[] {
  const { problem, rejects = [], sources = [] } = outcome ?? {};
  if (problem?.rows?.sheet === sheet) {
    return problem.rows.lines.slice(0, MARKED_LINES).map((line) => ({ message: problem.message, line }));
  }
  // A reject does not say which of several sources had it.
  return sources.length === 1
    ? rejects.slice(0, MARKED_LINES).map((reject) => ({ ...reject, isWarning: true }))
    : [];
}

function Notes({ report: { notes, likelyKey }, isRefused }: { report: SheetReport; isRefused: boolean }) {
  const isFirstLoad = story.value.steps.findIndex(({ kind }) => kind === "load") === shown.value;
  const key = isRefused && isFirstLoad ? likelyKey : undefined;
  if (notes.length === 0 && !key) return null;
  return (
    <Callout tone="note">
      {notes.map((note) => (
        <p key={note}>{note}</p>
      ))}
      {key && (
        <button class="small" onClick={() => edit(withKey(story.value, key))}>
          Make {key.join(" and ")} the key
        </button>
      )}
    </Callout>
  );
}
