/** One step's marked table, served a page at a time so that the page never holds a large one. */
import type { PlanRow } from "scd2";
import type { Cell } from "../read/grid.ts";
import { axisOf, position, type Axis } from "../time.ts";
import { compare, type MarkedTimeline, type MarkedVersion } from "./compare.ts";
import { paged, type Paged, type Query } from "./query.ts";
import { cellText, changesOf, keyId, type Change, type Column, type Snapshot } from "./snapshot.ts";

const LANES_PER_PAGE = 12;
const VERSIONS_PER_LANE = 40;
const REASONS_PER_PAGE = 10;
const SEARCHED_ROLES = ["key", "track", "overwrite", "overwrite_current", "untracked", "fixed"];

export interface Row extends MarkedVersion {
  id: string;
  number: number;
  inForce: boolean;
  /** A sighting is an instant, not a span. */
  isSighting: boolean;
  /** The key's version before this one. */
  previous?: MarkedVersion;
}

export interface Decision {
  action: string;
  validFrom: string | null;
  changes: Change[];
}

export interface Lane {
  id: string;
  key: Cell[];
  rows: Row[];
  /** What the shown step decided for this key, in order of time. */
  decisions: Paged<Decision>;
}

export interface Page {
  columns: Column[];
  lanes: Paged<Lane>;
  axis?: Axis;
  holdsSightings: boolean;
  totalRows: number;
  totalKeys: number;
}

export interface Setting {
  /** These stretch the axis, so that it holds still from step to step. */
  loadTimes: string[];
  zone: string;
  holdsSightings: boolean;
  /** The engine's answer to the query's `asOf`. */
  inForce?: (cells: Cell[]) => boolean;
}

type VersionTest = (version: MarkedVersion) => boolean;

interface Slice {
  timeline: MarkedTimeline;
  start: number;
  versions: MarkedVersion[];
}

export class History {
  readonly #columns: Column[];
  readonly #slices: Slice[] = [];
  readonly #plan = new Map<string, PlanRow[]>();
  readonly #times = new Set<string>();
  readonly #totals: { totalRows: number; totalKeys: number };
  #axis?: { setting: string; axis?: Axis };

  constructor(before: Snapshot, after: Snapshot, plan: PlanRow[]) {
    this.#columns = after.columns.length > 0 ? after.columns : before.columns;
    this.#totals = { totalRows: after.rows.length, totalKeys: after.timelines.length };
    for (const timeline of compare(before, after, this.#columns)) {
      for (const { from, to } of timeline.versions) this.#times.add(from).add(to ?? from);
      for (let start = 0; start < timeline.versions.length; start += VERSIONS_PER_LANE) {
        this.#slices.push({
          timeline,
          start,
          versions: timeline.versions.slice(start, start + VERSIONS_PER_LANE),
        });
      }
    }
    for (const row of plan) {
      const id = keyId(row.key);
      if (this.#plan.get(id)?.push(row) === undefined) this.#plan.set(id, [row]);
    }
    const start = ({ valid_from }: PlanRow) => (valid_from === null ? Infinity : position(valid_from));
    for (const rows of this.#plan.values()) rows.sort((a, b) => start(a) - start(b) || 0);
  }

  page(query: Query, setting: Setting): Page {
    const { holdsSightings } = setting;
    const mentions = mentioning(query.search, this.#columns);
    const inForce: VersionTest = ({ cells, mark }) =>
      !setting.inForce || (mark !== "removed" && setting.inForce(cells));
    let slices = this.#slices.filter(
      ({ timeline, versions }) => (!query.changedOnly || timeline.changed) && versions.some(mentions),
    );
    // Where all fit on one page, keys with no version then stay in the timeline, dimmed.
    if (slices.length > LANES_PER_PAGE) slices = slices.filter(({ versions }) => versions.some(inForce));
    const shown = paged(slices, query.page, LANES_PER_PAGE);
    const items = shown.items.map(({ timeline: { id, key, versions: all }, start, versions }) => ({
      id: `${id}@${start}`,
      key,
      rows: versions.map((version, offset) => ({
        ...version,
        id: `${id}#${start + offset}`,
        number: start + offset + 1,
        inForce: inForce(version),
        isSighting: holdsSightings,
        previous: version.mark === "removed" ? undefined : all[start + offset - 1],
      })),
      decisions: this.#decisions(id, query.reasonPage),
    }));
    const lanes = { ...shown, items };
    return { columns: this.#columns, lanes, axis: this.#axisFor(setting), holdsSightings, ...this.#totals };
  }

  #decisions(id: string, page: number): Paged<Decision> {
    const shown = paged(this.#plan.get(id) ?? [], page, REASONS_PER_PAGE);
    const items = shown.items.map(({ action, valid_from, changes }) => ({
      action,
      validFrom: cellText(valid_from, "timestamp"),
      changes: changesOf(changes, this.#columns),
    }));
    return { ...shown, items };
  }

  #axisFor({ loadTimes, zone }: Setting): Axis | undefined {
    const setting = JSON.stringify([loadTimes, zone]);
    if (this.#axis?.setting !== setting) {
      this.#axis = { setting, axis: axisOf(new Set([...loadTimes, ...this.#times]), zone) };
    }
    return this.#axis.axis;
  }
}

function mentioning(search: string, columns: Column[]): VersionTest {
  const wanted = search.trim().toLowerCase();
  if (!wanted) return () => true;
  const searched = [...columns.keys()].filter((at) => SEARCHED_ROLES.includes(columns[at].role));
  return ({ cells }) => searched.some((at) => cells[at]?.toLowerCase().includes(wanted));
}
