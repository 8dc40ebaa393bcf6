/** Which part of a step's table the page wants. Times are text, for the engine to read. */
import type { Cell, Filter } from "../../pkg/engine.js";

export interface Query extends Filter {
  /** Only the versions that held then. */
  asOf?: string;
  /** An earlier step, to see the table as it was known then. */
  knownAfter?: number;
  /** The key to explain, and the pages of its reasons and its story. */
  explained?: { key: Cell[]; reasonPage: number; storyPage: number };
  /** Two times to compare. With `to` empty, the second is the open versions. */
  between?: { from: string; to: string; page: number };
}

export const EVERYTHING: Query = { page: 0, search: "", changedOnly: false };

export const isFiltered = ({ search, changedOnly, asOf, knownAfter }: Query) =>
  Boolean(search.trim() || changedOnly || asOf?.trim()) || knownAfter !== undefined;
