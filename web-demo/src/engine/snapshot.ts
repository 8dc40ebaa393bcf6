/** The engine's table at one moment, with every value as the text that the page shows. */
import { stringify } from "lossless-json";
import type { Column, Dimension, PlanRow, Row } from "scd2";
import type { Cell } from "../read/grid.ts";
import { isTime } from "../sql-types.ts";

export type { Column };

export interface Version {
  cells: Cell[];
  from: string;
  to: string | null;
  deleted: boolean;
}

export interface Timeline {
  id: string;
  key: Cell[];
  versions: Version[];
}

export interface Snapshot {
  columns: Column[];
  rows: Cell[][];
  timelines: Timeline[];
}

export const EMPTY: Snapshot = { columns: [], rows: [], timelines: [] };

export function snapshotOf(dimension: Dimension): Snapshot {
  const columns = dimension.columns();
  const rows = dimension.rows().map((row) => cellsOf(row, columns));
  const timelines = dimension.timelines().map(({ key, versions }) => ({
    id: keyId(key),
    key: keyCells(key, columns),
    versions: versions.map(({ row, from, to, deleted }) => ({
      cells: rows[row],
      from: timeText(String(from)),
      to: to === null ? null : timeText(String(to)),
      deleted,
    })),
  }));
  const placed = new Set(timelines.flatMap(({ versions }) => versions.map(({ cells }) => cells)));
  const placeholders = rows.filter((cells) => !placed.has(cells)).map((cells) => timeless(cells, columns));
  return {
    columns,
    rows,
    timelines: [...placeholders, ...timelines.filter(({ versions }) => versions.length > 0)],
  };
}

/** An "unknown member" row belongs to no timeline, and is there at all times. */
function timeless(cells: Cell[], columns: Column[]): Timeline {
  const key = cells.filter((_, at) => columns[at].role === "key");
  return { id: cells.join(), key, versions: [{ cells, from: "-infinity", to: null, deleted: false }] };
}

export const keyId = (key: object) => stringify(Object.values(key)) ?? "";

const typeOf = (columns: Column[], name: string) =>
  columns.find((column) => column.name === name)?.type ?? "text";

export const cellsOf = (row: Row, columns: Column[]): Cell[] =>
  columns.map(({ name, type }) => cellText(row[name], type));

export const keyCells = (key: Row, columns: Column[]): Cell[] =>
  Object.entries(key).map(([name, value]) => cellText(value, typeOf(columns, name)));

export interface Change {
  column: string;
  old: Cell;
  new: Cell;
}

export function changesOf(changes: PlanRow["changes"], columns: Column[]): Change[] {
  return Object.entries(changes).map(([column, [old, now]]) => {
    const type = typeOf(columns, column);
    return { column, old: cellText(old, type), new: cellText(now, type) };
  });
}

export function cellText(value: unknown, type: string): Cell {
  if (value === null || value === undefined) return null;
  if (value instanceof Uint8Array)
    return `\\x${Array.from(value, (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
  if (typeof value === "object") return stringify(value) ?? null;
  return typeof value === "string" && isTime(type) ? timeText(value) : String(value);
}

const timeText = (iso: string) => iso.replace(/(?<=\d)T/, " ");
