import type { SourceColumn } from "../engine/reading.ts";
import { edit, shown, story } from "../state/story.ts";
import { withType } from "../story/edit.ts";

const TYPES = [
  "text",
  "integer",
  "bigint",
  "numeric",
  "double precision",
  "boolean",
  "date",
  "time",
  "timestamp",
  "timestamptz",
  "interval",
  "uuid",
  "jsonb",
];

/** `readAs` has the types that the step found, which are the table's where it has the column. */
export function Types({ columns, readAs }: { columns: SourceColumn[]; readAs?: string[] }) {
  if (columns.length === 0) return null;
  const typeOf = ({ type, isChosen }: SourceColumn, at: number) =>
    !isChosen && readAs?.length === columns.length ? readAs[at] : type;
  return (
    <div class="types" role="group" aria-label="Column types">
      {columns.map((column, at) => (
        <TypePicker key={column.name} column={{ ...column, type: typeOf(column, at) }} />
      ))}
    </div>
  );
}

function TypePicker({ column: { name, type, isChosen } }: { column: SourceColumn }) {
  return (
    <label>
      <span>{name}</span>
      <select
        aria-label={`Type of ${name}`}
        value={isChosen ? type : ""}
        onChange={(event) => edit(withType(story.value, shown.value, name, event.currentTarget.value))}
      >
        <optgroup label="Proposed">
          <option value="">{isChosen ? "by the cells" : type}</option>
        </optgroup>
        <optgroup label="Read as">
          {[...new Set([...TYPES, ...(isChosen ? [type] : [])])].map((other) => (
            <option key={other} value={other}>
              {other}
            </option>
          ))}
        </optgroup>
      </select>
    </label>
  );
}
