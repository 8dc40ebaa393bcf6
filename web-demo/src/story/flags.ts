/** How a sheet is to be read. Each is the command's flag of the same name. */
import * as v from "valibot";

const text = v.optional(v.string());
const count = v.optional(v.pipe(v.number(), v.integer(), v.minValue(0)));
const yesOrNo = v.optional(v.boolean());

export const Flags = v.object({
  format: text,
  sheet: text,
  encoding: text,
  delimiter: text,
  quote: text,
  escape: text,
  skip_lines: count,
  skip_last: count,
  skip_totals: yesOrNo,
  columns: v.optional(v.array(v.string())),
  line_column: text,
  null: text,
  decimal_comma: yesOrNo,
  date_format: text,
  century_from: count,
  truncate_nanoseconds: yesOrNo,
});

export type Flags = v.InferOutput<typeof Flags>;

/** Those that are set. */
export const stated = (flags: Flags = {}) => Object.entries(flags).filter(([, value]) => value !== undefined);

/** As a shell takes it. */
export function flagWord(name: string, value: string | number | boolean | string[]): string {
  const [flag, text] = [`--${name.replaceAll("_", "-")}`, String(value)];
  if (value === true) return flag;
  return `${flag}=${/^[\w.,:=+%/-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`}`;
}
