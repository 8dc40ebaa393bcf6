import * as engine from "../pkg/engine.js";
import type { Column, LoadResult, Mistake, Timeline } from "../pkg/engine.js";
import type { Spec } from "../pkg/model.js";
import {
  expectOptions,
  expectSqlType,
  toBytes,
  toLiteral,
  toNote,
  toRequest,
  toRequired,
  toSwitch,
  toText,
  toTypes,
} from "./arguments.js";
import { expect, plain } from "./plain.js";
import type { DiffRow, Fix, HistoryRow, LoadRow, PlanRow, Pruned, Reject, Violation } from "./results.js";
import { toSheet } from "./sheet.js";
import type {
  CorrectOptions,
  DimensionOptions,
  LoadOptions,
  Noted,
  PruneOptions,
  Row,
  SourceRows,
  SqlType,
  Time,
  Value,
} from "./types.js";

export type { Column, LoadResult, Mistake, Timeline, Version } from "../pkg/engine.js";
export type { Action, Counts, ErrorCode, Remedy, Role, Rule, Spec } from "../pkg/model.js";
export type * from "./results.js";
export type * from "./types.js";

/**
 * A slowly changing dimension in memory. A call that throws leaves it as it was.
 *
 * @example
 * const dimension = new Dimension({ key: "id" });
 * dimension.apply([{ id: 1, city: "Oslo" }], { asOf: "2024-01-01" });
 * dimension.rows();
 */
export class Dimension {
  #engine: engine.Engine | undefined;
  #types: Map<string, string>;

  /** Throws if the spec has a mistake, or does not fit the existing table. */
  constructor(spec: string | Spec, options: DimensionOptions = {}) {
    expectOptions(options, ["columns", "rows", "tableColumns", "jsonAsText"]);
    this.#types = toTypes(options.columns, "columns");
    const table = toSheet("", options.rows ?? [], toTypes(options.tableColumns, "tableColumns"));
    for (const column of table.columns) column.declared ??= this.#types.get(column.name);
    const exists = table.length > 0 || table.columns.length > 0;
    const jsonAsText = toSwitch(options.jsonAsText, "jsonAsText");
    this.#engine = new engine.Engine(toText(spec, "spec"), exists ? table : undefined, jsonAsText);
  }

  /** The dimension that `save` wrote. It carries on as that one would have, undo included. */
  static restore(bytes: Uint8Array | ArrayBuffer): Dimension {
    const restored = engine.Engine.restore(toBytes(bytes));
    // Private fields come only with construction.
    const dimension = new Dimension("key: id");
    dimension.free();
    dimension.#engine = restored;
    dimension.#types = new Map(restored.declared());
    return dimension;
  }

  /** All of the dimension, as bytes that every later release can restore. */
  save(): Uint8Array {
    return this.#live().save([...this.#types]);
  }

  /** Loads a source, and returns the counts. */
  apply(rows: SourceRows, options: LoadOptions = {}): LoadResult {
    return timed(() => {
      const { request, types } = this.#read(rows, options);
      const result = this.#writer(options).apply(request);
      this.#types = types;
      return result;
    });
  }

  /** What `apply` would do. Throws where it would. */
  plan(rows: SourceRows, options: LoadOptions = {}): PlanRow[] {
    const { request } = this.#read(rows, options);
    return this.#live().plan(request);
  }

  /** A copy of the table, in order of key and start. */
  rows(): Row[] {
    return this.#toRows(this.#live().cells());
  }

  #toRows(cells: Value[]): Row[] {
    const names = this.columns().map((column) => column.name);
    // Rows start with every column as their own property, so assigning to `__proto__` is safe.
    const blank = Object.fromEntries(names.map((name) => [name, null]));
    const rows: Row[] = [];
    for (let next = 0; next < cells.length;) {
      const row: Row = { ...blank };
      for (const name of names) row[name] = cells[next++];
      rows.push(row);
    }
    return rows;
  }

  /** The versions that held at a time, or without one, the open versions. Tombstones are left out. */
  asOf(time?: Time): Row[] {
    const literal = toLiteral(time, "time");
    return this.#toRows(this.#live().asOf(literal));
  }

  /** Each key that differs between two times, or between one and the open versions. */
  diff(from: Time, to?: Time): DiffRow[] {
    const times = [toRequired(from, "from"), toLiteral(to, "to")] as const;
    return this.#live().diff(...times);
  }

  /** What a load did, for as long as its revisions are kept. By default, the newest that changed something. */
  changes(loadId?: number | bigint): PlanRow[] {
    const id = toLiteral(loadId, "loadId");
    return this.#live().changes(id);
  }

  /** The source rows that a load set aside under `max_rejects`. By default, the newest load's. */
  rejects(loadId?: number | bigint): Reject[] {
    const id = toLiteral(loadId, "loadId");
    return this.#live().rejects(id);
  }

  /** The table as a load left it, in today's columns. Throws if that load's revisions are no longer kept. */
  knownAt(loadId: number | bigint): Row[] {
    const id = toRequired(loadId, "loadId");
    return this.#toRows(this.#live().knownAt(id));
  }

  /** What each load and undo did to one key, oldest first, as far back as the revisions go. */
  history(key: object): HistoryRow[] {
    const members = plain(key, () => "key");
    return this.#live().history(members);
  }

  /** Every load so far, undone or not. */
  loads(): LoadRow[] {
    return this.#live().loads();
  }

  /** Sets columns of one key over a span of time, as a load that can be undone. */
  correct(key: object, values: object, options: CorrectOptions = {}): PlanRow[] {
    // Anything but an object is left for the engine to refuse.
    return this.#mend(key, typeof values === "boolean" ? null : values, options);
  }

  /** Says that a key did not exist over a span of time, as a load that can be undone. */
  retract(key: object, options: CorrectOptions = {}): PlanRow[] {
    return this.#mend(key, false, options);
  }

  /** Gives a key's gaps and tombstones in a span of time the values of the version before them. */
  reinstate(key: object, options: CorrectOptions = {}): PlanRow[] {
    return this.#mend(key, true, options);
  }

  #mend(key: object, values: object | boolean | null, options: CorrectOptions): PlanRow[] {
    expectOptions(options, ["from", "to", "runId", "dryRun", "note"]);
    const request = [
      plain(key, () => "key"),
      typeof values === "boolean" ? values : plain(values, () => "values"),
      toLiteral(options.from, "from"),
      toLiteral(options.to, "to"),
      toLiteral(options.runId, "runId"),
      toSwitch(options.dryRun, "dryRun"),
    ] as const;
    return this.#writer(options).mend(...request);
  }

  /** Removes a change feed's old logged rows, and old versions if asked, for good. */
  prune(before: Time, options: PruneOptions = {}): Pruned {
    expectOptions(options, ["versions", "dryRun", "note"]);
    const request = [
      toRequired(before, "before"),
      toSwitch(options.versions, "versions"),
      toSwitch(options.dryRun, "dryRun"),
    ] as const;
    return this.#writer(options).prune(...request);
  }

  /** The table's columns in order. There are none before the first load. */
  columns(): Column[] {
    return this.#live().columns();
  }

  /** Each key's versions as intervals. */
  timelines(): Timeline[] {
    return this.#live().timelines();
  }

  /** Integrity violations and stale hashes. Empty when the table is sound. */
  check(): Violation[] {
    return this.#live().check();
  }

  /** Lists the fixes for a broken table. With `dryRun: false` it also makes them, as a load that can be undone. */
  repair(options: { dryRun?: boolean } & Noted = {}): Fix[] {
    expectOptions(options, ["dryRun", "note"]);
    return this.#writer(options).repair(toSwitch(options.dryRun, "dryRun", true));
  }

  /** Takes back the newest load; or with an id, every load from that one on. */
  undo(loadId?: number | bigint, options: Noted = {}): LoadResult {
    expectOptions(options, ["note"]);
    const id = toLiteral(loadId, "loadId");
    return timed(() => this.#writer(options).undo(id));
  }

  /** Removes a key and its history for good. Returns how many versions it had. */
  erase(key: object): number {
    const members = plain(key, () => "key");
    return this.#live().erase(members);
  }

  /** Releases the memory now, without waiting for the garbage collector. */
  free(): void {
    this.#engine?.free();
    this.#engine = undefined;
  }

  #live(): engine.Engine {
    expect(this.#engine !== undefined, "the dimension has been freed");
    return this.#engine;
  }

  /** For a call that may store a load, which keeps the note. */
  #writer({ note }: Noted): engine.Engine {
    const text = toNote(note);
    this.#live().setNote(text);
    return this.#live();
  }

  #read(rows: SourceRows, options: LoadOptions) {
    expectOptions(options, ["asOf", "runId", "override", "spec", "columns", "note"]);
    const types = options.columns ? toTypes(options.columns, "columns") : this.#types;
    return { request: toRequest(rows, options, types), types };
  }
}

function timed(run: () => LoadResult): LoadResult {
  const start = performance.now();
  return { ...run(), duration: performance.now() - start };
}

/**
 * The fingerprint that `scd2_row_hash` gives for the same values, as a uuid.
 *
 * @param types A SQL type for each value. One that is null or left out is inferred.
 * @example
 * rowHash([1, "2024-01-01"], [null, "date"]);
 */
export function rowHash(
  values: readonly unknown[],
  types: readonly (SqlType | null | undefined)[] = [],
): string {
  expect(Array.isArray(values), "values must be an array");
  expect(
    Array.isArray(types) && types.length <= values.length,
    "types must be an array no longer than values",
  );
  const names = Array.from(types, (type, index) => {
    expectSqlType(type ?? "text", `types[${index}]`);
    return type ?? "";
  });
  return engine.rowHash(
    Array.from(values, (value, index) => plain(value, () => `values[${index}]`)),
    names,
  );
}

/** Every mistake in a spec. Never throws. */
export function validateSpec(spec: unknown): Mistake[] {
  let text;
  try {
    text = toText(spec, "spec");
  } catch (error) {
    return [
      { path: "", message: error instanceof Error ? error.message : String(error), line: 1, column: 1 },
    ];
  }
  return engine.validateSpec(text);
}

/**
 * Another tool's configuration, as the YAML of a spec. Throws if a setting cannot be honoured.
 *
 * @param tool `dbt`, `dataform`, `datavault`, `dwlab` or `kirimana`
 */
export function importSpec(tool: string, config: string | object): string {
  expect(typeof tool === "string", "tool must be a string");
  return engine.importSpec(tool, toText(config, "config"));
}
