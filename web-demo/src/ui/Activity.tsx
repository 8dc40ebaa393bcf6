import { Cancelled } from "../state/engine.ts";
import { cancel, progress, stopped } from "../state/results.ts";
import { story } from "../state/story.ts";
import { Callout } from "./Callout.tsx";

/** Long work while it runs, and work that was stopped. */
export function Activity() {
  const [running, reason] = [progress.value, stopped.value];
  if (running) {
    const steps = story.value.steps.length;
    return (
      <div class="card activity">
        <span aria-live="polite">{running.label}…</span>
        {running.done === undefined ? (
          <progress aria-label="Progress" />
        ) : (
          <progress aria-label="Steps run" value={running.done + 0.5} max={steps + 1} />
        )}
        <button class="small" onClick={cancel}>
          Cancel
        </button>
      </div>
    );
  }
  if (!reason) return null;
  const isCancelled = reason instanceof Cancelled;
  return (
    <Callout tone={isCancelled ? "note" : "error"} title={isCancelled ? "Cancelled" : "The engine stopped"}>
      <p>{reason.message} Your work is as you left it, and runs again when you edit it.</p>
      <button class="small" onClick={() => (stopped.value = undefined)}>
        Run again
      </button>
    </Callout>
  );
}
