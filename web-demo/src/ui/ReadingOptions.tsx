/** The command's file flags, for one sheet. */
import { editSheet } from "../state/story.ts";
import { flagWord, stated, type Flags } from "../story/flags.ts";
import type { Sheet } from "../story/story.ts";
import { Field } from "./Field.tsx";

interface Props {
  sheet: Sheet;
  at: number;
}

const ENCODINGS = {
  "utf-8": "UTF-8",
  "windows-1252": "Western European",
  "windows-1250": "Central European",
  "windows-1251": "Cyrillic",
  "windows-1253": "Greek",
  "windows-1254": "Turkish",
  "windows-1255": "Hebrew",
  "windows-1256": "Arabic",
  "windows-1257": "Baltic",
  "windows-1258": "Vietnamese",
  "windows-874": "Thai",
  shift_jis: "Japanese",
  gb18030: "Simplified Chinese",
  big5: "Traditional Chinese",
  "euc-kr": "Korean",
  macintosh: "Mac Roman",
  "utf-16le": "UTF-16",
  "utf-16be": "UTF-16, big-endian",
};

/** Each with what holds when it is empty. */
const TEXTS = {
  format: "by the contents",
  delimiter: "by the header",
  quote: '"',
  escape: "a quote is doubled",
  null: "an empty cell",
  date_format: "by the cells",
  line_column: "none",
} as const;
const COUNTS = { skip_lines: "0", skip_last: "ask", century_from: "ask" } as const;

const namesOf = <Name extends string>(record: Record<Name, string>) => Object.keys(record) as Name[];

export function setFlags(sheet: Sheet, at: number, change?: Flags, field?: string): void {
  editSheet(at, { flags: Object.fromEntries(stated({ ...sheet.flags, ...change })) }, field);
}

export function ReadingOptions({ sheet, at }: Props) {
  const { flags = {} } = sheet;
  const words = stated(flags).map(([name, value]) => flagWord(name, value));
  const type = (name: keyof Flags, value: unknown) => setFlags(sheet, at, { [name]: value }, `${at} ${name}`);
  const check = (name: "skip_totals" | "truncate_nanoseconds") => (
    <label class="check">
      <input
        type="checkbox"
        checked={flags[name] ?? false}
        onChange={(event) => setFlags(sheet, at, { [name]: event.currentTarget.checked || undefined })}
      />
      <code>{name}</code>
    </label>
  );
  return (
    <details class="reading">
      <summary>Reading options {words.length > 0 && <code>{words.join(" ")}</code>}</summary>
      <fieldset>
        {sheet.base64 !== undefined && <EncodingPicker sheet={sheet} at={at} />}
        {namesOf(TEXTS).map((name) => (
          <Field
            key={name}
            label={name}
            value={flags[name]}
            placeholder={TEXTS[name]}
            onInput={(text) => type(name, text || undefined)}
          />
        ))}
        {namesOf(COUNTS).map((name) => (
          <Field
            key={name}
            label={name}
            value={flags[name]?.toString()}
            placeholder={COUNTS[name]}
            onInput={(text) => type(name, /^\d{1,4}$/.test(text) ? Number(text) : undefined)}
          />
        ))}
        <Field
          label="columns"
          value={flags.columns?.join(",")}
          placeholder="the header’s"
          onInput={(text) => type("columns", text ? text.split(",") : undefined)}
        />
        <label class="field code">
          <span>decimal_comma</span>
          <select
            value={String(flags.decimal_comma ?? "")}
            onChange={({ currentTarget: { value } }) =>
              setFlags(sheet, at, { decimal_comma: value ? value === "true" : undefined })
            }
          >
            <option value="">by the cells</option>
            <option value="true">1.234,5</option>
            <option value="false">1,234.5</option>
          </select>
        </label>
        {check("skip_totals")}
        {check("truncate_nanoseconds")}
        <button
          class="small"
          disabled={words.length === 0}
          onClick={() => editSheet(at, { flags: undefined })}
        >
          Forget these answers
        </button>
      </fieldset>
    </details>
  );
}

export function EncodingPicker({ sheet, at }: Props) {
  return (
    <label class="field code">
      <span>encoding</span>
      <select
        value={sheet.flags?.encoding ?? ""}
        onChange={(event) => setFlags(sheet, at, { encoding: event.currentTarget.value || undefined })}
      >
        <option value="">choose…</option>
        {Object.entries(ENCODINGS).map(([name, label]) => (
          <option key={name} value={name}>
            {label} ({name})
          </option>
        ))}
      </select>
    </label>
  );
}

export function SheetPicker({ sheet, at, names, chosen }: Props & { names: string[]; chosen?: string }) {
  if (names.length < 2) return null;
  return (
    <label class="field sheet-picker">
      Sheet
      <select value={chosen} onChange={(event) => setFlags(sheet, at, { sheet: event.currentTarget.value })}>
        {names.map((name) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}
