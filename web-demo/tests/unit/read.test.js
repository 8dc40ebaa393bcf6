import { expect, test } from "@playwright/test";
import { TableReader } from "../../src/read/tables.ts";
import { MAX_COLUMNS, MAX_ROWS } from "../../src/story/limits.ts";

const readAll = (sheets, types = []) => new TableReader().read(sheets, types, ["id"]);
const read = (text, options = {}, types = []) => readAll([{ text, ...options }], types)[0];
const typesOf = (table) => table.columns.map(({ name, type }) => `${name} ${type}`);

/** Reads `values` as the column `x` of a semicolon-separated file. */
function column(values, options, type) {
  const text = ["id;x", ...values.map((value, at) => `${at};${value}`)].join("\n");
  const table = read(text, options, type ? [["x", type]] : []);
  return { ...table, type: table.columns[1].type, values: table.rows.map((row) => row[1]) };
}

const CLEAN = `id,full_name,badge,pay,hired
1,"Okafor, Ada",007,5200.50,2021-03-15
2,Ben Müller,,-15.75,2019-11-02
`;

const SAVED_AS = {
  "the clean file": CLEAN,
  "a byte-order mark": `\uFEFF${CLEAN}`,
  CRLF: CLEAN.replaceAll("\n", "\r\n"),
  "mixed line ends": CLEAN.replace("\n", "\r\n").replace("15\n", "15\r"),
  "empty rows": CLEAN.replaceAll("\n", "\n\n,,,,\n  \n"),
  "a title": `Staff, by id\n\nExported:,2024-01-05,,,\n${CLEAN}`,
  "a Markdown fence": `\`\`\`csv\n${CLEAN}\`\`\`\n`,
  "a negative in brackets": CLEAN.replace("-15.75", "(15.75)"),
  "a trailing minus": CLEAN.replace("-15.75", "15.75-"),
  "a sep line": `sep=,\n${CLEAN}`,
  "a separator at each line's end": CLEAN.replaceAll("\n", ",\n"),
  "spaces around cells": CLEAN.replace(/,(?! )/g, " , "),
  "semicolons, decimal commas and dotted dates":
    "id;full_name;badge;pay;hired\n1;Okafor, Ada;007;5.200,50;15.03.2021\n2;Ben Müller;;-15,75;2.11.2019",
  "pasted cells, with American numbers and dates":
    "id\tfull_name\tbadge\tpay\thired\n1\tOkafor, Ada\t007\t5,200.50\t3/15/2021\n2\tBen Müller\t\t−15.75\t11/2/2019",
  "a Markdown table, with month names": `| id | full_name | badge | pay | hired |
|---|---|---|---|---|
| 1 | Okafor, Ada | 007 | 5 200.50 | 15 Mar 2021 |
| 2 | Ben Müller | | -15.75 | November 2, 2019 |`,
  JSON: `[{"id": 1, "full_name": "Okafor, Ada", "badge": "007", "pay": 5200.50, "hired": "2021/03/15"},
    {"hired": "2019-11-02", "id": "2", "full_name": "Ben Müller", "pay": -15.75}]`,
  "JSON Lines": `{"id": 1, "full_name": "Okafor, Ada", "badge": "007", "pay": 5200.50, "hired": "2021-03-15"}

{"id": 2, "full_name": "Ben Müller", "badge": null, "pay": -15.75, "hired": "2019-11-02"}`,
};

for (const [form, text] of Object.entries(SAVED_AS)) {
  test(`reads ${form}`, () => {
    const table = read(text);
    expect(table.problem).toBeUndefined();
    expect(typesOf(table)).toEqual([
      "id integer",
      "full_name text",
      "badge text",
      "pay numeric",
      "hired date",
    ]);
    expect(table.rows).toEqual([
      ["1", "Okafor, Ada", "007", "5200.50", "2021-03-15"],
      ["2", "Ben Müller", null, "-15.75", "2019-11-02"],
    ]);
  });
}

test("loads agree on names and types", () => {
  const tables = readAll([
    { text: "ID,Full Name,n,code\n1,a,1,7" },
    { text: "id,full_name,N,CODE\n1,a,1.5,007" },
  ]);
  const expected = ["id integer", "full_name text", "n numeric", "code text"];
  expect(tables.map(typesOf)).toEqual([expected, expected]);
  expect(tables[1].notes).toEqual(["CODE is read as text, not integer, because of “007”."]);
});

test("columns that differ only in case stay apart", () => {
  expect(typesOf(read("id,Name,name\n1,a,2"))).toEqual(["id integer", "Name text", "name integer"]);
});

test("an empty JSON array is an empty source with the usual columns", () => {
  const [, empty] = readAll([{ text: "id,city\n1,Oslo" }, { text: "[]" }]);
  expect([typesOf(empty), empty.rows]).toEqual([["id integer", "city text"], []]);
});

test("quotes keep spaces and line breaks, and JSON keeps empty text and every digit", () => {
  expect(read('id,x\n1," a\nb "').rows).toEqual([["1", " a\nb "]]);
  const json = read('[{"id": 9007199254740993, "x": "", "y": {"n": 0.10000000000000000001}}]');
  expect(typesOf(json)).toEqual(["id bigint", "x text", "y jsonb"]);
  expect(json.rows).toEqual([["9007199254740993", "", '{"n":0.10000000000000000001}']]);
});

for (const values of [
  ["007", "12"],
  ["+4712345678"],
  ["555 123 456"],
  ["10.100.200.100"],
  ["12E3"],
  ["1.2.10"],
  ["(212)", "65-"],
  ["NA", "NO"],
  ["$5.00", "$6.00"],
]) {
  test(`keeps ${values.join(" and ")} as text`, () => {
    expect(column(values)).toMatchObject({ type: "text", values });
  });
}

for (const [written, type, values] of [
  [["TRUE", "false"], "boolean", ["true", "false"]],
  [["950", "1 200", "N/A"], "integer", ["950", "1200", null]],
  [["1,234", "0,5"], "numeric", ["1.234", "0.5"]],
  [["12345678901234567890"], "numeric", ["12345678901234567890"]],
  [["2024-01-05", "2024-01-05 12:30 AM"], "timestamp", ["2024-01-05", "2024-01-05T00:30:00"]],
  [["2024-01-05 9:30:01.5 +0530"], "timestamptz", ["2024-01-05T09:30:01.5+05:30"]],
  [["01/02/2024", "13/02/2024"], "date", ["2024-02-01", "2024-02-13"]],
]) {
  test(`reads ${written.join(" and ")} as ${type}`, () => {
    expect(column(written)).toMatchObject({ type, values });
  });
}

test("asks about day and month, then follows the answer", () => {
  const { problem } = column(["03/03/2024", "01/02/2024"]);
  expect(problem.message).toBe("Line 3: “01/02/2024” in x could be 2024-02-01 or 2024-01-02. Which is it?");
  const answers = problem.choices.map(({ change }) => column(["01/02/2024"], change).values);
  expect(answers).toEqual([["2024-02-01"], ["2024-01-02"]]);
});

test("asks about a mark that could group thousands, unless the file is plain CSV", () => {
  const { problem } = column(["1.234"]);
  expect(problem.message).toContain("could be 1.234 or 1234");
  expect(problem.choices.map(({ change }) => column(["1.234"], change).values)).toEqual([
    ["1.234"],
    ["1234"],
  ]);
  expect(read("id,x\n1,1.234").rows).toEqual([["1", "1.234"]]);
  expect(read('id,x\n1,"1,234"').problem.message).toContain("could be 1234 or 1.234");
});

test("says how it read a ledger's negative", () => {
  expect(column(["(1.200,50)"]).notes).toEqual(["“(1.200,50)” in x is read as -1200.50."]);
});

test("a date serial is never guessed at", () => {
  expect(read("id,Hire Date,pay\n1,45366,45366").notes).toEqual([
    expect.stringContaining(
      "“45366” in Hire Date is read as a number, but may be a spreadsheet’s date serial",
    ),
  ]);
  expect(column(["45366,5"], {}, "timestamp").problem.message).toContain("date serial");
});

test("a chosen type wins, and says what it costs", () => {
  expect(column(["01/02/2024"], {}, "text").values).toEqual(["01/02/2024"]);
  expect(column(["007"], {}, "integer").notes).toEqual([
    "“007” in x loses its zeros, as the type is integer.",
  ]);
});

for (const [text, message] of [
  ["id,x\r\n1,a\r\n\r\n2", "Line 4: this row has 1 of the header’s 2 cells"],
  ["id,x\n1,Okafor, Ada", "Line 2: “Ada” is in a column with no name"],
  ["id,x,x\n1,2,3", "Line 1: two columns are called “x”"],
  ["id,x\n1,2\nid,x\n3,4", "Line 3: the header is repeated"],
  ["id,x\n1,2\nTotal,2", "Line 3: this looks like a row of totals"],
  ['id,x\n1,"open', "never closed"],
  ["id,x\n1,a\0", "Line 2: there is a NUL character"],
  ["id,x\n1,1/2/24", "Line 2: “1/2/24” in x has a two-digit year"],
  [
    "id,x\n1,13/01/2024\n2,01/13/2024",
    "Line 3: “01/13/2024” in x is not written the same way as “13/01/2024”",
  ],
  ["id;x\n1;1.5\n2;1,5", "Line 3: “1,5” in x is not written the same way as “1.5”"],
  ['[\n{"id": 1},\n]', "Line 3: this is not valid JSON"],
  ['// staff\n[{"id": 1}]', "Line 1: this is not valid JSON"],
  ["```\nid,x\n1\n```", "Line 3: this row has 1"],
  ["[[1, 2]]", "Item 1 is not an object"],
  [",,\n", "no header row"],
  [" \n", "no data yet"],
]) {
  test(`refuses with: ${message}`, () => {
    expect(read(text).problem.message).toContain(message);
  });
}

test("refuses more rows or columns than the limits", () => {
  expect(read(`id\n${"1\n".repeat(MAX_ROWS + 1)}`).problem.message).toContain("200,000 rows");
  const header = Array.from({ length: MAX_COLUMNS + 1 }, (_, at) => `c${at}`);
  expect(read(header.join()).problem.message).toContain("200 columns");
});

for (const text of [
  "id;x;pay\n1;a;1.000,25\n2;b;234,25\nSumme;;1.234,50",
  "id,x,pay\na,b,1\nc,d,2\n合計,,3",
  "id,pay\n1,5\n2,7\n,12",
]) {
  test(`asks about the totals in ${JSON.stringify(text)}`, () => {
    const { problem } = read(text);
    expect(problem.message).toBe("Line 4: this looks like a row of totals.");
    expect(problem.choices.map(({ change }) => read(text, change).rows.length)).toEqual([2, 3]);
  });
}

test("a last row that adds up by chance is data", () => {
  expect(read("id,n\na,1\nb,2\nc,3").rows).toHaveLength(3);
});

test("asks about a two-digit year, then follows the answer", () => {
  const { problem } = column(["15.03.45"]);
  expect(problem.choices.map(({ change }) => column(["15.03.45"], change).values)).toEqual([
    ["1945-03-15"],
    ["2045-03-15"],
  ]);
});

for (const [written, value] of [
  ["1.234,50 €", "1234.50"],
  ["12,5%", "12.5"],
  ["-$5.00", "-5.00"],
]) {
  test(`${written} is text with a note, or a number if that is chosen`, () => {
    expect(column([written]).notes).toEqual([expect.stringContaining("Choose numeric")]);
    expect(column([written], {}, "numeric").values).toEqual([value]);
  });
}

test("a lone quote does not merge rows", () => {
  expect(read('id,x\n1,"\n2,b\n3,"\n').problem).toMatchObject({
    line: 2,
    message: expect.stringContaining("double quote"),
  });
  expect(read('id,x\n1,5" disc\n2,3" disc').rows).toEqual([
    ["1", '5" disc'],
    ["2", '3" disc'],
  ]);
});

test("keys that would be one number, or no key, stay text", () => {
  expect(read("id\n1.1\n1.10").rows).toEqual([["1.1"], ["1.10"]]);
  expect(read("id\n1\nNULL").rows).toEqual([["1"], ["NULL"]]);
});
