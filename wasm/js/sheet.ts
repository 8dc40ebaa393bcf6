/** Turns rows into columns, in the form that `src/sheet.rs` reads. */
import { Slot, type Sheet, type SheetColumn } from "../pkg/engine.js";
import { expect, isObject, plain, refusal } from "./plain.js";

/** Postgres's limit. It also stops rows with ever new names from filling memory. */
const MAX_COLUMNS = 1600;
/** A longer string is handed over by itself, which spares a copy. */
const MAX_BULK_LENGTH = 65_536;
const LONE_SURROGATE = /\p{Surrogate}/u;
/** What the engine must look at, and may refuse. */
const NEEDS_CARE = /[\0\ud800-\udfff]/;
const encoder = new TextEncoder();

const at = (source: string, index: number) => ({ rows: [index], ...(source && { source }) });

export function toSheet(source: string, rows: unknown, types: Map<string, string>): Sheet {
  const label = source || "rows";
  expect(Array.isArray(rows), `${label} must be an array of objects`);
  const { length } = rows;
  const columns = new Map<string, ColumnBuilder>();
  const add = (name: string) => {
    if (columns.size === MAX_COLUMNS)
      throw refusal("limit_exceeded", `${label} has more than ${MAX_COLUMNS} columns`);
    const column = new ColumnBuilder(source, name, length);
    columns.set(name, column);
    return column;
  };
  // Sources share one list of types, and each has only the columns that its rows name.
  if (source === "" || length === 0) for (const name of types.keys()) add(name);

  // Most rows list their names as the last one did, which saves looking them up.
  const usual: ColumnBuilder[] = [];
  for (let index = 0; index < length; index++) {
    const row: unknown = rows[index];
    if (!isObject(row)) {
      throw Object.assign(
        refusal("invalid_argument", `${label}[${index}] must be an object`),
        at(source, index),
      );
    }
    let position = 0;
    // Engines read a row faster this way than through Object.keys.
    for (const name in row) {
      if (!Object.prototype.hasOwnProperty.call(row, name)) continue;
      if (usual[position]?.name !== name) usual[position] = columns.get(name) ?? add(name);
      usual[position++].set(index, row[name]);
    }
  }
  return {
    name: source,
    length,
    columns: Array.from(columns.values(), (column) => column.finish(types.get(column.name))),
  };
}

class ColumnBuilder {
  readonly name: string;
  private readonly source: string;
  private readonly slots: Uint8Array;
  /** Each number, and where each string ends in `text`. */
  private numbers = new Float64Array(16);
  private count = 0;
  private text = new Uint8Array(64);
  private end = 0;
  private readonly others: unknown[] = [];

  constructor(source: string, name: string, length: number) {
    expect(name !== "", "a column's name is empty");
    expect(
      !LONE_SURROGATE.test(name),
      `the name of column ${JSON.stringify(name)} holds half of a surrogate pair`,
    );
    this.name = name;
    this.source = source;
    this.slots = new Uint8Array(length);
  }

  set(index: number, value: unknown) {
    if (typeof value === "string" && this.append(value)) {
      this.slots[index] = Slot.String;
      this.push(this.end);
    } else if (typeof value === "number") {
      this.slots[index] = Slot.Number;
      this.push(value);
    } else if (typeof value === "boolean") {
      this.slots[index] = value ? Slot.True : Slot.False;
    } else if (value !== null && value !== undefined) {
      this.slots[index] = Slot.Other;
      this.others.push(this.copy(index, value));
    }
  }

  private push(number: number) {
    if (this.count === this.numbers.length) {
      const full = this.numbers;
      this.numbers = new Float64Array(Math.min(4 * this.count, this.slots.length));
      this.numbers.set(full);
    }
    this.numbers[this.count++] = number;
  }

  /** Adds a string as UTF-8, unless it needs care. */
  private append(value: string): boolean {
    const { length } = value;
    if (length > MAX_BULK_LENGTH) return false;
    if (this.end + 3 * length > this.text.length) {
      const full = this.text.subarray(0, this.end);
      this.text = new Uint8Array(2 * (this.end + 3 * length));
      this.text.set(full);
    }
    const { text, end } = this;
    // For short ASCII, a loop is several times faster than a call of the encoder.
    let copied = 0;
    for (; copied < length && length < 64; copied++) {
      const code = value.charCodeAt(copied);
      if (code === 0 || code > 127) break;
      text[end + copied] = code;
    }
    if (copied < length) {
      if (NEEDS_CARE.test(value)) return false;
      copied = encoder.encodeInto(value, text.subarray(end)).written;
    }
    this.end += copied;
    return true;
  }

  private copy(index: number, value: unknown) {
    return plain(value, () => `rows[${index}]: column "${this.name}"`, at(this.source, index));
  }

  finish(declared: string | undefined): SheetColumn {
    const { name, slots, others } = this;
    const [numbers, text] = [this.numbers.subarray(0, this.count), this.text.subarray(0, this.end)];
    return { name, declared, slots, numbers, text, others };
  }
}
