/** Turns a workbook's first sheet into CSV: each cell's value, not its formatting. */
import { stringify } from "csv-stringify/browser/esm/sync";
import { unzipSync } from "fflate";
import readSheets from "read-excel-file/universal";
import { quoted } from "../problem.ts";
import { MAX_WORKBOOK_SIZE } from "../story/limits.ts";
import type { FileText } from "./file.ts";

export async function readWorkbook(name: string, bytes: ArrayBuffer): Promise<FileText> {
  const damaged = (cause: unknown) =>
    new Error("It is damaged, has a password, or is not an .xlsx workbook.", { cause });
  let size = 0;
  try {
    unzipSync(new Uint8Array(bytes), { filter: ({ originalSize }) => ((size += originalSize), false) });
  } catch (cause) {
    throw damaged(cause);
  }
  if (size > MAX_WORKBOOK_SIZE) throw new Error(`Unzipped, a workbook can be ${MAX_WORKBOOK_SIZE / 1e6} MB.`);

  const sheets = await readSheets(bytes, { trim: false }).catch((cause) => Promise.reject(damaged(cause)));
  const [first, ...others] = sheets.filter(({ data }) => data.length > 0);
  if (!first) throw new Error("It has no cells.");
  return {
    text: stringify(first.data, { quoted_match: /^\s|\s$|[;|\t]/, cast: { boolean: String, number, date } }),
    fileNote:
      others.length > 0
        ? `This is the sheet ${quoted(first.sheet)} of ${name}. To load another, copy its cells and paste them here.`
        : undefined,
  };
}

/** A spreadsheet shows 15 digits. Those past them, in a fraction, are the noise of its arithmetic. */
const number = (value: number) => String(Number.isInteger(value) ? value : Number(value.toPrecision(15)));

/** A cell's time has no zone, and the library gives it as UTC, at times a millisecond short. */
function date(value: Date): string {
  const nearest = new Date(Math.round(Number(value) / 10) * 10);
  return nearest
    .toISOString()
    .replace(/(T00:00:00)?(\.000)?Z$/, "")
    .replace("T", " ");
}
