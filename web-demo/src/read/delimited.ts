/** Finds the table in CSV, TSV or cells pasted from a spreadsheet. */
import { CsvError, parse, type Options } from "csv-parse/browser/esm/sync";
import { quoted, ReadError } from "../problem.ts";
import { MAX_ROWS } from "../story/limits.ts";
import type { Sheet } from "../story/story.ts";
import { checkSize, foldName, type Grid } from "./grid.ts";

// On a tie the earlier wins: a comma is the likeliest to be part of a value.
const DELIMITERS = ["\t", ";", "|", ","];
const SAMPLE_ROWS = 30;
const SAMPLE_SIZE = 100_000;

const OPTIONS: Options = {
  trim: true,
  relax_quotes: true,
  relax_column_count: true,
  skip_records_with_empty_values: true,
  record_delimiter: ["\r\n", "\n", "\r"],
};

const LINE_END = /\r\n|\n|\r/;

const filled = (record: string[]) => record.filter((cell) => cell !== "").length;
const isRule = (record: string[]) =>
  /^[-=+:\s]{3,}$/.test(record.join("")) && /---|===/.test(record[0] || record[1]);

/** `keyNames` are the spec's key columns, folded: the header is the row that names one. */
export function readDelimited(
  text: string,
  keyNames: string[],
  cellsSpanLines: Sheet["cellsSpanLines"],
): Grid {
  const delimiter = /^"?sep=(.)"?\s*$/m.exec(text.slice(0, 12))?.[1] ?? findDelimiter(text);
  const records = parseRecords(text, delimiter);
  // Counting lines slows the parser severalfold, so it waits until a message needs one.
  let lines: number[] | undefined;
  const lineOfRecord = (index: number) => (lines ??= linesOf(text, delimiter).starts)[index];
  if (records.length === 0) throw new ReadError("There is no header row, only empty cells.");

  const headerAt = findHeader(records.slice(0, SAMPLE_ROWS), keyNames);
  const names = records[headerAt];
  const named = [...names.keys()].filter((at) => names[at] !== "");
  checkSize(records.length - headerAt - 1, named.length);
  const header = named.map((at) => names[at]);
  const repeated = header.find((name, at) => header.indexOf(name) !== at);
  if (repeated !== undefined) {
    throw new ReadError(`two columns are called ${quoted(repeated)}.`, lineOfRecord(headerAt));
  }

  const body = [...records.keys()].filter((at) => at > headerAt && !isRule(records[at]));
  for (const at of body) {
    if (!cellsSpanLines && swallowsRows(records[at], delimiter)) {
      const reason =
        'a double quote opens a cell that takes in the rows below. If it is a lone quote, write it as """".';
      throw new ReadError(reason, lineOfRecord(at), [
        { label: "It is one cell", change: { cellsSpanLines: true } },
      ]);
    }
    const fault = rowFault(records[at], names, named);
    if (fault) throw new ReadError(fault, lineOfRecord(at));
  }
  return {
    header,
    rows: body.map((at) => named.map((column) => records[at][column] || null)),
    lineOf: (row) => lineOfRecord(body[row]),
    pointIsDecimal: delimiter === "," || delimiter === "|",
    notes:
      headerAt > 0 ? [`Line ${lineOfRecord(headerAt)} is the header. What stands above it is left out.`] : [],
  };
}

function parseRecords(text: string, delimiter: string): string[][] {
  try {
    return parse(text, { ...OPTIONS, delimiter, to: MAX_ROWS + SAMPLE_ROWS + 1 });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    if (error.code === "CSV_QUOTE_NOT_CLOSED") {
      const { next } = linesOf(text, delimiter);
      throw new ReadError("a cell opens with a double quote that is never closed.", next);
    }
    throw new ReadError(
      `a quoted cell is followed by more text. Double the quotes inside it.`,
      Number(error.lines),
    );
  }
}

/** The line on which each record starts, and the first one with text after the last whole record. */
function linesOf(text: string, delimiter: string): { starts: number[]; next: number } {
  const lines = text.split(LINE_END);
  const starts: number[] = [];
  let end = 0;
  const on_record: Options["on_record"] = (record, info) => {
    end = info.lines;
    starts.push(end - record.join().split("\n").length + 1);
    return null;
  };
  parse(lines.join("\n"), { ...OPTIONS, delimiter, on_record, skip_records_with_error: true });
  return { starts, next: lines.findIndex((line, at) => at >= end && line.includes('"')) + 1 };
}

/** Whether a cell's lines would each make a whole row, had its quotes been text. */
function swallowsRows(record: string[], delimiter: string): boolean {
  if (!record.some((cell) => LINE_END.test(cell))) return false;
  const lines = record
    .map((cell) => (LINE_END.test(cell) ? cell : ""))
    .join(delimiter)
    .split(LINE_END);
  return lines.every((line) => line.split(delimiter).length === record.length);
}

/** The delimiter that cuts the most rows into the same number of cells, then into the most cells. */
function findDelimiter(text: string): string {
  let best = { delimiter: ",", rows: 0, width: 0 };
  for (const delimiter of DELIMITERS) {
    const options = { ...OPTIONS, delimiter, to: SAMPLE_ROWS, skip_records_with_error: true };
    const widths = parse(text.slice(0, SAMPLE_SIZE), options).map((record) => record.length);
    for (const width of new Set(widths)) {
      const rows = widths.filter((other) => other === width).length;
      const better = rows > best.rows || (rows === best.rows && width > best.width);
      if (width > 1 && better) best = { delimiter, rows, width };
    }
  }
  return best.delimiter;
}

function findHeader(sample: string[][], keyNames: string[]): number {
  const widest = Math.max(...sample.map(filled));
  const namesKey = (record: string[]) => record.some((cell) => keyNames.includes(foldName(cell)));
  const byKey = sample.findIndex((record) => namesKey(record) && filled(record) * 2 > widest);
  if (byKey >= 0) return byKey;
  if (namesKey(sample[0])) return 0;
  // Titles and "Exported, <date>" lines fill one or two cells.
  return sample.findIndex((record) => filled(record) >= Math.min(widest, 3));
}

function rowFault(record: string[], names: string[], named: number[]) {
  const stray = record.find((cell, at) => cell !== "" && !names[at]);
  if (stray !== undefined) {
    return `${quoted(stray)} is in a column with no name. Name the column, or put quotes around a cell that holds the separator.`;
  }
  if (record.length <= named[named.length - 1]) {
    return `this row has ${record.length} of the header’s ${names.length} cells.`;
  }
  if (named.length > 1 && named.every((at) => record[at] === names[at])) {
    return "the header is repeated here. Give each file a load of its own.";
  }
  return undefined;
}
