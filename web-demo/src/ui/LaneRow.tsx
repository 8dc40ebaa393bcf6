import type { Column, Lane, Row } from "../engine/view.ts";
import { filter, selected } from "../state/story.ts";
import { position, shortTime } from "../time.ts";
import { toggleRow } from "./Table.tsx";
import { clip } from "./Value.tsx";

/** From a time to a percentage of the axis's width. */
type Scale = (time: string) => number;

export function LaneRow({ lane, columns, scale }: { lane: Lane; columns: Column[]; scale: Scale }) {
  const key = clip(lane.key.map((cell) => cell ?? "NULL").join(", "));
  const labelled = labelColumns(lane, columns);
  const tiers = tiersOf(lane.rows);
  const span = (from: string, to: string | null) => ({
    left: `${scale(from)}%`,
    right: `${to === null ? 0 : 100 - scale(to)}%`,
  });
  return (
    <div class="lane" role="group" aria-label={`Key ${key}`}>
      <span class="lane-key" title={key}>
        {key}
      </span>
      <div class="track" style={{ "--tiers": Math.max(...tiers) + 1 }}>
        {lane.rows.map((row, at) => {
          const gapStart = gapBefore(row);
          const label = row.deleted
            ? "deleted"
            : clip(labelled.map((column) => row.cells[column] ?? "NULL").join(" · "));
          return [
            gapStart && (
              <span
                key={`${row.id} gap`}
                class="gap"
                style={span(gapStart, row.from)}
                title={`No version from ${shortTime(gapStart)} to ${shortTime(row.from)}`}
              />
            ),
            <Bar
              key={row.id}
              row={row}
              lane={lane}
              label={label}
              style={{ ...span(row.from, row.to), "--tier": tiers[at] }}
            />,
          ];
        })}
      </div>
    </div>
  );
}

interface BarProps {
  row: Row;
  lane: Lane;
  label: string;
  style: Record<string, string | number>;
}

function Bar({ row, lane, label, style }: BarProps) {
  const { mark, deleted, from, to, inForce, isSighting } = row;
  const kinds = [
    mark,
    deleted && "tombstone",
    isSighting ? "sighting" : to === null && "open",
    !inForce && "out-of-force",
  ];
  const when = isSighting
    ? `seen at ${shortTime(from)}`
    : `from ${shortTime(from)}${to === null ? ", open" : ` to ${shortTime(to)}`}`;
  const description = `${label || `Version ${row.number}`}: ${when}`;
  const select = () => {
    if (!inForce) filter({ asOf: undefined });
    toggleRow(row, lane);
  };
  return (
    <button
      class={["bar", ...kinds].filter(Boolean).join(" ")}
      style={style}
      title={description}
      aria-label={description}
      aria-pressed={selected.value === row.id}
      onClick={select}
    >
      {!isSighting && <span>{label}</span>}
    </button>
  );
}

export function gapBefore({ previous, from }: Row): string | undefined {
  return previous?.to && position(previous.to) < position(from) ? previous.to : undefined;
}

/** Drops a bar to a lower tier where it would hide another: a removed version, or an overlap in a broken table. */
function tiersOf(rows: Row[]): number[] {
  const tiers: Row[][] = [];
  const end = ({ to }: Row) => (to === null ? Infinity : position(to));
  const collide = (a: Row, b: Row) =>
    a.from === b.from || (!a.isSighting && position(a.from) < end(b) && position(b.from) < end(a));
  return rows.map((row) => {
    const free = tiers.findIndex((tier) => !tier.some((other) => collide(row, other)));
    const tier = free < 0 ? tiers.push([]) - 1 : free;
    tiers[tier].push(row);
    return tier;
  });
}

/** The columns that best tell a key's versions apart: tracked ones first, and of those the ones that vary. */
function labelColumns({ rows }: Lane, columns: Column[]): number[] {
  const withRole = (...roles: string[]) =>
    [...columns.keys()].filter((at) => roles.includes(columns[at].role));
  const tracked = withRole("track");
  const candidates =
    tracked.length > 0 ? tracked : withRole("overwrite", "overwrite_current", "fixed", "untracked");
  const varying = candidates.filter((at) => rows.some((row) => row.cells[at] !== rows[0].cells[at]));
  return (candidates.length > 3 && varying.length > 0 ? varying : candidates).slice(0, 3);
}
