import type { Cell } from "../engine/view.ts";

const SHOWN_LENGTH = 300;

export const clip = (text: string) => (text.length > SHOWN_LENGTH ? `${text.slice(0, SHOWN_LENGTH)}…` : text);

/** Tells NULL from the text "NULL", and shows the spaces that would otherwise hide a change. */
export function Value({ cell }: { cell: Cell }) {
  if (cell === null) return <i class="null">NULL</i>;
  return <span class={cell === "" || cell !== cell.trim() ? "quoted" : undefined}>{clip(cell)}</span>;
}
