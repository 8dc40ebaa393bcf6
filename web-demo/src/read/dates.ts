/** Respells dates and times in ISO 8601. Whether such a day exists is for the engine to say. */
import type { Sheet } from "../story/story.ts";
import { foldName } from "./grid.ts";

export type DateOrder = NonNullable<Sheet["dateOrder"]>;

const MONTHS = "january february march april may june july august september october november december".split(
  " ",
);

const TIME =
  /(?:t|,?\s+)(\d{1,2}):(\d\d)(:\d\d(?:[.,]\d+)?)?\s*([ap]m)?\s*(z|utc|gmt|[-+]\d\d(?::?\d\d)?)?$/i;
const YEAR_FIRST = /^(\d{4})([-/.])(\d\d?)\2(\d\d?)$/;
const YEAR_LAST = /^(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})$/;
const DAY_THEN_NAME = /^(\d\d?)(?:st|nd|rd|th|\.)?[-\s]([a-z]{3,})\.?[-,\s]\s*(\d{4})$/i;
const NAME_THEN_DAY = /^([a-z]{3,})\.?\s(\d\d?)(?:st|nd|rd|th)?,?\s(\d{4})$/i;

// With dots, day and month need both their digits: 1.2.10 is a version.
const SHORT_YEAR = /^(\d\d?(?:\/\d\d?\/|-[a-z]{3}-)|\d\d\.\d\d\.)(\d\d)(?=,?\s|$)/i;

/** Gives the text back if its year does not have two digits. */
export const withFullYear = (text: string, firstYear: number) =>
  text.replace(SHORT_YEAR, (_, start: string, year: string) => {
    const candidate = firstYear - (firstYear % 100) + Number(year);
    return start + (candidate < firstYear ? candidate + 100 : candidate);
  });

export const hasShortYear = (text: string) => SHORT_YEAR.test(text);

/** Days since 1900, for the years 1954 to 2064. */
export const mayBeSerial = (text: string) => /^[2-5]\d{4}([.,]\d+)?$/.test(text);

export const soundsLikeTime = (name: string) =>
  /(^|_)(date|time|timestamp|day|born)(_|$)|(_at|_on|_from|_to|date|[a-z]{3}ed)$/.test(foldName(name));

export function readDate(text: string, order: DateOrder): string | undefined {
  const time = TIME.exec(text);
  const [year, month, day] = dateParts(time ? text.slice(0, time.index) : text, order) ?? [];
  if (!(month >= 1 && month <= 12 && day >= 1 && day <= 31)) return undefined;
  const date = `${pad(year, 4)}-${pad(month)}-${pad(day)}`;
  if (!time) return date;

  const [, hours, minutes, seconds = ":00", half, zone = ""] = time;
  const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours);
  const offset = /^[a-z]/i.test(zone)
    ? "Z"
    : zone && `${zone.slice(0, 3)}:${zone.length > 3 ? zone.slice(-2) : "00"}`;
  return `${date}T${pad(hour)}:${minutes}${seconds.replace(",", ".")}${offset}`;
}

function dateParts(text: string, order: DateOrder): number[] | undefined {
  let match: RegExpExecArray | null;
  if ((match = YEAR_FIRST.exec(text))) return [match[1], match[3], match[4]].map(Number);
  if ((match = YEAR_LAST.exec(text))) {
    const [month, day] = order === "day-first" ? [match[3], match[1]] : [match[1], match[3]];
    return [match[4], month, day].map(Number);
  }
  if ((match = DAY_THEN_NAME.exec(text))) return [match[3], monthNumber(match[2]), match[1]].map(Number);
  if ((match = NAME_THEN_DAY.exec(text))) return [match[3], monthNumber(match[1]), match[2]].map(Number);
  return undefined;
}

const monthNumber = (name: string) => MONTHS.findIndex((month) => month.startsWith(name.toLowerCase())) + 1;
const pad = (value: number, width = 2) => String(value).padStart(width, "0");
