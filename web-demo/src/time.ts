/** Places times on an axis, for drawing. A position is a wall clock's milliseconds since 1970, or an integer time. */
import { tzOffset } from "@date-fns/tz";

export const DAY = 86_400_000;

export const isIntegerTime = (time: string) => /^-?\d+$/.test(time);

export function position(time: string, zone = "UTC"): number {
  if (isIntegerTime(time)) return Number(time);
  if (time.endsWith("infinity")) return time.startsWith("-") ? -Infinity : Infinity;
  const iso = time
    .trim()
    .replace(" ", "T")
    .replace(/(T.*[-+]\d\d)$/, "$1:00");
  // JavaScript would read a time with no zone in the visitor's own.
  if (/T[\d:.]+$/.test(iso)) return Date.parse(`${iso}Z`);
  const instant = Date.parse(iso);
  if (zone === "UTC" || !iso.includes("T") || Number.isNaN(instant)) return instant;
  return instant + (tzOffset(zone, new Date(instant)) || 0) * 60_000;
}

export interface Axis {
  start: number;
  end: number;
  step: number;
  integer: boolean;
  /** The spec's `time_zone`, whose wall clock the axis shows. */
  zone: string;
}

// Stand-ins for "always", such as 1900-01-01 and 9999-12-31, would squeeze the real history into a line.
const DRAWN_YEARS = [Date.UTC(1901, 0), Date.UTC(2900, 0)];

export function axisOf(times: Set<string>, zone: string): Axis | undefined {
  const integer = [...times].some(isIntegerTime);
  const all = [...times].map((time) => position(time, zone)).filter(Number.isFinite);
  const ordinary = all.filter((at) => integer || (at >= DRAWN_YEARS[0] && at < DRAWN_YEARS[1]));
  const drawn = ordinary.length > 0 ? ordinary : all;
  if (drawn.length === 0) return undefined;

  const first = drawn.reduce((a, b) => Math.min(a, b));
  const last = drawn.reduce((a, b) => Math.max(a, b));
  const span = last - first || (integer ? 10 : 30 * DAY);
  const daily = span > 60 * DAY || drawn.every((at) => at % DAY === 0);
  const step = integer ? 1 : daily ? DAY : ([3_600_000, 60_000].find((unit) => span > 60 * unit) ?? 1000);
  return {
    start: Math.floor((first - span * 0.04) / step) * step,
    end: Math.ceil((last + span * 0.3) / step) * step,
    step,
    integer,
    zone,
  };
}

/** A time with no zone, which the engine reads in the spec's. */
export function positionText(at: number, axis: Axis): string {
  if (axis.integer) return String(at);
  return new Date(at)
    .toISOString()
    .slice(0, axis.step === DAY ? 10 : 19)
    .replace("T", " ");
}

/** Drops a midnight that says nothing, for labels. */
export const shortTime = (time: string) => time.replace(/[ T]00:00:00(Z|\+00(:00)?)?$/, "");
