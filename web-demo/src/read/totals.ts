/** Notices a last row of totals by its shape, so in any language. */
import { quoted, ReadError } from "../problem.ts";
import type { Sheet } from "../story/story.ts";
import type { Cell, Grid } from "./grid.ts";
import { readNumber, withoutUnit } from "./numbers.ts";

const MARKS = ["point", "comma"] as const;

const CHOICES = [
  { label: "Leave it out", change: { lastRow: "totals" as const } },
  { label: "It is data", change: { lastRow: "data" as const } },
];

export function withoutTotals(grid: Grid, answer: Sheet["lastRow"]): Grid {
  if (answer === "data" || !endsInTotals(grid)) return grid;
  const line = grid.lineOf(grid.rows.length - 1);
  if (!answer) throw new ReadError("this looks like a row of totals.", line, CHOICES);
  const label = grid.rows.at(-1)!.find((cell) => cell !== null)!;
  const note = `Line ${line}, ${quoted(label)}, is left out as a row of totals.`;
  return { ...grid, rows: grid.rows.slice(0, -1), notes: [...grid.notes, note] };
}

const amountOf = (cell: Cell, mark: (typeof MARKS)[number]) =>
  cell === null ? 0 : Number(readNumber(withoutUnit(cell)?.number ?? cell, mark));

/** At most one word, then amounts, and something that sets the row apart from those above it. */
function endsInTotals({ header, rows }: Grid): boolean {
  if (rows.length < 2 || header.length < 2) return false;
  const [above, last] = [rows.slice(0, -1), rows[rows.length - 1]];
  const filled = [...last.keys()].filter((at) => last[at] !== null);
  const amounts = filled.filter((at) => MARKS.some((mark) => Number.isFinite(amountOf(last[at], mark))));
  const label = amounts.includes(filled[0]) ? undefined : last[filled[0]]!;
  if (amounts.length === 0 || amounts.length + (label ? 1 : 0) < filled.length || /\d/.test(label ?? ""))
    return false;
  if (label && /^(grand |sub)?(totals?|sum):?$/i.test(label)) return true;
  if (label && above.every((row) => /\d/.test(row[filled[0]] ?? ""))) return true;

  const isSum = (at: number) =>
    MARKS.some((mark) => {
      const [total, sum] = [
        amountOf(last[at], mark),
        above.reduce((sum, row) => sum + amountOf(row[at], mark), 0),
      ];
      return total !== 0 && Math.abs(sum - total) <= Math.abs(total) * 1e-9;
    });
  // By chance 1 + 2 is 3, so a short sum counts only beside a cell that is oddly empty.
  const hasOddGap = last.some((cell, at) => cell === null && above.every((row) => row[at] !== null));
  if (!label) return last[0] === null && above.length > 1 && amounts.some(isSum);
  return hasOddGap ? amounts.some(isSum) : above.length > 2 && amounts.every(isSum);
}
