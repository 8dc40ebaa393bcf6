import { gzipSync } from "node:zlib";
import { expect, test } from "@playwright/test";
import { Replay } from "../../src/engine/replay.ts";
import { Session } from "../../src/engine/session.ts";
import { nextLoad, withKey, withSheet } from "../../src/story/edit.ts";
import { employees } from "../../src/story/starters.ts";
import { play, storyOf } from "../stories.js";

const csv = (header, count, row) =>
  [header, ...Array.from({ length: count }, (_, at) => row(at + 1))].join("\n");

test("an edit reruns only the steps from there on, and gives what a fresh run gives", () => {
  const { session, ran } = play(employees);
  expect(ran).toBe(3);
  expect(play({ ...employees, title: "Renamed" }, session).ran).toBe(0);

  const edited = withSheet(employees, 1, 0, {
    text: employees.steps[1].sheets[0].text.replace("Clerk", "Chief"),
  });
  const again = play(edited, session);
  expect(again.ran).toBe(2);
  expect(again.page()).toEqual(play(edited).page());
  expect(play({ ...edited, spec: "key: id" }, session).ran).toBe(3);
});

test("a step whose table was dropped to save memory is rebuilt the same", () => {
  const [whole, forgetful] = [play(employees), play(employees, new Session(new Replay(1)))];
  for (const shown of [0, 2, 1, 0]) {
    expect(forgetful.page({ asOf: "2024-05-01" }, shown)).toEqual(whole.page({ asOf: "2024-05-01" }, shown));
  }
});

test("a time filters the keys before they are paged", () => {
  const all = csv("id", 30, (id) => id);
  const { page } = play(
    storyOf("key: id", [
      ["2024-01-01", "id\n29\n30"],
      ["2024-02-01", all],
    ]),
  );
  expect(page({ asOf: "2024-01-15" }).lanes.items.map(({ key }) => key[0])).toEqual(["29", "30"]);
});

test("an undo names the load that goes, passing over those that changed nothing or were refused", () => {
  const loads = [
    ["2024-01-01", "id\n1"],
    ["2024-02-01", "id\n1\n2"],
    ["2024-03-01", "id\n1\n2"],
    ["2020-01-01", "id\n3"],
  ];
  expect(play(storyOf("key: id", loads)).report.undoable).toBe(1);
  const { report } = play(storyOf("key: id", [...loads, { kind: "undo" }]));
  expect([report.outcomes[4].undoes, report.undoable]).toEqual([1, 0]);
});

test("rows that a watermark holds back are counted", () => {
  const spec = "key: id\ninput: changes\ntime: at\nwatermark: at";
  const { report } = play(
    storyOf(spec, [
      [undefined, "id,at\n1,50"],
      [undefined, "id,at\n2,10\n3,20\n4,60"],
    ]),
  );
  expect(report.outcomes[1].counts).toMatchObject({ added: 1, held: 2 });
});

test("a key's reasons are all there, in order of time", () => {
  const rows = csv("id,at,n", 45, (n) => `1,${100 - n},${n}`);
  const { page } = play(storyOf("key: id\ninput: changes\ntime: at", [[undefined, rows]]));
  const reasons = [0, 1, 2, 3, 4].flatMap(
    (reasonPage) => page({ explained: { key: ["1"], reasonPage, storyPage: 0 } }).explanation.decisions.items,
  );
  expect(reasons.map(({ validFrom }) => Number(validFrom))).toEqual(
    Array.from({ length: 45 }, (_, at) => 55 + at),
  );
});

for (const [name, reason] of [
  ["xmin", "a column of its own"],
  ["é".repeat(32), "63 bytes"],
]) {
  test(`a script for Postgres is refused for the column ${name}`, () => {
    const { session } = play(storyOf("key: id", [["2024-01-01", `id,${name}\n1,2`]]));
    for (const kind of ["sql", "command"]) expect(() => session.export(kind, 0)).toThrow(reason);
  });
}

test("a download says that text has gained an apostrophe, and only then", () => {
  const noteFor = (cell) =>
    play(storyOf("key: id", [["2024-01-01", `id,x\n1,${cell}`]])).session.export("csv", 0).note;
  expect(noteFor("+4712345678")).toContain("“+4712345678” has a ' before it");
  expect(noteFor("-5")).toBeUndefined();
});

test("a new load is a month later, and keeps to month ends", () => {
  const following = (first) => {
    const story = storyOf("key: id", [[first, "id"]]);
    for (let added = 0; added < 3; added++) story.steps.push(nextLoad(story));
    return story.steps.slice(1).map(({ asOf }) => asOf);
  };
  expect(following("2024-01-31")).toEqual(["2024-02-29", "2024-03-31", "2024-04-30"]);
  expect(following("2024-01-30 08:00")).toEqual(["2024-02-29 08:00", "2024-03-30 08:00", "2024-04-30 08:00"]);
  expect(following("2022-12-28")).toEqual(["2023-01-28", "2023-02-28", "2023-03-28"]);
});

test("a new key leaves the rest of the spec as it was typed", () => {
  const { spec } = withKey(storyOf("key: id\ntrack: [a, b] # why\n", []), ["shop", "no"]);
  expect(spec).toBe("key: [shop, no]\ntrack: [a, b] # why\n");
});

test("a load past the limits is refused", () => {
  const refusal = (text) =>
    play(storyOf("key: id", [["2024-01-01", text]])).report.outcomes[0].problem.message;
  expect(refusal(csv("id", 200_001, (id) => id))).toContain("200,000 rows");
  expect(refusal(csv("id", 200, (at) => `c${at}`).replaceAll("\n", ","))).toContain("200 columns");
  const base64 = gzipSync(`id\n${"1\n".repeat(13_000_000)}`).toString("base64");
  expect(refusal({ text: "", base64 })).toContain("25 MB");
});

test("an erased key is not known after any step", () => {
  const steps = [
    ["2024-01-01", "id\n1\n2"],
    ["2024-02-01", "id\n1\n2\n3"],
    { kind: "erase", key: [["id", "1"]] },
  ];
  const { page } = play(storyOf("key: id", steps));
  expect(page({ knownAfter: 0 }).lanes.items.map(({ key }) => key[0])).toEqual(["2"]);
});

test("scripts with no file reader refuse a load whose bad cells were set aside", () => {
  const story = storyOf("key: id\nmax_rejects: 1", [["2024-01-01", "id,n\n1,2\n2\n"]]);
  const { session, report } = play(story);
  expect(report.outcomes[0].rejects).toMatchObject([{ line: 3 }]);
  for (const kind of ["sql", "javascript"]) expect(() => session.export(kind, 0)).toThrow("Copy as command");
});
