/** The type that format 1 gave a column, and the values that it read in it. */
import { isBoolean, isInteger, isJson, isNumber, isTime, parsesAsJson } from "../../sql-types.ts";
import type { FirstSheet } from "./story.ts";

type Cell = string | null;
type Reading = (text: string) => string | undefined;

/** Each runs from narrow to wide. */
const FAMILIES = [
  ["integer", "bigint", "numeric"],
  ["date", "timestamp", "timestamptz"],
  ["boolean"],
  ["jsonb"],
];

const isBlank = (text: string) => /^(|null|\\N|#?n\/?a)$/i.test(text);

export function inferType(cells: Cell[], isKey: boolean): string {
  const written = [...new Set(cells)].filter((cell) => cell !== null);
  const values = written.filter((cell) => !isBlank(cell));
  const types = values.map(typeOf);
  const mayBeCode = (text: string) => /^(\d+( \d+)+|\d+(\.\d{3}){2,}|\d+e\d+)$/i.test(text);
  const hasCode =
    written.some((cell) => cell !== "" && isBlank(cell)) ||
    values.some((cell, at) => types[at] === "numeric" && /[.,]0*[1-9]/.test(cell));
  if (values.every(mayBeCode) || (isKey && hasCode)) return "text";
  const family = FAMILIES.find((family) => types.every((type) => family.includes(type)));
  return family?.findLast((type) => types.includes(type)) ?? "text";
}

function typeOf(value: string): string {
  if (/^(true|false)$/i.test(value)) return "boolean";
  if (/^[[{]/.test(value)) return parsesAsJson(value) ? "jsonb" : "text";
  const numbers = [byPoint(value), byComma(value)].filter((number) => number !== undefined);
  if (numbers.length > 0) {
    if (/^([-−]?0\d|\+)/.test(value)) return "text";
    if (numbers.every((number) => /^-?\d{1,9}$/.test(number))) return "integer";
    return numbers.every((number) => /^-?\d{1,18}$/.test(number)) ? "bigint" : "numeric";
  }
  const date = value.length > 50 ? undefined : (readDate(value, true, 2000) ?? readDate(value, false, 2000));
  if (!date?.includes("T")) return date ? "date" : "text";
  return /(Z|[-+]\d\d:\d\d)$/.test(date) ? "timestamptz" : "timestamp";
}

/** As SQL spells them. Nothing, if the page was still asking about them. */
export function valuesOf(written: Cell[], type: string, sheet: FirstSheet, pointIsDecimal: boolean) {
  if (![isNumber, isTime, isBoolean, isJson].some((is) => is(type))) return written;
  const cells = written.map((cell) => (cell === null || isBlank(cell) ? null : cell));
  if (isTime(type)) {
    const dayFirst = sheet.dateOrder ? [sheet.dateOrder === "day-first"] : [true, false];
    return readOneWay(
      cells,
      dayFirst.map((order) => (text) => readDate(text, order, sheet.firstYear)),
    );
  }
  if (!isNumber(type)) return cells;
  const amounts = cells.map((cell) => cell && withoutUnit(cell));
  const isPlain = pointIsDecimal && amounts.every((cell) => cell === null || /^-?\d+(\.\d+)?$/.test(cell));
  const mark = sheet.decimalMark ?? (isPlain ? "point" : undefined);
  const numbers = readOneWay(amounts, mark ? [{ point: byPoint, comma: byComma }[mark]] : [byPoint, byComma]);
  return isInteger(type) ? numbers?.map((cell) => cell && cell.replace(/\.0+$/, "")) : numbers;
}

/** By the one reading that fits the whole column. A cell that none fits stays as it is. */
function readOneWay(cells: Cell[], readings: Reading[]): Cell[] | undefined {
  const results = readings.map((read) => cells.map((cell) => (cell === null ? null : read(cell))));
  const fitting = results.filter((own) =>
    own.every((cell, row) => cell !== undefined || results.every((other) => other[row] === undefined)),
  );
  const [first, second = first] = fitting;
  return first?.every((cell, row) => cell === second[row])
    ? first.map((cell, row) => cell ?? cells[row])
    : undefined;
}

const numberBy = (pattern: RegExp) => (text: string) => {
  const signed = text.replace(/^(?:\(([\d.,'’\s]*[.,]\d+)\)|([\d.,'’\s]*[.,]\d+)-)$/, "-$1$2");
  const [, sign, whole, fraction, exponent = ""] = pattern.exec(signed) ?? [];
  if (!whole && !fraction) return undefined;
  return `${sign && sign !== "+" ? "-" : ""}${whole.replace(/\D/g, "") || "0"}${fraction ? `.${fraction}` : ""}${exponent}`;
};

const byPoint = numberBy(
  /^([-−+]?)(\d*|[1-9]\d{0,2}(?:[,'’\s]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?(e[-+]?\d+)?$/i,
);
const byComma = numberBy(/^([-−+]?)(\d*|[1-9]\d{0,2}(?:[.'’\s]\d{3})+)(?:,(\d+))?(e[-+]?\d+)?$/i);

const withoutUnit = (text: string) => text.replace(/(?<=^[-−(]?)\p{Sc}\s?|\s?[\p{Sc}%]$/u, "");

/** By a decimal point, and by a comma. */
export const amountsIn = (cell: Cell) =>
  [byPoint, byComma].map((read) => Number(read(withoutUnit(cell ?? "0"))));

const MONTHS = "january february march april may june july august september october november december".split(
  " ",
);
const TIME =
  /(?:t|,?\s+)(\d{1,2}):(\d\d)(:\d\d(?:[.,]\d+)?)?\s*([ap]m)?\s*(z|utc|gmt|[-+]\d\d(?::?\d\d)?)?$/i;
const SHORT_YEAR = /^(\d\d?(?:\/\d\d?\/|-[a-z]{3}-)|\d\d\.\d\d\.)(\d\d)(?=,?\s|$)/i;
const DATES = [
  /^(?<year>\d{4})([-/.])(?<month>\d\d?)\2(?<day>\d\d?)$/,
  /^(?<day>\d\d?)(?:st|nd|rd|th|\.)?[-\s](?<month>[a-z]{3,})\.?[-,\s]\s*(?<year>\d{4})$/i,
  /^(?<month>[a-z]{3,})\.?\s(?<day>\d\d?)(?:st|nd|rd|th)?,?\s(?<year>\d{4})$/i,
];
const DAY_FIRST = /^(?<day>\d\d?)([-/.]) ?(?<month>\d\d?)\2 ?(?<year>\d{4})$/;
const MONTH_FIRST = /^(?<month>\d\d?)([-/.]) ?(?<day>\d\d?)\2 ?(?<year>\d{4})$/;

const pad = (value: number) => String(value).padStart(2, "0");

function readDate(written: string, isDayFirst: boolean, firstYear?: number): string | undefined {
  const text = written.replace(SHORT_YEAR, (all, start: string, year: string) =>
    firstYear ? start + (firstYear + ((Number(year) - (firstYear % 100) + 100) % 100)) : all,
  );
  const time = TIME.exec(text);
  const patterns = [...DATES, isDayFirst ? DAY_FIRST : MONTH_FIRST];
  const parts = patterns.map((pattern) => pattern.exec(text.slice(0, time?.index))?.groups).find(Boolean);
  if (!parts) return undefined;
  const month =
    Number(parts.month) || MONTHS.findIndex((name) => name.startsWith(parts.month.toLowerCase())) + 1;
  const day = Number(parts.day);
  if (month < 1 || month > 12 || day < 1 || day > 31) return undefined;
  const date = `${parts.year}-${pad(month)}-${pad(day)}`;
  if (!time) return date;
  const [, hours, minutes, seconds = ":00", half, zone = ""] = time;
  const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours);
  const offset = /^[a-z]/i.test(zone)
    ? "Z"
    : zone && `${zone.slice(0, 3)}:${zone.length > 3 ? zone.slice(-2) : "00"}`;
  return `${date}T${pad(hour)}:${minutes}${seconds.replace(",", ".")}${offset}`;
}
