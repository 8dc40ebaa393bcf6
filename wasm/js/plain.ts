/**
 * Copies the caller's values into plain data. Getters, proxies and `toJSON` all run here, because
 * an exception that crossed WebAssembly frames would skip their cleanup.
 */
import type { ErrorCode } from "../pkg/model.js";
import type { Scd2Error } from "./types.js";

/** The nesting that the engine's JSON reader takes. */
const MAX_DEPTH = 127;
/** Shared references can spell a huge tree in a few objects. */
const MAX_PARTS = 1_000_000;

export function refusal(code: ErrorCode, message: string, hint?: string): Scd2Error {
  return Object.assign(new Error(message), { code }, hint && { hint });
}

export function expect(holds: boolean, message: string, hint?: string): asserts holds {
  if (!holds) throw refusal("invalid_argument", message, hint);
}

/** A built-in's name, such as `Date`. Unlike `instanceof`, it holds across realms. */
export const tagOf = (value: unknown) => Object.prototype.toString.call(value).slice(8, -1);

export const isObject = (value: unknown): value is Record<string, unknown> =>
  Object.prototype.toString.call(value) === "[object Object]";

const isPrimitive = (value: unknown) =>
  value === null || (typeof value !== "object" && typeof value !== "function" && typeof value !== "symbol");

/** A primitive, `Date` or `Uint8Array`, or an array or `Map` of those. Errors name `subject`, and get `fields`. */
export function plain(root: unknown, subject: () => string, fields?: Partial<Scd2Error>): unknown {
  const refuse = (code: ErrorCode, why: string, hint?: string) =>
    Object.assign(refusal(code, `${subject()}: ${why}`, hint), fields);
  const ancestors: unknown[] = [];
  let parts = 0;

  function copy(value: unknown): unknown {
    if (++parts > MAX_PARTS) throw refuse("limit_exceeded", `the value has more than ${MAX_PARTS} parts`);
    if (isPrimitive(value)) return value;
    const tag = tagOf(value);
    if (tag === "Uint8Array") return new Uint8Array(value as Uint8Array);
    if (tag === "ArrayBuffer") return new Uint8Array((value as ArrayBuffer).slice(0));
    if (tag === "Date") {
      const date = new Date(Number(value));
      const year = date.getUTCFullYear();
      if (year >= 1 && year <= 9999) return date;
      throw refuse("invalid_value", "the Date is invalid, or outside the years 1 to 9999");
    }
    if (ancestors.includes(value)) throw refuse("invalid_value", "the value contains itself");
    if (ancestors.push(value) > MAX_DEPTH) {
      throw refuse("limit_exceeded", `the value is nested more than ${MAX_DEPTH} levels deep`);
    }
    const copied = copyContents(value as { toJSON?: unknown }, tag);
    ancestors.pop();
    return copied;
  }

  function copyContents(value: { toJSON?: unknown }, tag: string): unknown {
    if (Array.isArray(value)) return Array.from(value, copy);
    if (typeof value.toJSON === "function") return copy(value.toJSON());
    if (tag !== "Object") {
      throw refuse(
        "invalid_value",
        `${tag} is not a kind of value that can be stored`,
        "Convert it to a string, an array or a plain object.",
      );
    }
    const members = Object.entries(value).filter(([, member]) => member !== undefined);
    return new Map(members.map(([name, member]) => [name, copy(member)]));
  }

  return copy(root);
}
