import type { Problem } from "../pkg/engine.js";

export type { Problem };

export type Answer<Value> = { value: Value; problem?: undefined } | { value?: undefined; problem: Problem };

/** Turns the engine's refusal into a problem. Any other error may have left it broken, and is passed on. */
export function attempt<Value>(ask: () => Value): Answer<Value> {
  try {
    return { value: ask() };
  } catch (error) {
    if (!(error instanceof Error && "code" in error)) throw error;
    return { problem: { ...(error as Partial<Problem>), message: error.message } };
  }
}

export function quoted(value: string): string {
  return `“${value.length > 40 ? `${value.slice(0, 40)}…` : value}”`;
}
