/** The cells that format 1 found in a sheet's text. */
import { parse, type Options } from "csv-parse/browser/esm/sync";
import { parse as parseJson, stringify } from "lossless-json";
import type { FirstSheet } from "./story.ts";
import { amountsIn } from "./values.ts";

export interface Grid {
  header: string[];
  rows: (string | null)[][];
  /** Whether 1.234 always has a decimal point. */
  pointIsDecimal: boolean;
}

const SAMPLE_ROWS = 30;

const OPTIONS: Options = {
  trim: true,
  relax_quotes: true,
  relax_column_count: true,
  skip_records_with_empty_values: true,
  record_delimiter: ["\r\n", "\n", "\r"],
};

export const foldName = (name: string) =>
  name
    .normalize()
    .trim()
    .toLowerCase()
    .replace(/[\s_-]+/g, "_");

/** Nothing, if it found no table. */
export function gridOf({ text: written, lastRow }: FirstSheet, key: string[]): Grid | undefined {
  const text = written.replace(/^\uFEFF/, "").replace(/^\s*```.*([^]*)```\s*$/, "$1");
  try {
    const grid = /^\s*(\{|\[\s*[{\]])/.test(text) ? ofJson(text) : ofDelimited(text, key.map(foldName));
    // The answer may have outlived the row.
    if (lastRow === "totals" && grid && endsInTotals(grid.rows)) grid.rows.pop();
    return grid;
  } catch {
    return undefined;
  }
}

function ofJson(text: string): Grid {
  const lines = text.split(/[\r\n]+/).filter((line) => line.trim());
  const values = lines.every((line) => /^\s*\{.*\}\s*$/.test(line))
    ? lines.map((line) => parseJson(line))
    : [parseJson(text)].flat();
  const records = values.map((value) => new Map(Object.entries(value as object)));
  const header = [...new Set(records.flatMap((record) => [...record.keys()]))];
  const cell = (value: unknown = null) =>
    value === null || typeof value === "string" ? value : (stringify(value) ?? null);
  const rows = records.map((record) => header.map((name) => cell(record.get(name))));
  return { header, rows, pointIsDecimal: true };
}

function ofDelimited(text: string, key: string[]): Grid | undefined {
  const delimiter = /^"?sep=(.)"?\s*$/m.exec(text.slice(0, 12))?.[1] ?? delimiterOf(text);
  const records = parse(text, { ...OPTIONS, delimiter });
  const headerAt = headerOf(records.slice(0, SAMPLE_ROWS), key);
  const names = records[headerAt];
  const named = [...names.keys()].filter((at) => names[at] !== "");
  const isRule = (record: string[]) =>
    /^[-=+:\s]{3,}$/.test(record.join("")) && /---|===/.test(record[0] || record[1]);
  const body = records.slice(headerAt + 1).filter((record) => !isRule(record));
  const fits = (record: string[]) =>
    record.length > named[named.length - 1] && record.every((cell, at) => cell === "" || names[at]);
  const header = named.map((at) => names[at]);
  if (new Set(header).size < header.length || !body.every(fits)) return undefined;
  const rows = body.map((record) => named.map((at) => record[at] || null));
  return { header, rows, pointIsDecimal: delimiter === "," || delimiter === "|" };
}

/** The one that cuts the most rows into the same number of cells, then into the most cells. */
function delimiterOf(text: string): string {
  let best = { delimiter: ",", rows: 0, width: 0 };
  for (const delimiter of ["\t", ";", "|", ","]) {
    const options = { ...OPTIONS, delimiter, to: SAMPLE_ROWS, skip_records_with_error: true };
    const widths = parse(text.slice(0, 100_000), options).map((record) => record.length);
    for (const width of new Set(widths)) {
      const rows = widths.filter((other) => other === width).length;
      const isBetter = rows > best.rows || (rows === best.rows && width > best.width);
      if (width > 1 && isBetter) best = { delimiter, rows, width };
    }
  }
  return best.delimiter;
}

function headerOf(sample: string[][], key: string[]): number {
  const filled = (record: string[]) => record.filter((cell) => cell !== "").length;
  const widest = Math.max(...sample.map(filled));
  const namesKey = (record: string[]) => record.some((cell) => key.includes(foldName(cell)));
  const byKey = sample.findIndex((record) => namesKey(record) && filled(record) * 2 > widest);
  if (byKey >= 0) return byKey;
  return namesKey(sample[0]) ? 0 : sample.findIndex((record) => filled(record) >= Math.min(widest, 3));
}

/** At most one word, then amounts, and something that sets the row apart from those above it. */
function endsInTotals(rows: Grid["rows"]): boolean {
  const [above, last = []] = [rows.slice(0, -1), rows.at(-1)];
  const filled = [...last.keys()].filter((at) => last[at] !== null);
  const amounts = filled.filter((at) => amountsIn(last[at]).some(Number.isFinite));
  const label = amounts.includes(filled[0]) ? undefined : last[filled[0]];
  const hasShape = amounts.length > 0 && amounts.length + (label ? 1 : 0) === filled.length;
  if (above.length === 0 || !hasShape || /\d/.test(label ?? "")) return false;
  const isSum = (at: number) =>
    amountsIn(last[at]).some((total, mark) => {
      const sum = above.reduce((sum, row) => sum + amountsIn(row[at])[mark], 0);
      return total !== 0 && Math.abs(sum - total) <= Math.abs(total) * 1e-9;
    });
  if (!label) return last[0] === null && above.length > 1 && amounts.some(isSum);
  if (/^(grand |sub)?(totals?|sum):?$/i.test(label) || above.every((row) => /\d/.test(row[filled[0]] ?? "")))
    return true;
  const hasOddGap = last.some((cell, at) => cell === null && above.every((row) => row[at] !== null));
  return hasOddGap ? amounts.some(isSum) : above.length > 2 && amounts.every(isSum);
}
