import { scaleLinear, scaleUtc } from "d3-scale";
import { DAY, type Axis } from "../time.ts";

export interface Tick {
  at: number;
  label: string;
}

const CHARACTER_WIDTH = 7;
const GAP = 12;

/** As many labels as stand clear of each other, and of the edges, in `width` pixels. */
export function fittingTicks(axis: Axis, width: number): Tick[] {
  const fitting: Tick[] = [];
  let free = -GAP;
  for (const tick of ticksOf(axis, Math.max(2, Math.min(6, width / 70)))) {
    const middle = ((tick.at - axis.start) / (axis.end - axis.start)) * width;
    const half = (tick.label.length * CHARACTER_WIDTH) / 2;
    if (middle - half < free - (fitting.length === 0 ? GAP : 0) || middle + half > width + GAP) continue;
    fitting.push(tick);
    free = middle + half + GAP;
  }
  return fitting;
}

function ticksOf({ start, end, step, integer }: Axis, count: number): Tick[] {
  const margin = (end - start) * 0.03;
  const domain = [start + margin, end - margin];
  if (integer) {
    return scaleLinear(domain, [0, 1])
      .ticks(count)
      .filter(Number.isInteger)
      .map((at) => ({ at, label: String(at) }));
  }
  const dates = scaleUtc(domain, [0, 1])
    .ticks(count)
    .filter((date) => Number(date) % step === 0);
  const format = new Intl.DateTimeFormat("en-GB", { ...tickFormat(dates), timeZone: "UTC" });
  return dates.map((date) => ({ at: Number(date), label: format.format(date) }));
}

function tickFormat(dates: Date[]): Intl.DateTimeFormatOptions {
  const allOn = (unit: number) => dates.every((date) => Number(date) % unit === 0);
  if (!allOn(60_000)) return { timeStyle: "medium" };
  if (!allOn(DAY)) return { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" };
  if (dates.some((date) => date.getUTCDate() !== 1)) return { day: "numeric", month: "short" };
  return dates.some((date) => date.getUTCMonth() !== 0)
    ? { month: "short", year: "numeric" }
    : { year: "numeric" };
}
