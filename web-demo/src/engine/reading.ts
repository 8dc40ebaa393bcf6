/** Asks the engine what `scd2 init` would make of each sheet, and has them all agree on each column's type. */
import {
  looseName,
  preview,
  survey,
  type Input,
  type Previewed,
  type Source,
  type Surveyed,
} from "../../pkg/engine.js";
import { attempt, type Problem } from "../problem.ts";
import { bytesOf } from "../story/bytes.ts";
import { MAX_DATA_SIZE } from "../story/limits.ts";
import type { ChosenTypes, Sheet } from "../story/story.ts";
import { Memo } from "./memo.ts";

export interface SourceColumn {
  name: string;
  type: string;
  isChosen: boolean;
}

export interface SheetReport {
  columns: SourceColumn[];
  notes: string[];
  /** The key that its rows suggest, if it lacks the spec's. */
  likelyKey?: string[];
  /** A workbook's. */
  sheets?: Pick<Previewed, "sheets" | "sheet">;
  /** Why it cannot be loaded. */
  problem?: Problem;
}

export interface Reading {
  sheet: Sheet;
  /** Its `input` is the same object for as long as the sheet means the same. */
  source: Source;
  report: SheetReport;
  /** For a sheet that is kept as bytes. */
  preview?: Previewed;
}

interface Looked {
  input: Input;
  surveyed: Surveyed;
  likelyKey?: string[];
  preview?: Previewed;
}

/** Each runs from narrow to wide. */
const FAMILIES = [
  ["bigint", "numeric"],
  ["date", "timestamp", "timestamptz"],
];

export const inputOf = (sheet: Sheet, chosen: ChosenTypes): Input => ({
  name: sheet.fileName ?? "rows",
  bytes: bytesOf(sheet),
  flags: sheet.flags ?? {},
  chosen,
});

/** An edit touches one sheet, so the others are not looked through again. */
export class SheetReader {
  readonly #looked = new Memo<Looked>();

  read(sheets: Sheet[], chosen: ChosenTypes, key: string[]): Reading[] {
    this.#looked.nextRound();
    const all = sheets.map((sheet) => {
      const settings = JSON.stringify([key, chosen, sheet.fileName, sheet.flags, sheet.base64 === undefined]);
      return this.#looked.get(settings + (sheet.base64 ?? sheet.text), () => look(sheet, chosen, key));
    });
    const proposals = new Map<string, string[]>();
    for (const { name, type } of all.flatMap(({ surveyed }) => surveyed.columns)) {
      if (type) proposals.set(looseName(name), [...(proposals.get(looseName(name)) ?? []), type]);
    }
    return all.map((looked, at) => readingOf(sheets[at], looked, proposals));
  }
}

function look(sheet: Sheet, chosen: ChosenTypes, key: string[]): Looked {
  const input = inputOf(sheet, chosen);
  // This also stops a small file that unpacks to a huge one.
  const previewed = sheet.base64 === undefined ? undefined : attempt(() => preview(input, MAX_DATA_SIZE));
  const { value, problem } = previewed?.problem ? previewed : attempt(() => survey(input, key));
  const surveyed = value ?? { columns: [], key: [], problem };
  return {
    input,
    surveyed,
    likelyKey: previewed?.problem ? undefined : likelyKey(input, surveyed, key),
    preview: previewed?.value,
  };
}

function likelyKey(input: Input, surveyed: Surveyed, key: string[]): string[] | undefined {
  const hasKey = ({ columns }: Surveyed) =>
    key.every((part) => columns.some(({ name }) => looseName(name) === looseName(part)));
  if (hasKey(surveyed)) return undefined;
  // As `scd2 init` does, it looks for no key in the header, and leaves out totals.
  const flags = { skip_totals: true, ...input.flags };
  const guess = surveyed.problem ? attempt(() => survey({ ...input, flags }, [])).value : surveyed;
  return guess?.key.length && !hasKey(guess) ? guess.key : undefined;
}

/** A later sheet may widen a column. One with a stray word in it does not turn the history into text. */
function widest(type: string | undefined, others: string[]): string | undefined {
  const family = FAMILIES.find((family) => family.includes(type ?? ""));
  return family?.findLast((wider) => others.includes(wider)) ?? type;
}

function readingOf(
  sheet: Sheet,
  { input, surveyed, likelyKey, preview }: Looked,
  proposals: Map<string, string[]>,
): Reading {
  const columns = surveyed.columns.map(({ name, type, reason }) => {
    const others = proposals.get(looseName(name)) ?? [];
    const alike = input.chosen.filter(([other]) => looseName(other) === looseName(name));
    const chosen = alike.find(([other]) => other === name) ?? alike[0];
    const agreed = chosen?.[1] ?? widest(others[0], others);
    return {
      proposed: { name, type: widest(type ?? others[0], others) },
      shown: {
        name: chosen?.[0] ?? name,
        type: agreed ?? (surveyed.problem ? "unsettled" : "text"),
        isChosen: chosen !== undefined,
      },
      isTyped: agreed !== undefined,
      notes: reason && agreed === "text" ? [`${name} is text: ${reason}.`] : [],
    };
  });
  const { headerLine = 1 } = surveyed;
  const report = {
    columns: columns.map(({ shown }) => shown),
    notes: [
      ...(headerLine > 1 ? [`Line ${headerLine} is the header. What stands above it is left out.`] : []),
      ...columns.flatMap(({ notes }) => notes),
    ],
    likelyKey,
    sheets: preview?.sheet === undefined ? undefined : { sheets: preview.sheets, sheet: preview.sheet },
    // With every type known, the load itself finds whatever matters.
    problem: columns.length > 0 && columns.every(({ isTyped }) => isTyped) ? undefined : surveyed.problem,
  };
  const source = { name: sheet.name, input, proposed: columns.map(({ proposed }) => proposed) };
  return { sheet, source, report, preview };
}
