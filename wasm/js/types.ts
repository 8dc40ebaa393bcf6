import type { ErrorFields } from "../pkg/engine.js";
import type { Spec } from "../pkg/model.js";

/** A SQL type's name, such as `bigint`, `numeric(9,2)` or `text[]`. */
export type SqlType = string;

/** Column names, in order, with their SQL types. */
export type ColumnTypes = Readonly<Record<string, SqlType>>;

/** A stored value. Times are ISO 8601 strings, and `numeric` is a string. */
export type Value =
  null | boolean | number | bigint | string | Uint8Array | Value[] | { [name: string]: Value };

export type Row = Record<string, Value>;

/** A load's rows; or for a spec with `sources`, each source's rows by name. */
export type SourceRows = readonly object[] | Readonly<Record<string, readonly object[]>>;

/** ISO 8601, a `Date`, or a whole number where time is counted in integers. */
export type Time = string | Date | number | bigint;

export interface DimensionOptions {
  /** The source's types. A column that is not named here is inferred from its values. */
  columns?: ColumnTypes;
  /** An existing table to take over. */
  rows?: readonly object[];
  /** That table's types. */
  tableColumns?: ColumnTypes;
  /** Give `json` and `jsonb` values back as their text, which keeps a number such as `1.10` as it is. */
  jsonAsText?: boolean;
}

export interface Noted {
  /** Why, in your own words. `loads` and `history` show it. */
  note?: string;
}

export interface LoadOptions extends Noted {
  /** When the source was read. By default, now. */
  asOf?: Time;
  runId?: number | bigint | string;
  /** Spec keys for this call alone. */
  override?: string | Partial<Spec>;
  /** A new spec, kept if the load succeeds. */
  spec?: string | Spec;
  /** New source types, kept if the load succeeds. */
  columns?: ColumnTypes;
}

export interface CorrectOptions extends Noted {
  /** By default, from the key's first version. */
  from?: Time;
  /** The first time that is left as it is. By default, none. */
  to?: Time;
  runId?: number | bigint | string;
  dryRun?: boolean;
}

export interface PruneOptions extends Noted {
  /** Also remove the versions that had ended by then. */
  versions?: boolean;
  dryRun?: boolean;
}

/** What every refusal throws. */
export interface Scd2Error extends Error, ErrorFields {}
