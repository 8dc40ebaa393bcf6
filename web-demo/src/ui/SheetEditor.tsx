import { useMemo } from "preact/hooks";
import { Editor } from "../editor/Editor.tsx";
import type { Problem } from "../problem.ts";
import type { SourceColumn } from "../read/tables.ts";
import { openFiles } from "../state/files.ts";
import { current } from "../state/results.ts";
import { edit, hasRoomFor, shown, story } from "../state/story.ts";
import { UNANSWERED, withSheet, withType } from "../story/edit.ts";
import type { Sheet } from "../story/story.ts";
import { Callout } from "./Callout.tsx";
import { FileButton } from "./FileButton.tsx";
import { dropTarget } from "./page-events.ts";
import { Lines } from "./Lines.tsx";
import { plural } from "./words.ts";

const MARKED_LINES = 1000;

const TYPES = [
  "text",
  "integer",
  "bigint",
  "numeric",
  "double precision",
  "boolean",
  "date",
  "timestamp",
  "timestamptz",
  "uuid",
  "jsonb",
];

export function SheetEditor({ sheet, at }: { sheet: Sheet; at: number }) {
  const step = shown.value;
  const { sheets, outcomes, specProblems } = current.value?.report ?? {};
  const report = sheets?.[step]?.[at];
  // An existing table that cannot be taken over stops every step.
  const refusal = outcomes ? outcomes[step]?.problem : step === 0 ? specProblems?.[0] : undefined;
  const problems = useMemo(
    () => (report?.problem ? [report.problem] : marksOf(refusal, at)),
    [report, refusal],
  );
  const change = (fields: Partial<Sheet>, field?: string) =>
    edit(withSheet(story.value, step, at, fields), field);
  const onChange = (text: string, { isPasted }: { isPasted: boolean }) =>
    isPasted || text === ""
      ? change({ ...UNANSWERED, fileNote: undefined, text })
      : change({ text }, `sheet ${at}`);

  return (
    <div class={dropTarget.value === at ? "sheet drop-target" : "sheet"} data-sheet={at}>
      {sheet.name !== undefined && <h3>{sheet.name}</h3>}
      <Editor
        label={sheet.name === undefined ? "Source rows" : `Rows of ${sheet.name}`}
        value={sheet.text}
        placeholder={"id,city\n1,Oslo"}
        problems={problems}
        allows={(length) => hasRoomFor(length - sheet.text.length)}
        onChange={onChange}
      />
      <div class="sheet-bar">
        <span class="muted">
          {report && !report.problem && <b>{plural(report.rowCount, "row")}. </b>}
          Paste cells, CSV or JSON.
        </span>
        <FileButton
          class="quiet small"
          accept=".csv,.tsv,.txt,.json,.jsonl,.ndjson,.xlsx,.xlsm"
          onPick={(file) => openFiles([file], at)}
        >
          Open a file
        </FileButton>
      </div>
      {report?.problem && sheet.text.trim() && (
        <Callout tone="error" problem={report.problem}>
          {report.problem.line && <Lines sheet={at} lines={[report.problem.line]} />}
          {report.problem.choices?.map((choice) => (
            <button class="small" key={choice.label} onClick={() => change(choice.change)}>
              {choice.label}
            </button>
          ))}
        </Callout>
      )}
      <Notes
        sheet={sheet}
        notes={[sheet.fileNote ?? [], report?.notes ?? []].flat()}
        onForget={() => change(UNANSWERED)}
      />
      {report && report.columns.length > 0 && (
        <div class="types" role="group" aria-label="Column types">
          {report.columns.map((column) => (
            <TypePicker
              key={column.name}
              column={column}
              onPick={(type) => edit(withType(story.value, step, column.name, type))}
            />
          ))}
        </div>
      )}
    </div>
  );
}

function marksOf(refusal: Problem | undefined, sheet: number): Problem[] {
  if (refusal?.rows?.sheet !== sheet) return [];
  return refusal.rows.lines.slice(0, MARKED_LINES).map((line) => ({ message: refusal.message, line }));
}

function Notes({ sheet, notes, onForget }: { sheet: Sheet; notes: string[]; onForget: () => void }) {
  const choices = [
    sheet.dateOrder && `dates ${sheet.dateOrder.replace("-", " ")}`,
    sheet.decimalMark && `a decimal ${sheet.decimalMark}`,
    sheet.firstYear && `years from ${sheet.firstYear}`,
    sheet.lastRow && `a last row of ${sheet.lastRow}`,
    sheet.cellsSpanLines && "cells of several lines",
  ].filter(Boolean);
  if (notes.length + choices.length === 0) return null;
  return (
    <Callout tone="note">
      {notes.map((note) => (
        <p key={note}>{note}</p>
      ))}
      {choices.length > 0 && (
        <p>
          You chose {choices.join(" and ")}.{" "}
          <button class="link" onClick={onForget}>
            Choose again
          </button>
        </p>
      )}
    </Callout>
  );
}

function TypePicker({ column, onPick }: { column: SourceColumn; onPick: (type: string) => void }) {
  const { name, type, inferred } = column;
  const others = [...new Set([...TYPES, type])].filter((other) => other !== inferred);
  return (
    <label>
      <span>{name}</span>
      <select
        aria-label={`Type of ${name}`}
        value={type === inferred ? "" : type}
        onChange={(event) => onPick(event.currentTarget.value)}
      >
        <optgroup label="Inferred">
          <option value="">{inferred}</option>
        </optgroup>
        <optgroup label="Read as">
          {others.map((other) => (
            <option key={other} value={other}>
              {other}
            </option>
          ))}
        </optgroup>
      </select>
    </label>
  );
}
