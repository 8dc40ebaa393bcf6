import type { Page } from "../engine/view.ts";
import { filter, query } from "../state/story.ts";
import { position, positionText, shortTime, type Axis } from "../time.ts";
import { KnownAfter } from "./KnownAfter.tsx";

/** A drag that ends this near a version's start or end, as a share of the axis, stops on it. */
const SNAP = 0.01;

interface Stop {
  at: number;
  time: string;
}

const showAsOf = (asOf: string | undefined) => filter({ asOf, page: 0 });

export function Slider({ page, axis, resting }: { page: Page; axis: Axis; resting?: string }) {
  const { asOf } = query.value;
  const chosen =
    [asOf, resting].map((time) => position(time ?? "", axis.zone)).find(Number.isFinite) ?? axis.end;
  const value = Math.min(Math.max(chosen, axis.start), axis.end);

  const onGrid = (steps: number): Stop => ({
    at: steps * axis.step,
    time: positionText(steps * axis.step, axis),
  });
  const boundaries = page.lanes.items
    .flatMap((lane) => lane.rows.flatMap(({ from, to }) => [from, to ?? from]))
    // An instant keeps its zone, and so its meaning.
    .map((time) => ({
      at: position(time, axis.zone),
      time: time.endsWith("Z") && axis.zone !== "UTC" ? time : shortTime(time),
    }));
  const nearest = (stops: Stop[], to: number) =>
    stops
      .filter(({ at }) => at >= axis.start && at <= axis.end)
      .sort((a, b) => Math.abs(a.at - to) - Math.abs(b.at - to))
      .at(0);

  const onDrag = (to: number) => {
    const near = boundaries.filter(({ at }) => Math.abs(at - to) <= (axis.end - axis.start) * SNAP);
    showAsOf((nearest(near, to) ?? onGrid(Math.round(to / axis.step))).time);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const direction = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    const next = onGrid((direction > 0 ? Math.floor : Math.ceil)(value / axis.step) + direction);
    const stop = nearest([...boundaries.filter(({ at }) => (at - value) * direction > 0), next], value);
    if (stop) showAsOf(stop.time);
  };
  return (
    <>
      <p class="slider-caption">
        <input
          aria-label="Time to show"
          placeholder={axis.integer ? "Type a time, or drag" : "Type a date, or drag"}
          spellcheck={false}
          value={asOf ?? ""}
          aria-invalid={page.asOf?.problem !== undefined}
          onInput={(event) => showAsOf(event.currentTarget.value || undefined)}
        />
        {asOf !== undefined && (
          <button class="link" onClick={() => showAsOf(undefined)}>
            Show all versions
          </button>
        )}
        {page.asOf?.problem && <span class="muted">{page.asOf.problem.message}</span>}
        <KnownAfter />
        {page.knownAfter?.problem && <span class="muted">{page.knownAfter.problem.message}</span>}
      </p>
      <label class="lane-key heading" for="as-of">
        As of
      </label>
      <input
        id="as-of"
        type="range"
        class={asOf === undefined ? "resting" : undefined}
        min={axis.start}
        max={axis.end}
        step="any"
        value={value}
        aria-valuetext={asOf ?? positionText(value, axis)}
        onInput={(event) => onDrag(event.currentTarget.valueAsNumber)}
        onKeyDown={onKeyDown}
      />
    </>
  );
}
