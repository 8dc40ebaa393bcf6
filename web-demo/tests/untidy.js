/** Files as people save them. */
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { strToU8, zipSync } from "fflate";
import { contentsOf } from "../src/story/bytes.ts";

/** LibreOffice Calc saved these from one formatted sheet, in each locale. The German CSV is Windows-1252. */
export const saved = (name) => readFileSync(new URL(`files/${name}`, import.meta.url));

const MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
const RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

/** A cell is text, a number, or one of these. */
export const error = (code) => ({ attributes: 't="e"', content: `<v>${code}</v>` });
export const unsaved = (formula) => ({ attributes: "", content: `<f>${formula}</f>` });
export const clock = (hours) => ({ attributes: 's="1"', content: `<v>${hours / 24}</v>` });
export const elapsed = (hours) => ({ attributes: 's="2"', content: `<v>${hours / 24}</v>` });

function cellXml(cell, place) {
  const plain =
    typeof cell === "string" ? ['t="inlineStr"', `<is><t>${cell}</t></is>`] : ["", `<v>${cell}</v>`];
  const [attributes, content] = typeof cell === "object" ? [cell.attributes, cell.content] : plain;
  return `<c r="${place}" ${attributes}>${content}</c>`;
}

/** Each sheet is `{name, rows, state}`. */
export function workbook(...sheets) {
  const each = (items, write) => items.map((item, at) => write(item, at + 1)).join("");
  const row = (cells, number) =>
    `<row r="${number}">${each(cells, (cell, column) => cellXml(cell, String.fromCharCode(64 + column) + number))}</row>`;
  const relations = (inner) =>
    `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">${inner}</Relationships>`;
  const parts = {
    "_rels/.rels": relations(
      `<Relationship Id="r" Type="${RELATIONS}/officeDocument" Target="xl/workbook.xml"/>`,
    ),
    "xl/workbook.xml": `<workbook xmlns="${MAIN}" xmlns:r="${RELATIONS}"><sheets>${each(sheets, ({ name, state = "visible" }, id) => `<sheet name="${name}" sheetId="${id}" state="${state}" r:id="r${id}"/>`)}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": relations(
      each(
        sheets,
        (_, id) =>
          `<Relationship Id="r${id}" Type="${RELATIONS}/worksheet" Target="worksheets/sheet${id}.xml"/>`,
      ),
    ),
    "xl/styles.xml": `<styleSheet xmlns="${MAIN}"><numFmts><numFmt numFmtId="164" formatCode="[h]:mm"/></numFmts><cellXfs><xf numFmtId="0"/><xf numFmtId="20"/><xf numFmtId="164"/></cellXfs></styleSheet>`,
  };
  sheets.forEach(({ rows }, at) => {
    parts[`xl/worksheets/sheet${at + 1}.xml`] =
      `<worksheet xmlns="${MAIN}"><sheetData>${each(rows, row)}</sheetData></worksheet>`;
  });
  return Buffer.from(
    zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)]))),
  );
}

export const POLISH = Buffer.from("id,city\n1,\xa3\xf3d\x9f\n", "latin1");

const file = (fileName, bytes, flags) => ({ ...contentsOf(Buffer.from(bytes)), fileName, flags });

/** Each is a spec and its loads' sheets. */
export const UNTIDY = {
  "a German export": [
    "key: id",
    file("de-DE.csv", saved("de-DE.csv"), { encoding: "windows-1252", century_from: 1950 }),
  ],
  "an American export, then a workbook": [
    "key: id",
    file("en-US.csv", saved("en-US.csv"), { century_from: 1950 }),
    file("it's staff.xlsx", saved("de-DE.xlsx")),
  ],
  "a second sheet with times of day": [
    "key: id",
    file(
      "shifts.xlsx",
      workbook(
        { name: "Notes", rows: [["x"]] },
        {
          name: "Ada's $shifts",
          rows: [
            ["id", "starts"],
            [1, clock(8.5)],
          ],
        },
      ),
      { sheet: "Ada's $shifts" },
    ),
  ],
  "capitals and spaces in names": [
    "key: Customer ID",
    "Customer ID,Full Name,ZIP\n1,Ada,00501",
    "customer_id,FULL-NAME,zip\n1,Ada O,00501",
  ],
  "totals, words for NULL and dates day first": [
    "key: id",
    {
      text: "Staff\n\nid;pay;born\n1;1.000,25;01/02/1990\n2;N/A;03/04/1991\n3;234,25;05/06/1992\nTotal;1.234,50;",
      flags: { skip_totals: true, null: "N/A", date_format: "%d/%m/%Y" },
    },
  ],
  "pasted cells": ["key: id", 'id\tname\tnote\r\n1\t"""Big"" Al"\tOslo \r\n2\t""\t"a\nEND"\r\n'],
  "no header, gzipped": [
    "key: id",
    file("a.csv.gz", gzipSync("1,Oslo\n2,Rome\n"), { columns: ["id", "city"] }),
  ],
  "a column that widens, and one that starts empty": [
    "key: id",
    "id,n,on\n1,5,",
    "id,n,on\n1,5.5,2024-03-01",
  ],
  "JSON Lines that leave fields out": ["key: id", '{"id": 1, "Tags": ["a"], "n": 1.10}', '{"id": 1, "n": 2}'],
  "a NULL key in a lone column": ["key: id\nnull_keys: allow", '[{"id": "a"}, {"id": null}]'],
};
