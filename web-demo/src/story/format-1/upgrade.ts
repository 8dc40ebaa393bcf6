/**
 * Converts a story of format 1, whose page had a reader of its own, so that it gives the table that it gave.
 *
 * The names and types that it inferred become chosen ones. A sheet keeps its text if today's reader finds the same
 * values in it, and is otherwise written afresh.
 */
import { stringify } from "csv-stringify/browser/esm/sync";
import { parseDocument } from "yaml";
import { State, type Cell } from "../../../pkg/engine.js";
import { outline } from "../../engine/outline.ts";
import { inputOf } from "../../engine/reading.ts";
import { isJson, parsesAsJson } from "../../sql-types.ts";
import type { Flags } from "../flags.ts";
import type { ChosenTypes, Load, Sheet, Step, Story } from "../story.ts";
import { foldName, gridOf } from "./cells.ts";
import type { FirstSheet, FirstStory } from "./story.ts";
import { inferType, valuesOf } from "./values.ts";

interface Column {
  name: string;
  type: string;
  /** Absent if the page was still asking about them. */
  cells?: Cell[];
}

export function upgrade(story: FirstStory): Story {
  const { key } = outline(story.spec);
  const sheets = story.steps.flatMap((step) => (step.kind === "load" ? step.sheets : []));
  const tables = tablesOf(sheets, story.types, key);
  const types = typesOf(tables, story.types);
  const seen = new Set<string>();
  const steps = story.steps.map((step): Step => {
    if (step.kind === "existing") {
      const [table] = tablesOf([step.sheet], step.types, key);
      const types = typesOf([table], step.types);
      table.forEach(({ name }) => seen.add(name));
      return { ...step, types, sheet: sheetOf(step.sheet, table, types, key) };
    }
    if (step.kind !== "load") return step;
    const own = tables.splice(0, step.sheets.length);
    const mayAddColumn = seen.size > 0 && (step.spec || own.flat().some(({ name }) => !seen.has(name)));
    own.flat().forEach(({ name }) => seen.add(name));
    const load = { ...step, sheets: step.sheets.map((sheet, at) => sheetOf(sheet, own[at], types, key)) };
    return mayAddColumn ? filling(load, story.spec) : load;
  });
  return { ...story, types, steps };
}

/** Then, a new column's first values went into the open versions. */
function filling(load: Load, spec: string): Load {
  const override = parseDocument(load.override ?? "");
  if (override.errors.length > 0 || `${load.spec ?? spec} ${load.override}`.includes("new_columns"))
    return load;
  try {
    override.set("new_columns", "fill");
  } catch {
    return load;
  }
  return { ...load, override: String(override) };
}

const typesOf = (tables: Column[][], chosen: ChosenTypes): ChosenTypes => [
  ...new Map([...chosen, ...tables.flat().map(({ name, type }) => [name, type] as const)]),
];

/** Sheets were read together, so that all agreed on names and types. */
function tablesOf(sheets: FirstSheet[], chosen: ChosenTypes, key: string[]): Column[][] {
  const grids = sheets.map((sheet) => gridOf(sheet, key) ?? { header: [], rows: [], pointIsDecimal: true });
  const names = [...grids.flatMap(({ header }) => header), ...key];
  const preferred = [
    ...chosen.map(([name]) => name),
    ...names.filter((name) => name === foldName(name)),
    ...names,
  ];
  const spellings = new Map(preferred.toReversed().map((name) => [foldName(name), name]));
  const written = grids.map(({ header, rows }) =>
    header.map((own, at) => {
      const isAlone = header.filter((other) => foldName(other) === foldName(own)).length === 1;
      return { name: isAlone ? spellings.get(foldName(own))! : own, cells: rows.map((row) => row[at]) };
    }),
  );
  const types = new Map(chosen);
  for (const { name } of written.flat()) {
    if (types.has(name)) continue;
    const cells = written.flat().flatMap((other) => (other.name === name ? other.cells : []));
    types.set(name, inferType(cells, key.map(foldName).includes(foldName(name))));
  }
  return written.map((columns, at) => {
    const typed = columns.map(({ name, cells }) => {
      const type = types.get(name)!;
      return { name, type, cells: valuesOf(cells, type, sheets[at], grids[at].pointIsDecimal) };
    });
    // Rows were objects, which list a name such as "2024" first.
    return Object.values(Object.fromEntries(typed.map((column) => [column.name, column])));
  });
}

function sheetOf(old: FirstSheet, columns: Column[], types: ChosenTypes, key: string[]): Sheet {
  const { name, text } = old;
  const kept = { name, text, flags: flagsOf(old) };
  if (columns.length === 0 || columns.some(({ cells }) => !cells)) return kept;
  const rows = columns[0].cells!.map((_, row) => columns.map(({ cells }) => cells![row]));
  const csv = stringify([columns.map(({ name }) => name), ...rows], {
    quoted_match: /^$|^\s|\s$|[;|\t\r\n]/,
  });
  const member = (cell: Cell, at: number) => {
    const isRaw = cell !== null && isJson(columns[at].type) && parsesAsJson(cell);
    return `${JSON.stringify(columns[at].name)}: ${isRaw ? cell : JSON.stringify(cell)}`;
  };
  const json = `[\n${rows.map((row) => `  {${row.map(member).join(", ")}}`).join(",\n")}\n]\n`;
  const candidates: Sheet[] = [kept, { name, text: csv }, ...(rows.length > 0 ? [{ name, text: json }] : [])];

  const state = new State(JSON.stringify({ key: key.length > 0 ? key : "id" }));
  const read = (sheet: Sheet) => {
    try {
      return JSON.stringify(state.parseExisting({ input: inputOf(sheet, types), proposed: [] }));
    } catch {
      return undefined;
    }
  };
  const right = read(candidates[candidates.length - 1]);
  const sheet = right && candidates.find((candidate) => read(candidate) === right);
  state.free();
  return sheet || kept;
}

function flagsOf({ text, dateOrder, decimalMark, firstYear, lastRow, cellsSpanLines }: FirstSheet): Flags {
  const [, mark = "/", year = "0000"] = /\b\d\d?([-/.])\d\d?\1(\d{4}|\d\d)\b/.exec(text) ?? [];
  const order = dateOrder === "day-first" ? ["%d", "%m"] : ["%m", "%d"];
  return {
    ...(dateOrder && { date_format: [...order, year.length > 2 ? "%Y" : "%y"].join(mark) }),
    ...(decimalMark && { decimal_comma: decimalMark === "comma" }),
    ...(firstYear && { century_from: firstYear }),
    ...(lastRow && (lastRow === "totals" ? { skip_totals: true } : { skip_last: 0 })),
    ...(cellsSpanLines && { quote: '"' }),
  };
}
