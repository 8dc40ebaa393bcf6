/** Turns a file into a sheet's text. */
import { chardet } from "jschardet";
import type { Sheet } from "../story/story.ts";
import { readWorkbook } from "./workbook.ts";

// What spreadsheets save. Among more code pages, the guess for a short file is often wrong.
const ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"];

export type FileText = Pick<Sheet, "text" | "fileNote">;

export async function readFile(file: File): Promise<FileText> {
  const bytes = await file.arrayBuffer();
  try {
    return /\.xls[xm]$/i.test(file.name)
      ? await readWorkbook(file.name, bytes)
      : decode(file.name, new Uint8Array(bytes));
  } catch (cause) {
    throw new Error(
      `${file.name} was not opened, and the rows are as they were. ${(cause as Error).message}`,
      { cause },
    );
  }
}

function decode(name: string, bytes: Uint8Array): FileText {
  const { encoding } = chardet.detect(bytes, {
    includeEncodings: ENCODINGS,
    maxBytes: bytes.length + 1,
    compatNames: false,
  });
  if (!encoding) throw new Error("It is not text. Save it as “CSV UTF-8” or .xlsx.");
  const label =
    encoding === "cp1252"
      ? encoding
      : !encoding.startsWith("utf-16")
        ? "utf-8"
        : encoding === "utf-16-be" || bytes[0] === 0xfe
          ? "utf-16be"
          : "utf-16le";
  return {
    text: new TextDecoder(label, { fatal: true }).decode(bytes),
    fileNote:
      label === "cp1252"
        ? `${name} is not UTF-8, and was read as Windows-1252. If letters look wrong, save it as “CSV UTF-8” or .xlsx.`
        : undefined,
  };
}
