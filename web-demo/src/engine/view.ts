/** One page of the table after a step, with the answers to the query's questions. */
import type * as engine from "../../pkg/engine.js";
import type { Cell, Column, Decision, Difference, Episode, Paged, State } from "../../pkg/engine.js";
import { attempt, type Answer } from "../problem.ts";
import { axisOf, type Axis } from "../time.ts";
import { loadOptions } from "./calls.ts";
import { outline } from "./outline.ts";
import type { Query } from "./query.ts";
import type { Replay } from "./replay.ts";

export type { Cell, Change, Column, Paged } from "../../pkg/engine.js";

export interface Row extends engine.Row {
  id: string;
  /** A sighting is an instant, not a span. */
  isSighting: boolean;
}

export interface Lane extends engine.Lane {
  id: string;
  rows: Row[];
}

export interface Explanation {
  key: Cell[];
  /** What the shown step decided. */
  decisions: Paged<Decision>;
  /** Each episode has the step that made its load. */
  story: Answer<Paged<Episode & { step: number }>>;
}

export interface Page {
  columns: Column[];
  lanes: Paged<Lane>;
  axis?: Axis;
  holdsSightings: boolean;
  totalRows: number;
  totalKeys: number;
  /** How many rows held at the query's `asOf`. */
  asOf?: Answer<number>;
  /** The earlier step whose table this is. */
  knownAfter?: Answer<number>;
  differences?: Answer<Paged<Difference>>;
  explanation?: Explanation;
}

export class Viewer {
  readonly #replay: Replay;
  #known?: { of: State; call: number; state: Answer<State> };

  constructor(replay: Replay) {
    this.#replay = replay;
  }

  page(shown: number, query: Query): Page {
    const { played } = this.#replay;
    const { step, spec, columns } = played[shown];
    const before = this.#replay.stateAfter(step.kind === "existing" ? shown : shown - 1);
    const after = this.#replay.stateAfter(shown);
    const { knownAfter = shown } = query;
    const known = knownAfter < shown ? this.#knownAt(after, played[knownAfter].lastCall) : undefined;
    const state = known?.value ?? after;

    const { timeZone, input } = outline(spec);
    const holdsSightings = input === "sightings";
    const hasSpans = !holdsSightings && columns.length > 0;
    const time = (hasSpans && query.asOf?.trim()) || undefined;
    const asOf = time === undefined ? undefined : attempt(() => state.countAsOf(time));
    const picture = state.picture(known?.value ?? before, query, asOf?.problem ? undefined : time);

    // The loads' times stretch the axis, so that it holds still from step to step.
    const loadTimes = played.flatMap(
      ({ step, outcome }) => (!outcome.problem && loadOptions(step).asOf) || [],
    );
    const { times } = known?.value ? after.picture(before, query, undefined) : picture;
    const { from = "", to = "", page = 0 } = query.between ?? {};
    return {
      columns,
      lanes: { ...picture.lanes, items: picture.lanes.items.map((lane) => named(lane, holdsSightings)) },
      axis: axisOf(new Set([...loadTimes, ...times]), timeZone),
      holdsSightings,
      totalRows: picture.totalRows,
      totalKeys: picture.totalKeys,
      asOf,
      knownAfter: known?.value ? { value: knownAfter } : known,
      differences:
        hasSpans && from.trim()
          ? attempt(() => state.differences(from.trim(), to.trim() || undefined, page))
          : undefined,
      explanation: query.explained && this.#explain(after, query.explained),
    };
  }

  #knownAt(of: State, call: number): Answer<State> {
    if (this.#known?.of !== of || this.#known.call !== call) {
      this.#known?.state.value?.free();
      this.#known = { of, call, state: attempt(() => of.knownAfter(call)) };
    }
    return this.#known.state;
  }

  #explain(state: State, { key, reasonPage, storyPage }: NonNullable<Query["explained"]>): Explanation {
    const story = attempt(() => {
      const { items, ...paged } = state.story(key, storyPage);
      const stepOf = ({ loadId }: Episode) =>
        this.#replay.played.findIndex(({ outcome }) => outcome.loadId === loadId);
      return { ...paged, items: items.map((episode) => ({ ...episode, step: stepOf(episode) })) };
    });
    return { key, decisions: state.decisions(key, reasonPage), story };
  }
}

function named({ key, rows }: engine.Lane, isSighting: boolean): Lane {
  const idOf = ({ number }: engine.Row) => `${JSON.stringify(key)} ${number}`;
  return { id: idOf(rows[0]), key, rows: rows.map((row) => ({ ...row, id: idOf(row), isSighting })) };
}
