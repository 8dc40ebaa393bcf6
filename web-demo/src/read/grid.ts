import { ReadError } from "../problem.ts";
import { MAX_COLUMNS, MAX_ROWS } from "../story/limits.ts";

export type Cell = string | null;

/** A sheet's cells as written, before any has a type. */
export interface Grid {
  header: string[];
  rows: Cell[][];
  /** The line of the text on which a row starts. */
  lineOf: (row: number) => number;
  /** Whether the format is one in which 1.234 always has a decimal point. */
  pointIsDecimal: boolean;
  notes: string[];
}

/** `Employee ID` and `employee_id` are one column, as saved by two people. */
export function foldName(name: string): string {
  return name
    .normalize()
    .trim()
    .toLowerCase()
    .replace(/[\s_-]+/g, "_");
}

export function checkSize(rows: number, columns: number): void {
  if (rows > MAX_ROWS) {
    throw new ReadError(`A load can have ${MAX_ROWS.toLocaleString("en")} rows, and this has more.`);
  }
  if (columns > MAX_COLUMNS) {
    throw new ReadError(`A load can have ${MAX_COLUMNS} columns, and this has more.`);
  }
}
