import { readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";
import { readFile } from "../../src/read/file.ts";
import { TableReader } from "../../src/read/tables.ts";

const opened = (name, bytes) => readFile(new File([bytes], name));

// LibreOffice Calc saved these from one formatted sheet, in each locale. The German CSV is Windows-1252.
for (const name of ["de-DE.csv", "de-DE.xlsx", "en-US.csv", "en-US.xlsx"]) {
  test(`reads LibreOffice's ${name}`, async () => {
    const sheet = await opened(name, readFileSync(new URL(`../files/${name}`, import.meta.url)));
    const read = (answer) => new TableReader().read([{ ...sheet, ...answer }], [], ["id"])[0];
    // As text, its dates have two-digit years.
    const question = read().problem;
    expect(question?.choices.length).toBe(name.endsWith(".csv") ? 2 : undefined);
    const table = read(question?.choices[0].change);
    expect(table.problem).toBeUndefined();
    expect(table.columns.map(({ type }) => type)).toEqual([
      "integer",
      "text",
      "text",
      "numeric",
      "date",
      "timestamp",
    ]);
    expect(table.rows).toEqual([
      ["1", "Okafor, Ada", "007", "5200.25", "2021-03-15", "2024-01-31T08:30:00"],
      ["2", "Ben Müller", null, "-15.75", "2019-11-02", "2024-02-01T17:45:10"],
    ]);
  });
}

const TEXT = "id,city\n1,Tromsø\n2,Köln\n";
const utf16 = Buffer.from(`\uFEFF${TEXT}`, "utf16le");

for (const [encoding, bytes] of Object.entries({
  "UTF-8": Buffer.from(TEXT),
  "UTF-8 with a mark": Buffer.from(`\uFEFF${TEXT}`),
  "UTF-16": utf16,
  "big-endian UTF-16": Buffer.from(utf16).swap16(),
  "Windows-1252": Buffer.from(TEXT, "latin1"),
})) {
  test(`reads ${encoding}`, async () => {
    expect((await opened("a.csv", bytes)).text).toBe(TEXT);
  });
}

test("one letter far down decides the encoding", async () => {
  const text = `id,city\n${"1,Oslo\n".repeat(50_000)}2,Köln\n`;
  for (const encoding of ["utf8", "latin1"]) {
    expect((await opened("a.csv", Buffer.from(text, encoding))).text.slice(-5)).toBe("Köln\n");
  }
});

test("refuses what is no text, and a workbook that is cut short", async () => {
  const workbook = readFileSync(new URL("../files/en-US.xlsx", import.meta.url));
  await expect(opened("a.csv", workbook)).rejects.toThrow("It is not text");
  await expect(opened("a.xlsx", workbook.subarray(0, 3000))).rejects.toThrow("It is damaged");
});
