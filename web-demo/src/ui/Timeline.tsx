import { scaleLinear } from "d3-scale";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Lane, Page } from "../engine/view.ts";
import { query } from "../state/story.ts";
import type { Step } from "../story/story.ts";
import { position, type Axis } from "../time.ts";
import { gapBefore, LaneRow } from "./LaneRow.tsx";
import { Slider } from "./Slider.tsx";
import { fittingTicks } from "./ticks.ts";

export function Timeline({ page, step }: { page: Page; step: Step }) {
  if (!page.axis) return null;
  return (
    <section class="card" aria-label="Timeline">
      <div class="card-head">
        <h2>Timeline</h2>
        {page.axis.zone !== "UTC" && !page.axis.integer && <span class="muted">in {page.axis.zone}</span>}
        <span class="spacer" />
        <Legend lanes={page.lanes.items} />
      </div>
      <Chart page={page} axis={page.axis} loadedAt={step.kind === "load" ? step.asOf : undefined} />
    </section>
  );
}

function Chart({ page, axis, loadedAt }: { page: Page; axis: Axis; loadedAt?: string }) {
  const ruler = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const measure = () => setWidth(ruler.current?.clientWidth ?? 0);
    const observer = new ResizeObserver(measure);
    observer.observe(ruler.current!);
    measure();
    return () => observer.disconnect();
  }, []);

  const { columns, lanes, holdsSightings } = page;
  const scale = scaleLinear([axis.start, axis.end], [0, 100]).clamp(true);
  const ticks = fittingTicks(axis, width);
  const cursor = holdsSightings ? NaN : position(query.value.asOf ?? "", axis.zone);
  return (
    <div class="timeline">
      {/* It stands above the lanes, whose number changes as it moves. */}
      {!holdsSightings && <Slider page={page} axis={axis} resting={loadedAt} />}
      <span class="lane-key heading">
        {columns.flatMap(({ name, role }) => (role === "key" ? name : [])).join(", ")}
      </span>
      <div class="ticks" aria-hidden="true" ref={ruler}>
        {ticks.map(({ at, label }) => (
          <span key={at} style={{ left: `${scale(at)}%` }}>
            {label}
          </span>
        ))}
      </div>
      <div class="lanes">
        <div class="guides" aria-hidden="true">
          {ticks.map(({ at }) => (
            <i key={at} style={{ left: `${scale(at)}%` }} />
          ))}
          {!Number.isNaN(cursor) && <i class="cursor" style={{ left: `${scale(cursor)}%` }} />}
        </div>
        {lanes.items.map((lane) => (
          <LaneRow
            key={lane.id}
            lane={lane}
            columns={columns}
            scale={(time) => scale(position(time, axis.zone))}
          />
        ))}
      </div>
    </div>
  );
}

function Legend({ lanes }: { lanes: Lane[] }) {
  const rows = lanes.flatMap((lane) => lane.rows);
  const kinds = new Set(
    rows.flatMap((row) => [row.mark, row.deleted && "tombstone", gapBefore(row) && "gap"]),
  );
  const legend = [
    "added",
    "spliced",
    "ended",
    "reopened",
    "overwritten",
    "removed",
    "tombstone",
    "gap",
  ] as const;
  return (
    <ul class="legend" aria-label="Legend">
      {legend
        .filter((kind) => kinds.has(kind))
        .map((kind) => (
          <li key={kind}>
            <i class={`swatch ${kind}`} />
            {kind}
          </li>
        ))}
    </ul>
  );
}
