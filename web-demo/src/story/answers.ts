/** Where the command would name a flag, the page asks. */
import type { Problem } from "../problem.ts";
import type { Flags } from "./flags.ts";

export interface Answer {
  label: string;
  flags?: Flags;
  /** A column and its type. */
  type?: [string, string];
}

export const asksForEncoding = (problem?: Problem) =>
  Boolean(problem?.offers?.some(({ flag }) => flag === "encoding"));

export const isQuestion = (problem?: Problem) => asksForEncoding(problem) || answersTo(problem).length > 0;

export function answersTo(problem?: Problem): Answer[] {
  const offers = problem?.offers ?? [];
  // Unlike a number of rows, this stays right if the totals are deleted.
  const isAboutTotals = offers.filter(({ flag }) => flag === "skip_last").length === 2;
  return offers.flatMap(({ flag, value }): Answer | Answer[] => {
    if (value === undefined) return [];
    switch (flag) {
      case "date_format":
        return { label: value.startsWith("%d") ? "Day first" : "Month first", flags: { date_format: value } };
      case "decimal_comma":
        return {
          label: value === "true" ? "Decimal comma" : "Decimal point",
          flags: { decimal_comma: value === "true" },
        };
      case "century_from":
        return [1930, 1950, 2000].map((year) => ({
          label: `${year} to ${year + 99}`,
          flags: { century_from: year },
        }));
      case "skip_last":
        if (value === "0") return { label: "It is data", flags: { skip_last: 0 } };
        return {
          label: "Leave it out",
          flags: isAboutTotals ? { skip_totals: true } : { skip_last: Number(value) },
        };
      case "skip_lines":
        return { label: `The header is below line ${value}`, flags: { skip_lines: Number(value) } };
      case "quote":
        return { label: value === "none" ? "Quotes are text" : "It is one cell", flags: { quote: value } };
      case "escape":
        return { label: "A backslash escapes them", flags: { escape: value } };
      case "null":
        return { label: value ? `${value} means NULL` : "It is text", flags: { null: value } };
      case "truncate_nanoseconds":
        return { label: "Drop those digits", flags: { truncate_nanoseconds: true } };
      case "type": {
        const [, column, type] = /^(.*)=(.*)$/s.exec(value) ?? [];
        return column && type !== "TYPE" ? { label: `Read ${column} as ${type}`, type: [column, type] } : [];
      }
      default:
        return [];
    }
  });
}
