/** Marks what differs between the table before a step and after it. The engine alone decides what changes. */
import type { Cell } from "../read/grid.ts";
import type { Column, Snapshot, Timeline, Version } from "./snapshot.ts";

export type Mark = "added" | "spliced" | "ended" | "reopened" | "overwritten" | "removed";

export interface MarkedVersion extends Version {
  mark?: Mark;
  /** The old values of the cells that the step rewrote, by column number. */
  was?: Map<number, Cell>;
}

export interface MarkedTimeline extends Timeline {
  versions: MarkedVersion[];
  changed: boolean;
}

export function compare(before: Snapshot, after: Snapshot, columns: Column[]): MarkedTimeline[] {
  const positions = columns.map(({ name }) => before.columns.findIndex((column) => column.name === name));
  const aligned = (version: Version): Version => ({
    ...version,
    cells: positions.map((at) => version.cells[at] ?? null),
  });
  const identities = identitiesFor(columns);

  const earlier = new Map(before.timelines.map((timeline) => [timeline.id, timeline]));
  const kept = after.timelines.map((timeline) => {
    const old = earlier.get(timeline.id)?.versions ?? [];
    earlier.delete(timeline.id);
    return markTimeline(timeline, old.map(aligned), identities);
  });
  const gone = [...earlier.values()].map((timeline) =>
    markTimeline({ ...timeline, versions: [] }, timeline.versions.map(aligned), identities),
  );
  return [...kept, ...gone];
}

type Identity = (version: Version) => Cell;

/** Ways to recognise a version after a step, surest first. A surrogate key may be absent, or not unique. */
function identitiesFor(columns: Column[]): Identity[] {
  const idAt = columns.findIndex(({ role }) => role === "version_id");
  const whole: Identity = ({ cells }) => cells.join("\0");
  if (idAt < 0) return [whole, ({ from }) => from];
  return [whole, ({ cells, from }) => `${cells[idAt]} ${from}`, ({ cells }) => cells[idAt]];
}

function markTimeline(timeline: Timeline, old: Version[], identities: Identity[]): MarkedTimeline {
  const partners = new Map<Version, Version>();
  const unpaired = new Set(old);
  for (const identify of identities) {
    if (unpaired.size === 0) break;
    const byIdentity = new Map([...unpaired].map((version) => [identify(version), version]));
    for (const version of timeline.versions) {
      const partner = byIdentity.get(identify(version));
      if (partner && !partners.has(version) && unpaired.delete(partner)) partners.set(version, partner);
    }
  }
  const lastKept = timeline.versions.findLastIndex((version) => partners.has(version));
  const versions = timeline.versions.map((version, at): MarkedVersion => {
    const partner = partners.get(version);
    return partner
      ? markVersion(version, partner)
      : { ...version, mark: at < lastKept ? "spliced" : "added" };
  });
  for (const version of unpaired) versions.push({ ...version, mark: "removed" });
  return { ...timeline, versions, changed: versions.some((version) => version.mark) };
}

function markVersion(version: Version, old: Version): MarkedVersion {
  const was = new Map<number, Cell>();
  old.cells.forEach((cell, at) => cell !== version.cells[at] && was.set(at, cell));
  if (was.size === 0) return version;
  if (version.to === old.to) return { ...version, was, mark: "overwritten" };
  return { ...version, was, mark: version.to === null ? "reopened" : "ended" };
}
