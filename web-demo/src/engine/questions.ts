/** Asks the engine about times, and remembers its last answers for paging. */
import type { DiffRow, Dimension } from "scd2";
import { toProblem, type Problem } from "../problem.ts";
import type { Cell } from "../read/grid.ts";
import { paged, type Paged, type Query } from "./query.ts";
import { cellsOf, changesOf, keyCells, type Change, type Column } from "./snapshot.ts";

const DIFFERENCES_PER_PAGE = 12;

export interface Difference {
  key: Cell[];
  action: DiffRow["action"];
  changes: Change[];
}

export type Answer<Value> = { value: Value; problem?: undefined } | { value?: undefined; problem: Problem };

class LastAnswer<Value> {
  #last?: { question: string; answer: Answer<Value> };

  to(question: string, ask: () => Value): Answer<Value> {
    if (this.#last?.question === question) return this.#last.answer;
    let answer: Answer<Value>;
    try {
      answer = { value: ask() };
    } catch (error) {
      answer = { problem: toProblem(error) };
    }
    this.#last = { question, answer };
    return answer;
  }
}

/** About the table after one step. */
export class Questions {
  readonly #dimension: () => Dimension;
  readonly #columns: Column[];
  readonly #asOf = new LastAnswer<{ count: number; has: (cells: Cell[]) => boolean }>();
  readonly #diff = new LastAnswer<DiffRow[]>();

  constructor(dimension: () => Dimension, columns: Column[]) {
    this.#dimension = dimension;
    this.#columns = columns;
  }

  asOf(time: string) {
    return this.#asOf.to(time, () => {
      const rows = this.#dimension().asOf(time);
      const held = new Set(rows.map((row) => JSON.stringify(cellsOf(row, this.#columns))));
      return { count: rows.length, has: (cells) => held.has(JSON.stringify(cells)) };
    });
  }

  diff(between: NonNullable<Query["between"]>): Answer<Paged<Difference>> {
    const [from, to] = [between.from.trim(), between.to.trim() || undefined];
    const { value, problem } = this.#diff.to(JSON.stringify([from, to]), () =>
      this.#dimension().diff(from, to),
    );
    if (problem) return { problem };
    const shown = paged(value, between.page, DIFFERENCES_PER_PAGE);
    const items = shown.items.map(({ key, action, changes }) => ({
      key: keyCells(key, this.#columns),
      action,
      changes: changesOf(changes, this.#columns),
    }));
    return { value: { ...shown, items } };
  }
}
