/** Respells one column of one sheet as its SQL type expects, or says why that would be a guess. */
import { quoted, ReadError, type Choice } from "../problem.ts";
import { isBoolean, isInteger, isJson, isNumber, isTime } from "../sql-types.ts";
import type { Sheet } from "../story/story.ts";
import { hasShortYear, mayBeSerial, readDate, soundsLikeTime, withFullYear } from "./dates.ts";
import type { Cell, Grid } from "./grid.ts";
import { isBlank } from "./infer.ts";
import { hasLeadingZero, isLedgerNegative, readNumber, withoutUnit } from "./numbers.ts";

interface Column {
  name: string;
  cells: Cell[];
  lineOf: Grid["lineOf"];
}

/** One way to read a column, such as day first. */
interface Reading extends Choice {
  read: (text: string) => string | undefined;
}

const DATE_READINGS: Reading[] = [
  { label: "Day first", change: { dateOrder: "day-first" }, read: (text) => readDate(text, "day-first") },
  {
    label: "Month first",
    change: { dateOrder: "month-first" },
    read: (text) => readDate(text, "month-first"),
  },
];

const NUMBER_READINGS: Reading[] = [
  { label: "Decimal point", change: { decimalMark: "point" }, read: (text) => readNumber(text, "point") },
  { label: "Decimal comma", change: { decimalMark: "comma" }, read: (text) => readNumber(text, "comma") },
];

const CENTURIES = ([1930, 2000] as const).map((firstYear) => ({
  label: `${firstYear} to ${firstYear + 99}`,
  change: { firstYear },
}));

// Which day a serial stands for depends on a workbook setting that the file does not carry.
const SERIAL = "a spreadsheet’s date serial. Format the cells as dates, and save them again.";

export function convertColumn(grid: Grid, at: number, type: string, sheet: Sheet, notes: string[]): Cell[] {
  const written = grid.rows.map((row) => row[at]);
  if (![isNumber, isTime, isBoolean, isJson].some((is) => is(type))) return written;

  const cells = written.map((cell) => (cell === null || isBlank(cell) ? null : cell));
  const column = { name: grid.header[at], cells, lineOf: grid.lineOf };
  const blank = written.find((cell, row) => cell && cells[row] === null);
  if (blank) notes.push(`${quoted(blank)} in ${column.name} is read as NULL.`);

  if (isTime(type)) return convertTimes(column, sheet, notes);
  if (isNumber(type))
    return convertNumbers(withoutUnits(column, notes), type, sheet, grid.pointIsDecimal, notes);
  return isBoolean(type) ? cells.map((cell) => cell && cell.toLowerCase()) : cells;
}

function convertTimes(column: Column, sheet: Sheet, notes: string[]): Cell[] {
  const short = column.cells.findIndex((cell) => cell !== null && hasShortYear(cell));
  const { firstYear } = sheet;
  if (short >= 0 && !firstYear) {
    throw fault(
      column,
      short,
      "has a two-digit year. In which years do the dates lie? If it is no date, make the column text.",
      CENTURIES,
    );
  }
  const serial = column.cells.findIndex((cell) => cell !== null && mayBeSerial(cell));
  if (serial >= 0) throw fault(column, serial, `looks like ${SERIAL}`);
  const readings = DATE_READINGS.filter(
    ({ change }) => !sheet.dateOrder || change.dateOrder === sheet.dateOrder,
  );
  const inFull = ({ read, ...choice }: Reading): Reading => ({
    ...choice,
    read: (text) => read(firstYear ? withFullYear(text, firstYear) : text),
  });
  const cells = readOneWay(column, readings.map(inFull));
  const row = column.cells.findIndex((cell) => cell !== null && /^\d\d?[-/.] ?\d/.test(cell));
  if (row >= 0) notes.push(readAs(column, row, cells));
  return cells;
}

function withoutUnits(column: Column, notes: string[]): Column {
  const parts = column.cells.map((cell) => (cell === null ? undefined : withoutUnit(cell)));
  const first = parts.findIndex(Boolean);
  if (first < 0) return column;
  const { unit } = parts[first]!;
  const other = parts.findIndex((part) => part && part.unit !== unit);
  if (other >= 0)
    throw fault(
      column,
      other,
      `is not in ${unit}, as ${quoted(column.cells[first]!)} is. Make the column text.`,
    );
  notes.push(`${quoted(column.cells[first]!)} in ${column.name} is read without its ${unit}.`);
  return { ...column, cells: column.cells.map((cell, row) => parts[row]?.number ?? cell) };
}

function convertNumbers(
  column: Column,
  type: string,
  sheet: Sheet,
  pointIsDecimal: boolean,
  notes: string[],
) {
  const padded = column.cells.find((cell) => cell !== null && hasLeadingZero(cell));
  if (padded) notes.push(`${quoted(padded)} in ${column.name} loses its zeros, as the type is ${type}.`);

  const first = column.cells.find((cell) => cell !== null);
  if (first && soundsLikeTime(column.name) && column.cells.every((cell) => !cell || mayBeSerial(cell))) {
    notes.push(`${quoted(first)} in ${column.name} is read as a number, but may be ${SERIAL}`);
  }

  const isPlain = pointIsDecimal ? /^-?\d+(\.\d+)?$/ : /^-?\d+$/;
  const plain = column.cells.every((cell) => cell === null || isPlain.test(cell));
  const readings = NUMBER_READINGS.filter(
    ({ change }) => !sheet.decimalMark || change.decimalMark === sheet.decimalMark,
  );
  const cells = plain && !sheet.decimalMark ? column.cells : readOneWay(column, readings);
  const row = plain ? -1 : column.cells.findIndex((cell) => cell !== null && isLedgerNegative(cell));
  if (row >= 0) notes.push(readAs(column, row, cells));
  return isInteger(type) ? cells.map((cell) => cell && cell.replace(/\.0+$/, "")) : cells;
}

/** Applies the one reading that fits the whole column. A cell that none fits is left for the engine to refuse. */
function readOneWay(column: Column, readings: Reading[]): Cell[] {
  const results = readings.map(({ read }) => column.cells.map((cell) => (cell === null ? null : read(cell))));
  const [first, second = first] = results;
  const againstFirst = first.findIndex((cell, row) => cell === undefined && second[row] !== undefined);
  const againstSecond = second.findIndex((cell, row) => cell === undefined && first[row] !== undefined);

  if (againstFirst >= 0 && againstSecond >= 0) {
    const other = column.cells[Math.min(againstFirst, againstSecond)]!;
    const reason = `is not written the same way as ${quoted(other)}. Use one spelling throughout.`;
    throw fault(column, Math.max(againstFirst, againstSecond), reason);
  }
  if (againstFirst < 0 && againstSecond < 0) {
    const row = first.findIndex((cell, at) => cell !== second[at]);
    const choices = readings.map(({ label, change }) => ({ label, change }));
    if (row >= 0) throw fault(column, row, `could be ${first[row]} or ${second[row]}. Which is it?`, choices);
  }
  return (againstFirst >= 0 ? second : first).map((cell, row) => cell ?? column.cells[row]);
}

const readAs = (column: Column, row: number, cells: Cell[]) =>
  `${quoted(column.cells[row]!)} in ${column.name} is read as ${cells[row]}.`;

function fault(column: Column, row: number, reason: string, choices?: Choice[]): ReadError {
  return new ReadError(
    `${quoted(column.cells[row]!)} in ${column.name} ${reason}`,
    column.lineOf(row),
    choices,
  );
}
