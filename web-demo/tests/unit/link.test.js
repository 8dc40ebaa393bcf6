import { expect, test } from "@playwright/test";
import { deflateSync } from "fflate";
import { fromFile, toFile } from "../../src/story/file.ts";
import { employees } from "../../src/story/starters.ts";
import { MAX_LINKED_SIZE } from "../../src/story/limits.ts";
import { fromFragment, toFragment } from "../../src/story/link.ts";

// People keep links for years. Never regenerate this one: add another for a new format.
const FROZEN =
  "#v1.XZDBTsMwDIZfpcq5Q-uEhNSdQeKAduG2VVPaOMNqmhQnHStT34s7L4YN0zYm5RL79_fb_1ElTA5UqZ4ofIJXudJ1GBIXHvdAY2YRnMmCzWygTqesuGNJ7KFhRQtjmaHZyFQg3KFXJQNDcNw0deJyE7zFHX8Hj-8DbE8jaspVGnuIqlyvFf9zVct8UlXF-AS9dI6qRW94GA4YE_qdWL8B8HZsAwfZEk2-1w7N1lLoeJN_4EuHJ41OwPgpP2Nd0OL8i_zz87qTLD6g5vrZYdlgGje-WL4yKX5_nWArMkByqR5nFinKvQYa7LR70dRypwldp9XEJ-m4slxYzBf3s3nBj7U0-GdZ40Hi47AJjZg7RpdZbLG_SXqNpuL7zusP3gSWyBXCKa5aBL1GuhYD6QisZtIl80LyqKYf";

test("a link of format 1 opens with every field", () => {
  expect(fromFragment(FROZEN).story).toEqual({
    title: "Frozen",
    about: "Every field of format 1.",
    spec: "key: id\n",
    origin: { tool: "dbt", config: "unique_key: id" },
    types: [["id", "bigint"]],
    steps: [
      { kind: "existing", sheet: { text: "id,valid_from\n" }, types: [["valid_from", "date"]] },
      {
        kind: "load",
        sheets: [{ name: "web", text: "id;city\n1;Tromsø", dateOrder: "day-first", decimalMark: "comma" }],
        asOf: "2024-01-01",
        runId: "7",
        override: "late: skip",
        spec: "key: [id]",
      },
      { kind: "undo", loadId: 1 },
      { kind: "repair" },
      { kind: "erase", key: [["id", "1"]] },
    ],
  });
});

test("a story survives the trip", () => {
  expect(fromFragment(toFragment(employees))).toEqual({ version: 2, story: employees });
});

test("other fragments are not links, and bad links say why", () => {
  expect(fromFragment("#step")).toBeUndefined();
  expect(() => fromFragment("#v3.abc")).toThrow("format 3");
  expect(() => fromFragment(FROZEN.slice(0, -40))).toThrow("cut short");
  expect(() => fromFragment(toFragment({ ...employees, steps: [] }))).toThrow("damaged");
});

test("a link cannot carry SQL in a type", () => {
  const types = [["id", "text); SELECT (1"]];
  expect(() => fromFragment(toFragment({ ...employees, types }))).toThrow("damaged");
});

test("a story past the limit is neither linked nor inflated", () => {
  const large = { ...employees, about: "x".repeat(MAX_LINKED_SIZE) };
  expect(() => toFragment(large)).toThrow("500 KB");
  const payload = Buffer.from(deflateSync(Buffer.from(JSON.stringify(large)))).toString("base64url");
  expect(() => fromFragment(`#v1.${payload}`)).toThrow("damaged");
});

// As with the link, never regenerate this.
const FROZEN_FILE = `{"format":"scd2-playground","version":1,"story":{"title":"Frozen","about":"","spec":"key: id","types":[],"steps":[
{"kind":"load","sheets":[{"text":"id\\n1","firstYear":1930,"lastRow":"totals","cellsSpanLines":true,"fileNote":"A note."}]},
{"kind":"correct","key":[["id","1"]],"values":[["city","Oslo"]],"from":"2024-01-01","to":"2024-02-01"},
{"kind":"prune","before":"2024-01-01","versions":true}]}}`;

const opened = async (text) => (await fromFile(new File([text], "work.scd2"))).story;

// Nor this.
const FROZEN_FILE_2 = `{"format":"scd2-playground","version":2,"story":{"title":"Frozen","about":"","spec":"key: id","types":[],"steps":[
{"kind":"load","sheets":[{"text":"","base64":"aWQKMQo=","fileName":"a.csv","flags":{"format":"csv","sheet":"A","encoding":"utf-8",
"delimiter":";","quote":"none","escape":"^","skip_lines":1,"skip_last":0,"skip_totals":true,"columns":["id"],"line_column":"n",
"null":"-","decimal_comma":false,"date_format":"%d/%m/%y","century_from":1950,"truncate_nanoseconds":true}}]},
{"kind":"correct","key":[["id","1"]],"values":[["city","Oslo"]],"runId":"2"},
{"kind":"retract","key":[["id","1"]],"from":"2024-01-01","to":"2024-02-01","runId":"3"},
{"kind":"reinstate","key":[["id","1"]],"from":"2024-01-01","to":"2024-02-01","runId":"4"}]}}`;

test("a file of either format opens with every field", async () => {
  // This note was about a decoding that is over.
  const first = FROZEN_FILE.replace(',"fileNote":"A note."', "");
  expect(await opened(FROZEN_FILE)).toEqual(JSON.parse(first).story);
  expect(await opened(FROZEN_FILE_2)).toEqual(JSON.parse(FROZEN_FILE_2).story);
  expect(await opened(`\uFEFF${toFile(employees)}`)).toEqual(employees);
});

test("bad files say why", async () => {
  await expect(opened(FROZEN_FILE.slice(0, -5))).rejects.toThrow("work.scd2 is damaged");
  await expect(opened(FROZEN_FILE.replace('"version":1', '"version":3'))).rejects.toThrow("format 3");
});
