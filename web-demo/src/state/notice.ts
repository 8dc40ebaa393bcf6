import { signal } from "@preact/signals";
import { Cancelled } from "./engine.ts";

export interface Notice {
  message: string;
  isError?: boolean;
  /** Until it is dismissed, as an error does. */
  stays?: boolean;
  action?: { label: string; run: () => void };
}

export const notice = signal<Notice | undefined>(undefined);

let timer: number | undefined;

export function notify(next: Notice): void {
  notice.value = next;
  clearTimeout(timer);
  if (next.isError || next.stays) return;
  timer = window.setTimeout(() => (notice.value = undefined), next.action ? 12_000 : 4000);
}

export function notifyError(error: unknown): void {
  if (error instanceof Cancelled) return;
  notify({ message: error instanceof Error ? error.message : String(error), isError: true });
}

/** An error is about what the user did last, and goes when they do something else. */
export function dismissError(): void {
  if (notice.value?.isError) notice.value = undefined;
}
