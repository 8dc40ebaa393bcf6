/** Turns sheets of text into typed tables. They are read together, so that all agree on names and types. */
import { ReadError, toProblem, type Problem } from "../problem.ts";
import type { ChosenTypes, Sheet } from "../story/story.ts";
import { convertColumn } from "./convert.ts";
import { readDelimited } from "./delimited.ts";
import { foldName, type Cell, type Grid } from "./grid.ts";
import { inferType, tally, type Inference, type Tally } from "./infer.ts";
import { looksLikeJson, readJson } from "./json.ts";
import { Memo } from "./memo.ts";
import { withoutTotals } from "./totals.ts";

export interface SourceColumn {
  name: string;
  type: string;
  inferred: string;
}

export interface Table {
  name?: string;
  columns: SourceColumn[];
  rows: Cell[][];
  lineOf: Grid["lineOf"];
  notes: string[];
  /** Why there are no rows. The columns are still known if the header could be read. */
  problem?: Problem;
}

interface Tallied extends Grid {
  tallies: Tally[];
}

/** An edit touches one sheet, so the others are not read again: they give the very tables that they gave. */
export class TableReader {
  readonly #parsed = new Memo<{ grid: Tallied | ReadError; tables: Memo<Table> }>();

  read(sheets: Sheet[], chosen: ChosenTypes, keyColumns: string[]): Table[] {
    const keyNames = keyColumns.map(foldName);
    this.#parsed.nextRound();
    const parsed = sheets.map((sheet) =>
      this.#parsed.get(JSON.stringify([keyNames, sheet.lastRow, sheet.cellsSpanLines]) + sheet.text, () => ({
        grid: parseSheet(sheet, keyNames),
        tables: new Memo(),
      })),
    );
    new Set(parsed).forEach(({ tables }) => tables.nextRound());
    const grids = parsed.flatMap(({ grid }) => (grid instanceof ReadError ? [] : grid));
    const spell = speller([...grids.flatMap((grid) => grid.header), ...keyColumns], chosen);
    const headers = new Map(grids.map((grid) => [grid, spell(grid.header)]));

    const inferences = new Map<string, Inference>();
    for (const name of new Set([...headers.values()].flat())) {
      const tallies = [...headers].flatMap(([grid, header]) => grid.tallies[header.indexOf(name)] ?? []);
      inferences.set(name, inferType(tallies, keyNames.includes(foldName(name))));
    }
    const types = new Map(chosen);
    const columnOf = (name: string): SourceColumn => {
      const inferred = inferences.get(name)?.type ?? "text";
      return { name, inferred, type: types.get(name) ?? inferred };
    };

    return sheets.map((sheet, index) => {
      const { grid, tables } = parsed[index];
      const answers = { ...sheet, text: "" };
      if (grid instanceof ReadError)
        return tables.get(JSON.stringify(answers), () => unread(sheet, [], [], grid));
      // An empty JSON array names no columns, and stands for an empty source like the others.
      const names = grid.header.length > 0 ? headers.get(grid)! : [...inferences.keys()];
      const columns = names.map(columnOf);
      const notes = names.flatMap((name, at) =>
        types.has(name) ? [] : textNote(grid, at, inferences.get(name)),
      );
      return tables.get(JSON.stringify([answers, columns, notes]), () =>
        convert(grid, sheet, columns, [...grid.notes, ...notes]),
      );
    });
  }
}

function parseSheet(
  { text: written, lastRow, cellsSpanLines }: Sheet,
  keyNames: string[],
): Tallied | ReadError {
  const text = withoutFence(written.replace(/^\uFEFF/, ""));
  if (text.trim() === "") return new ReadError("There is no data yet. Start with a row of column names.");
  if (text.includes("\0")) {
    const line = text.slice(0, text.indexOf("\0")).split("\n").length;
    return new ReadError(
      "there is a NUL character, which Postgres cannot store. Is the file UTF-8 text?",
      line,
    );
  }
  try {
    const grid = looksLikeJson(text)
      ? readJson(text)
      : withoutTotals(readDelimited(text, keyNames, cellsSpanLines), lastRow);
    return { ...grid, tallies: grid.header.map((_, at) => tally(grid.rows.map((row) => row[at]))) };
  } catch (error) {
    if (error instanceof ReadError) return error;
    throw error;
  }
}

/** Text copied from a chat or a README comes between lines of backticks. Line numbers are kept. */
function withoutFence(text: string): string {
  const end = text.trimEnd();
  if (!/^\s*```/.test(text) || !end.endsWith("```")) return text;
  return end.slice(0, -3).replace(/```.*/, "");
}

/** Gives each column one spelling: the one its type was chosen under, else snake case, else the first seen. */
function speller(names: string[], chosen: ChosenTypes): (header: string[]) => string[] {
  const preferred = [
    ...chosen.map(([name]) => name),
    ...names.filter((name) => name === foldName(name)),
    ...names,
  ];
  const spellings = new Map(preferred.toReversed().map((name) => [foldName(name), name]));
  return (header) => {
    const folded = header.map(foldName);
    const isAlone = (fold: string) => folded.indexOf(fold) === folded.lastIndexOf(fold);
    return folded.map((fold, at) => (isAlone(fold) ? spellings.get(fold)! : header[at]));
  };
}

/** Only the sheet that holds the value has the note. */
function textNote({ header, tallies }: Tallied, at: number, inference?: Inference): string[] {
  if (!inference?.reason || !tallies[at]) return [];
  const { types, code } = tallies[at];
  const examples = [code, ...[...types.values()].map(({ value }) => value)];
  return examples.includes(inference.reason.value) ? [`${header[at]} ${inference.reason.text}`] : [];
}

function unread({ name }: Sheet, columns: SourceColumn[], notes: string[], error: ReadError): Table {
  return { name, columns, rows: [], lineOf: () => 1, notes, problem: toProblem(error) };
}

function convert(grid: Grid, sheet: Sheet, columns: SourceColumn[], notes: string[]): Table {
  try {
    const cells = grid.header.map((_, at) => convertColumn(grid, at, columns[at].type, sheet, notes));
    // A JavaScript object lists names such as "2024" first. The engine gets objects, and SQL must get its order.
    const order = Object.values(Object.fromEntries(columns.map(({ name }, at) => [name, at])));
    const rows = grid.rows.map((_, row) => order.map((at) => cells[at][row]));
    return { name: sheet.name, columns: order.map((at) => columns[at]), rows, lineOf: grid.lineOf, notes };
  } catch (error) {
    if (!(error instanceof ReadError)) throw error;
    return unread(sheet, columns, notes, error);
  }
}
