/** Which part of a step's table the page wants. Times are text, for the engine to read. */
export interface Query {
  page: number;
  search: string;
  changedOnly: boolean;
  /** Only the versions that held then. */
  asOf?: string;
  /** The page of each key's reasons. */
  reasonPage: number;
  /** Two times to compare. With `to` empty, the second is the open versions. */
  between?: { from: string; to: string; page: number };
}

export const EVERYTHING: Query = { page: 0, search: "", changedOnly: false, reasonPage: 0 };

export interface Paged<Item> {
  items: Item[];
  page: number;
  pages: number;
  total: number;
}

export function paged<Item>(all: Item[], wanted: number, size: number): Paged<Item> {
  const pages = Math.max(1, Math.ceil(all.length / size));
  const page = Math.min(wanted, pages - 1);
  return { items: all.slice(page * size, (page + 1) * size), page, pages, total: all.length };
}
