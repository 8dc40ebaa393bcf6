/** Runs a story's steps one at a time, and keeps what each left, so that an edit reruns only those from there on. */
import { State, type Column } from "../../pkg/engine.js";
import { isSameCall, type Call } from "./calls.ts";
import { perform, type Outcome, type Performed } from "./perform.ts";

export interface Played extends Call {
  outcome: Outcome;
  /** The rest is as it stands after the step. */
  spec: string;
  columns: Column[];
  /** The steps whose loads have not been undone. */
  standing: number[];
  /** Whether one of those has rows. Postgres knows the spec only then. */
  isLoaded: boolean;
  /** The step that an undo would take back. */
  undoable?: number;
  /** What the revisions know this moment by. */
  lastCall: number;
}

/** Past this, the states used longest ago are dropped, and rebuilt if they are asked for. */
const KEPT_CELLS = 12_000_000;

/** A step is shown beside the one before it. */
const LEAST_STATES = 2;

export class Replay {
  readonly played: Played[] = [];
  readonly #keptCells: number;
  #spec = "";
  #calls: Call[] = [];
  /** By step, in order of last use. Step -1 is the start. */
  readonly #states = new Map<number, State>();

  constructor(keptCells = KEPT_CELLS) {
    this.#keptCells = keptCells;
  }

  get isComplete(): boolean {
    return this.played.length === this.#calls.length;
  }

  /** Forgets the steps from the first that differs. */
  follow(spec: string, calls: Call[]): void {
    const differs = this.played.findIndex((played, at) => !calls[at] || !isSameCall(played, calls[at]));
    if (spec !== this.#spec) this.forgetFrom(-1);
    else if (differs >= 0) this.forgetFrom(differs);
    [this.#spec, this.#calls] = [spec, calls];
  }

  forgetFrom(first: number): void {
    this.played.length = Math.max(0, first);
    for (const index of this.#states.keys()) if (index >= first) this.#drop(index);
  }

  /** Runs the next step. */
  advance(): void {
    const index = this.played.length;
    const call = this.#calls[index];
    const { state, outcome } = this.#run(index);
    // Only a table that another tool built can be broken.
    if (this.#calls[0].step.kind === "existing") outcome.violations = state.violations();

    let standing = this.played.at(-1)?.standing ?? [];
    const stepOf = (loadId?: number) =>
      standing.find((at) => loadId !== undefined && (this.played[at]?.outcome ?? outcome).loadId === loadId);
    if (call.step.kind === "undo") {
      outcome.undoes = stepOf(outcome.loadId);
      standing = standing.filter((at) => at < (outcome.undoes ?? Infinity));
    } else if (outcome.loadId !== undefined) {
      standing = [...standing, index];
    }
    this.played.push({
      ...call,
      outcome,
      spec: state.spec(),
      columns: state.columns(),
      standing,
      isLoaded: standing.some((at) => this.#calls[at].step.kind === "load"),
      undoable: stepOf(state.undoable()),
      lastCall: state.lastCall(),
    });
  }

  /** It lasts until two others have been asked for. */
  stateAfter(index: number): State {
    const state = this.#states.get(index) ?? (index < 0 ? new State(this.#spec) : this.#run(index).state);
    this.#keep(index, state);
    return state;
  }

  #run(index: number): Performed {
    const performed = perform(this.stateAfter(index - 1), this.#calls[index]);
    this.#keep(index, performed.state);
    return performed;
  }

  #keep(index: number, state: State): void {
    this.#states.delete(index);
    this.#states.set(index, state);
    let cells = [...this.#states.values()].reduce((sum, kept) => sum + kept.cellCount(), 0);
    for (const [oldest, kept] of this.#states) {
      if (cells <= this.#keptCells || this.#states.size <= LEAST_STATES) break;
      cells -= kept.cellCount();
      this.#drop(oldest);
    }
  }

  #drop(index: number): void {
    this.#states.get(index)?.free();
    this.#states.delete(index);
  }
}
