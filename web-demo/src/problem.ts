import type { Sheet } from "./story/story.ts";

/** A button that settles an ambiguous sheet. */
export interface Choice {
  label: string;
  change: Partial<Sheet>;
}

/** Something to tell the user: an error of the engine's, or of reading their data. */
export interface Problem {
  message: string;
  code?: string;
  detail?: string;
  hint?: string;
  line?: number;
  column?: number;
  choices?: Choice[];
  /** The lines of the rows that the engine refused, and which of the step's sheets has them. */
  rows?: { sheet: number; lines: number[] };
}

export class ReadError extends Error {
  readonly line?: number;
  readonly choices?: Choice[];

  constructor(message: string, line?: number, choices?: Choice[]) {
    super(line === undefined ? message : `Line ${line}: ${message}`);
    this.line = line;
    this.choices = choices;
  }
}

/** Copies an error's fields, which would not survive the trip out of the worker. */
export function toProblem(error: unknown): Problem {
  if (!(error instanceof Error)) return { message: String(error) };
  const { message, code, detail, hint, line, column, choices } = error as Error & Problem;
  return { message, code, detail, hint, line, column, choices };
}

export function quoted(value: string): string {
  return `“${value.length > 40 ? `${value.slice(0, 40)}…` : value}”`;
}
