import { readFileSync } from "node:fs";
import { expect, test } from "@playwright/test";
import { upgrade } from "../../src/story/format-1/upgrade.ts";
import { parseStored } from "../../src/story/stored.ts";
import { play } from "../stories.js";

// Stories, each with the table that the playground of release 0.2.0 showed for it. Never regenerate these.
const shown = JSON.parse(readFileSync(new URL("../files/shown-by-0.2.0.json", import.meta.url), "utf8"));

const upgraded = (story) => parseStored(2, upgrade(parseStored(1, story).story)).story;

for (const { story, columns, rows } of shown) {
  test(`work of 0.2.0 gives the table that it gave: ${story.title}`, () => {
    const page = play(upgraded(story)).page({});
    expect(page.columns.map(({ name, type }) => `${name} ${type}`)).toEqual(columns);
    expect(
      page.lanes.items.flatMap((lane) => lane.rows.map((row) => [row.mark ?? null, ...row.cells])),
    ).toEqual(rows);
  });
}

test("text that still means the same stays as it was typed", () => {
  const isKept = ({ story }) =>
    upgraded(story).steps.every((step, at) => step.sheets?.[0].text === story.steps[at].sheets?.[0].text);
  expect(shown.filter(isKept).map(({ story }) => story.title)).toEqual(
    expect.arrayContaining(["the first example", "semicolons", "answers", "totals"]),
  );
});
