/** The rows that the engine answers with. Their fields are the SQL functions' columns. */
import type { Action, Counts, Remedy, Rule } from "../pkg/model.js";
import type { Row, Value } from "./types.js";

/** Each changed column's old and new value. */
export type Changes = Record<string, [Value, Value]>;

/** One thing that a load would do. */
export interface PlanRow {
  key: Row;
  action: Action;
  valid_from: string | null;
  changes: Changes;
}

/** One thing that a load, or its undo, did to a key. */
export interface HistoryRow {
  load_id: number;
  /** The load's own kind, or `undo`. */
  kind: string;
  finished_at: string;
  /** Only Postgres has roles. */
  loaded_by: null;
  note: string | null;
  action: Action;
  valid_from: string;
  changes: Changes;
}

/** A load in the list of loads. */
export interface LoadRow extends Counts {
  load_id: number;
  kind: string;
  as_of: string | null;
  run_id: number | bigint | null;
  /** Only Postgres has roles. */
  loaded_by: null;
  started_at: string;
  finished_at: string;
  undoable: boolean;
  undone_at: string | null;
  /** The sources' names, if the spec has `sources`. */
  source: string | null;
  note: string | null;
  rejected: number;
}

/** A source row that a load set aside. Its cells are as JSON has them. */
export interface Reject {
  /** Its position in the load's rows, from 1. */
  line: number;
  /** Null if it is NULL or cannot be read. */
  key: Row | null;
  /** An error's code, or `same_key` for a row that waits with a bad one. */
  code: string;
  message: string;
  row: Row;
}

/** A key that differs between two times. */
export interface DiffRow {
  key: Row;
  action: "added" | "changed" | "closed";
  changes: Changes;
}

/** The rows that a pruning removed. */
export interface Pruned {
  events: number;
  versions: number;
}

/** A broken rule. */
export interface Violation {
  rule: Rule;
  key: Row;
  detail: string;
}

/** A broken rule, and what a repair does about it. */
export interface Fix extends Violation {
  action: Remedy;
}
