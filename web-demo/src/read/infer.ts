/** Infers a column's SQL type from its values in every load. */
import { quoted } from "../problem.ts";
import { readDate, withFullYear } from "./dates.ts";
import type { Cell } from "./grid.ts";
import { hasLeadingZero, mayBeCode, readNumber, withoutUnit } from "./numbers.ts";

/** Each family runs from narrow to wide, and a column takes the widest that it holds. */
const FAMILIES = [
  ["integer", "bigint", "numeric"],
  ["date", "timestamp", "timestamptz"],
  ["boolean"],
  ["jsonb"],
];

/** How other tools write NULL. In a text column these are only text. */
export const isBlank = (text: string) => /^(|null|\\N|#?n\/?a)$/i.test(text);

/** What one sheet's column holds. */
export interface Tally {
  /** The first value of each type, and how many there are. */
  types: Map<string, { value: string; count: number }>;
  /** Whether any value could be nothing but a number, a time or the like. */
  isCertain: boolean;
  /** A value that as a key must stay as written: 1.10 is not 1.1, and NULL is a word. */
  code?: string;
}

export interface Inference {
  type: string;
  /** Why a column that looks like another type is text, and the value that shows it. */
  reason?: { value: string; text: string };
}

/** Text that would be a number, but for a currency or percent sign. */
const AMOUNT = "amount";

export function tally(cells: Cell[]): Tally {
  const result: Tally = { types: new Map(), isCertain: false };
  for (const value of cells) {
    if (value === null) continue;
    const type = isBlank(value) ? undefined : typeOf(value);
    if (value && (!type || (type === "numeric" && /[.,]0*[1-9]/.test(value)))) result.code ??= value;
    if (!type) continue;
    const example = result.types.get(type) ?? { value, count: 0 };
    example.count += 1;
    result.types.set(type, example);
    result.isCertain ||= type !== "text" && type !== AMOUNT && !mayBeCode(value);
  }
  return result;
}

export function inferType(tallies: Tally[], isKey: boolean): Inference {
  const examples = tallies.flatMap(({ types }) =>
    [...types].map(([type, example]) => ({ type, ...example })),
  );
  const isMostly = (types: string[]) =>
    examples.reduce((balance, { type, count }) => balance + (types.includes(type) ? count : -count), 0) >= 0;
  const asText = (value: string, text: string) => ({ type: "text", reason: { value, text } });

  const amount = examples.find(({ type }) => type === AMOUNT)?.value;
  if (amount && isMostly([AMOUNT])) {
    return asText(
      amount,
      `is read as text, because of the sign in ${quoted(amount)}. Choose numeric to read the numbers.`,
    );
  }
  for (const family of tallies.some(({ isCertain }) => isCertain) ? FAMILIES : []) {
    const widest = family.findLast((name) => examples.some(({ type }) => type === name));
    if (!widest || !isMostly(family)) continue;
    const odd = examples.find(({ type }) => !family.includes(type))?.value;
    if (odd) return asText(odd, `is read as text, not ${widest}, because of ${quoted(odd)}.`);
    const code = isKey && tallies.find(({ code }) => code)?.code;
    return code
      ? asText(code, `is the key, so it is read as text, which keeps ${quoted(code)} as written.`)
      : { type: widest };
  }
  return { type: "text" };
}

function typeOf(value: string): string {
  if (/^-?(0|[1-9]\d{0,8})$/.test(value)) return "integer";
  if (/^(true|false)$/i.test(value)) return "boolean";
  if (/^[[{]/.test(value)) return isJson(value) ? "jsonb" : "text";
  if (!/\d/.test(value)) return "text";

  const numbers = [readNumber(value, "point"), readNumber(value, "comma")].filter((n) => n !== undefined);
  if (numbers.length > 0) {
    // 007 and +4712345678 would lose a character as numbers.
    if (hasLeadingZero(value) || value.startsWith("+")) return "text";
    if (numbers.every((number) => /^-?\d{1,9}$/.test(number))) return "integer";
    return numbers.every((number) => /^-?\d{1,18}$/.test(number)) ? "bigint" : "numeric";
  }
  if (value.length > 50) return "text";
  const inFull = withFullYear(value, 2000);
  const date = readDate(inFull, "day-first") ?? readDate(inFull, "month-first");
  if (date === undefined) return withoutUnit(value) ? AMOUNT : "text";
  if (!date.includes("T")) return "date";
  return /(Z|[-+]\d\d:\d\d)$/.test(date) ? "timestamptz" : "timestamp";
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
