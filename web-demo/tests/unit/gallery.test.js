import { expect, test } from "@playwright/test";
import { parse } from "csv-parse/sync";
import { importSpec, rowHash } from "scd2";
import {
  allScenarios,
  galleryScenarios,
  GROUPS,
  parseTable,
  toExample,
  toSteps,
} from "../../gallery/scenarios.ts";
import { fromFragment, toFragment } from "../../src/story/link.ts";
import { TOOLS } from "../../src/ui/words.ts";
import { play } from "../stories.js";

const scenarios = galleryScenarios();

test("the gallery has every group, and an example for every importer", () => {
  expect([...new Set(scenarios.map((scenario) => scenario.gallery))]).toEqual(GROUPS);
  expect(new Set(scenarios.flatMap((scenario) => scenario.import?.tool ?? []))).toEqual(
    new Set(TOOLS.keys()),
  );
});

test("no hint of any scenario sends the reader to a function, a flag or a view", () => {
  const stories = allScenarios().flatMap((scenario) => (scenario.import ? [] : toExample(scenario).story));
  const hints = stories
    .flatMap((story) => play(story).report.outcomes ?? [])
    .flatMap(({ problem }) => problem?.hint ?? []);
  expect(hints.filter((hint) => hint.includes("under More options"))).not.toEqual([]);
  expect([...new Set(hints)].filter((hint) => /scd2[_ ]|--|\w\(|\bview\b/.test(hint))).toEqual([]);
});

for (const scenario of scenarios) {
  test(`gives the scenario's results: ${scenario.title}`, () => {
    const example = toExample(scenario).story;
    const { origin } = example;
    const spec = origin ? importSpec(origin.tool, origin.config) : example.spec;
    const { story } = fromFragment(toFragment({ ...example, spec }));
    const played = play(story);

    let index = scenario.existing ? 1 : 0;
    for (const step of scenario.steps.filter((step) => toSteps(step).length > 0)) {
      const outcome = played.report.outcomes[index];
      expect(outcome.problem && (outcome.problem.code ?? outcome.problem.message)).toBe(step.error?.code);
      for (const [name, count] of Object.entries(step.counts ?? {})) {
        if (name in outcome.counts) expect(outcome.counts[name], name).toBe(Number(count));
      }
      if (step.table) expectTable(played, index, parseTable(step.table));
      index += 1;
    }
  });
}

function expectTable({ session, page }, index, expected) {
  const { columns, lanes } = page({}, index);
  const rows = lanes.items.flatMap((lane) => lane.rows).filter((row) => row.mark !== "removed");
  const names = Object.keys(expected[0] ?? {});
  const positions = names.map((name) => columns.findIndex((column) => column.name === name));
  const byValue = (cells) =>
    rowHash(
      cells,
      positions.map((at) => columns[at].type),
    );
  expect(rows.map((row) => byValue(positions.map((at) => row.cells[at])))).toEqual(
    expected.map((row) => byValue(Object.values(row))),
  );
  expect(parse(session.export("csv", index).text, { bom: true, columns: true })).toHaveLength(
    expected.length,
  );
}
