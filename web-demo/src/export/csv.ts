import { stringify, type Options } from "csv-stringify/browser/esm/sync";
import type { Cell, Column } from "../engine/view.ts";
import { quoted } from "../problem.ts";
import type { Exported } from "./exported.ts";

const NEGATIVE_NUMBER = /^-\d+(\.\d+)?(e[-+]?\d+)?$/i;

export function toCsv(columns: Column[], rows: Cell[][]): Exported {
  const records = [columns.map(({ name }) => name), ...rows];
  const options: Options = {
    // Without the mark, Excel takes the file for a legacy code page.
    bom: true,
    record_delimiter: "windows",
    // A spreadsheet set to semicolons or tabs must not find a new cell, and a formula, inside one of ours.
    quoted_match: /^$|[;\t\r\n]/,
    cast: { string: (value) => ({ value, escape_formulas: !NEGATIVE_NUMBER.test(value) }) },
  };
  const isEscaped = (cell: string | null) =>
    cell !== null && /^[^\p{L}\p{N}']/u.test(cell) && /^\uFEFF"?'/.test(stringify([[cell]], options));
  const escaped = records.flat().find(isEscaped);
  return {
    text: stringify(records, options),
    note: escaped
      ? `Text such as ${quoted(escaped)} has a ' before it, so that a spreadsheet will not run it.`
      : undefined,
  };
}
