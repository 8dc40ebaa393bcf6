/** Checks the caller's arguments, and puts them in the shapes that the engine reads. */
import { documentText, type Request } from "../pkg/engine.js";
import { expect, isObject, plain, tagOf } from "./plain.js";
import { toSheet } from "./sheet.js";
import type { ColumnTypes, LoadOptions, SourceRows } from "./types.js";

/** A misspelt `asOf` would otherwise date a load by the clock. */
export function expectOptions(options: unknown, names: string[]) {
  expect(isObject(options), "the options must be an object");
  for (const name of Object.keys(options)) {
    expect(names.includes(name), `unknown option "${name}"`, `The options are ${names.join(", ")}.`);
  }
}

export function toText(document: unknown, name: string): string {
  expect(typeof document === "string" || isObject(document), `${name} must be a string or an object`);
  return documentText(plain(document, () => name));
}

export function toTypes(types: ColumnTypes | undefined, name: string): Map<string, string> {
  expect(isObject(types ?? {}), `${name} must be an object, such as { id: "bigint" }`);
  const entries = Object.entries(types ?? {});
  for (const [column, type] of entries) expectSqlType(type, `${name}: the type of "${column}"`);
  return new Map(entries);
}

/** The engine takes any name for an extension's type, so JavaScript's own would quietly hold text. */
export function expectSqlType(type: unknown, subject: string) {
  expect(
    typeof type === "string" && !/^\s*(|string|number|object|array|datetime)(\[\])*\s*$/i.test(type),
    `${subject} must be a SQL type's name`,
    "Examples are text, bigint, numeric, double precision, boolean, date, timestamptz and jsonb.",
  );
}

/** An id or a time, as the text that the engine parses. */
export function toLiteral(value: unknown, name: string): string | undefined {
  const literal = plain(value, () => name);
  if (literal === undefined || literal === null) return undefined;
  if (literal instanceof Date) return literal.toISOString();
  const isExact = typeof literal === "string" || typeof literal === "bigint" || Number.isSafeInteger(literal);
  expect(
    isExact,
    `${name} cannot be ${typeof literal === "object" ? "an object" : String(literal)}`,
    "Give a string, a bigint or a safe integer.",
  );
  return String(literal);
}

export function toRequired(value: unknown, name: string): string {
  const literal = toLiteral(value, name);
  expect(literal !== undefined, `${name} is required`);
  return literal;
}

export function toNote(value: unknown): string | undefined {
  const note = value ?? undefined;
  expect(note === undefined || typeof note === "string", "note must be a string");
  return note;
}

export function toBytes(value: unknown): Uint8Array {
  const tag = tagOf(value);
  expect(tag === "Uint8Array" || tag === "ArrayBuffer", "bytes must be a Uint8Array or an ArrayBuffer");
  return new Uint8Array(value as ArrayBuffer);
}

export function toSwitch(value: unknown, name: string, fallback = false): boolean {
  const given = value === undefined ? fallback : value;
  expect(typeof given === "boolean", `${name} must be true or false`);
  return given;
}

export function toRequest(source: SourceRows, options: LoadOptions, types: Map<string, string>): Request {
  const { asOf, runId, spec, override } = options;
  const named = isObject(source) && Object.values(source).every(Array.isArray);
  const sources = named ? Object.entries(source) : [["", source] as const];
  return {
    sheets: sources.map(([name, rows]) => toSheet(name, rows, types)),
    asOf: toLiteral(asOf, "asOf"),
    runId: toLiteral(runId, "runId"),
    spec: spec === undefined || spec === null ? undefined : toText(spec, "spec"),
    override: override === undefined || override === null ? undefined : toText(override, "override"),
  };
}
