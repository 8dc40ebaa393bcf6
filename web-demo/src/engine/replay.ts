/** Runs a story's steps one at a time, and keeps what each left, so that an edit reruns only those from there on. */
import { Dimension } from "scd2";
import { isSameCall, loadOptions, type Call } from "./calls.ts";
import { History } from "./history.ts";
import { create, describe, newestUndoable, perform, type Outcome, type Performed } from "./perform.ts";
import { EMPTY, snapshotOf, type Snapshot } from "./snapshot.ts";

/** A load, correction or repair that has not been undone. */
interface Standing {
  loadId: number;
  index: number;
}

export interface Played extends Call {
  outcome: Outcome;
  /** The spec in force after the step. */
  spec: string;
  /** Whether a load stands after the step. Postgres knows the spec only then. */
  isLoaded: boolean;
  standing: Standing[];
}

/** The dimension after a step. */
export interface State {
  saved: Uint8Array;
  table: Snapshot;
  history: History;
}

/** Past this, the states used longest ago are dropped, and rebuilt if they are asked for. */
const KEPT_BYTES = 150_000_000;

export class Replay {
  readonly played: Played[] = [];
  readonly #keptBytes: number;
  #spec = "";
  #calls: Call[] = [];
  /** By step, in order of last use. */
  #states = new Map<number, State>();
  #live?: { index: number; dimension: Dimension };

  constructor(keptBytes = KEPT_BYTES) {
    this.#keptBytes = keptBytes;
  }

  get isComplete(): boolean {
    return this.played.length === this.#calls.length;
  }

  /** Forgets the steps from the first that differs. */
  follow(spec: string, calls: Call[]): void {
    const differs = (played: Played, at: number) =>
      spec !== this.#spec || !calls[at] || !isSameCall(played, calls[at]);
    const first = this.played.findIndex(differs);
    [this.#spec, this.#calls] = [spec, calls];
    if (first < 0) return;
    this.played.length = first;
    for (const index of this.#states.keys()) if (index >= first) this.#states.delete(index);
    if (this.#live && this.#live.index >= first) this.#take()?.free();
  }

  /** Runs the next step. Throws if the spec cannot be bound to the existing table. */
  advance(): void {
    const index = this.played.length;
    const call = this.#calls[index];
    const { performed, state } = this.#run(index);
    const { outcome } = performed;
    // Only a table that another tool built can be broken.
    if (this.#calls[0].step.kind === "existing")
      outcome.violations = describe(this.dimensionAfter(index).check());

    let standing = this.played.at(-1)?.standing ?? [];
    const isUnnumbered = call.step.kind === "correct" || call.step.kind === "repair";
    const loadId = isUnnumbered ? newestUndoable(state.saved) : performed.loadId;
    if (loadId !== undefined && call.step.kind === "undo") {
      outcome.undoes = standing.find((load) => load.loadId === loadId)?.index;
      if (outcome.undoes !== undefined) standing = standing.filter((load) => load.loadId < loadId);
    } else if (loadId !== undefined && standing.every((load) => load.loadId < loadId)) {
      standing = [...standing, { loadId, index }];
    }
    const steps = standing.map((load) => this.#calls[load.index].step);
    const spec = steps.flatMap((step) => loadOptions(step).spec ?? []).at(-1) ?? this.#spec;
    this.played.push({
      ...call,
      outcome,
      spec,
      isLoaded: steps.some(({ kind }) => kind === "load"),
      standing,
    });
  }

  /** The step that one more undo would take back. */
  undoable(): number | undefined {
    const loadId = newestUndoable(this.stateAfter(this.played.length - 1).saved);
    return this.played.at(-1)?.standing.find((load) => load.loadId === loadId)?.index;
  }

  stateAfter(index: number): State {
    const state = this.#states.get(index) ?? this.#run(index).state;
    this.#keep(index, state);
    return state;
  }

  /** For questions only. It lasts until the next call. */
  dimensionAfter(index: number): Dimension {
    if (this.#live?.index !== index) {
      const { saved } = this.stateAfter(index);
      this.#take()?.free();
      this.#live = { index, dimension: Dimension.restore(saved) };
    }
    return this.#live.dimension;
  }

  free(): void {
    this.#take()?.free();
  }

  #run(index: number): { performed: Performed; state: State } {
    const before = index > 0 ? this.stateAfter(index - 1).table : undefined;
    const dimension = before ? this.dimensionAfter(index - 1) : create(this.#spec, this.#calls[0]);
    const earlier = this.#take();
    if (earlier !== dimension) earlier?.free();
    const start = before ?? (this.#calls[0].step.kind === "existing" ? snapshotOf(dimension) : EMPTY);
    const performed = perform(dimension, this.#calls[index]);
    const table = snapshotOf(dimension);
    const state = {
      saved: dimension.save(),
      table,
      history: new History(start, table, performed.plan ?? []),
    };
    this.#live = { index, dimension };
    this.#keep(index, state);
    return { performed, state };
  }

  #take(): Dimension | undefined {
    const dimension = this.#live?.dimension;
    this.#live = undefined;
    return dimension;
  }

  #keep(index: number, state: State): void {
    this.#states.delete(index);
    let bytes = [...this.#states.values(), state].reduce((sum, { saved }) => sum + saved.length, 0);
    for (const [oldest, { saved }] of this.#states) {
      if (bytes <= this.#keptBytes) break;
      this.#states.delete(oldest);
      bytes -= saved.length;
    }
    this.#states.set(index, state);
  }
}
