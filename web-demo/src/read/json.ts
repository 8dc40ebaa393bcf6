/** Reads a JSON array of objects, or one object on each line. */
import { isLosslessNumber, parse, stringify } from "lossless-json";
import { ReadError } from "../problem.ts";
import { checkSize, type Cell, type Grid } from "./grid.ts";

// A header such as `[id],[name]` is not JSON. What follows a comment may be, and is refused as such.
export const looksLikeJson = (text: string) =>
  /^\s*((\/\/|\/\*|#).*[\r\n]\s*)?(\{|\[\s*([{[\]]|\/[/*]|$))/.test(text);

export function readJson(text: string): Grid {
  const records = parseRecords(text);
  const names = new Set<string>();
  for (const [at, record] of records.entries()) {
    if (!isObject(record)) {
      throw new ReadError(`Item ${at + 1} is not an object. Write rows as [{"id": 1}, {"id": 2}].`);
    }
    Object.keys(record).forEach((name) => names.add(name));
  }
  checkSize(records.length, names.size);
  const header = [...names];
  const rows = records
    .filter(isObject)
    .map((record) => header.map((name) => (Object.hasOwn(record, name) ? toCell(record[name]) : null)));
  let lines: number[] | undefined;
  const lineOf = (row: number) => (lines ??= objectLines(text))[row];
  return { header, rows, lineOf, pointIsDecimal: true, notes: [] };
}

/** The line on which each outermost object starts, which the parser does not tell. */
function objectLines(json: string): number[] {
  const lines = [];
  let [line, depth] = [1, 0];
  for (const [token] of json.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|\r\n?|[\n{}]/g)) {
    if (token === "{" && depth++ === 0) lines.push(line);
    else if (token === "}") depth -= 1;
    else if (/^[\r\n]/.test(token)) line += 1;
  }
  return lines;
}

function parseRecords(text: string): unknown[] {
  const lines = text.split(/\r\n|\n|\r/);
  if (lines.every((line) => /^\s*(\{.*\})?\s*$/.test(line))) {
    return lines.flatMap((line, at) => (line.trim() ? [parseValue(line, at + 1)] : []));
  }
  const value = parseValue(text.trimEnd(), 1);
  return Array.isArray(value) ? value : [value];
}

function parseValue(text: string, firstLine: number): unknown {
  try {
    return parse(text);
  } catch (error) {
    const [, reason, position] = /^(.*?)(?: at position (\d+))?$/s.exec((error as Error).message)!;
    const line = firstLine + text.slice(0, Number(position ?? 0)).split("\n").length - 1;
    throw new ReadError(`this is not valid JSON. ${reason}.`, line);
  }
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !isLosslessNumber(value);
}

function toCell(value: unknown): Cell {
  return value === null || typeof value === "string" ? value : (stringify(value) ?? null);
}
