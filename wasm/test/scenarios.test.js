/** Runs the files in tests/scenarios, whose README gives the format. */
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import test from "node:test";
import { Dimension, importSpec, rowHash } from "scd2";
import { parse } from "yaml";

const folder = new URL("../../tests/scenarios/", import.meta.url);
const paths = readdirSync(folder, { recursive: true }).filter((path) => path.endsWith(".yaml"));
assert.notEqual(paths.length, 0);

for (const path of paths.sort()) {
  const scenario = parse(readFileSync(new URL(path, folder), "utf8"), { intAsBigInt: true });
  const skip = scenario.steps.some((step) => "suppress" in step) && "the package suppresses no keys";
  test(path, { skip }, () => run(scenario, (dimension) => dimension));
  test(`${path}, saved and restored between steps`, { skip }, () => run(scenario, restored));
}

function restored(dimension) {
  const bytes = dimension.save();
  const copy = Dimension.restore(bytes);
  assert.deepEqual(
    [copy.columns(), copy.rows(), copy.save()],
    [dimension.columns(), dimension.rows(), bytes],
  );
  dimension.free();
  return copy;
}

function run(scenario, carryOn) {
  const { existing, steps } = scenario;
  const spec = scenario.spec ?? importSpec(scenario.import.tool, scenario.import.config);
  let dimension;
  try {
    dimension = new Dimension(
      spec,
      existing && { rows: readTable(existing.rows), tableColumns: existing.columns },
    );
  } catch (error) {
    expectRefusal(error, steps[0].error);
    // Only a step that brings its own spec could go on from here.
    const next = steps.findIndex((step) => !step.error);
    if (next === -1) return;
    assert.ok(steps[next].spec, "steps follow a spec that was refused");
    return run({ ...scenario, spec: steps[next].spec, steps: steps.slice(next) }, carryOn);
  }
  let columns = scenario.columns;
  for (const [index, step] of steps.entries()) {
    columns = step.columns ?? columns;
    try {
      dimension = carryOn(dimension);
      take(dimension, step, columns);
      expectTable(dimension, step);
    } catch (cause) {
      throw new Error(`step ${index + 1}: ${cause.message}`, { cause });
    }
  }
  dimension.free();
}

function take(dimension, step, columns) {
  const before = dimension.rows();
  let result;
  try {
    result = act(dimension, step, columns);
  } catch (error) {
    expectRefusal(error, step.error);
    assert.deepEqual(dimension.rows(), before, "a refused step changed the table");
    return;
  }
  assert.equal(step.error, undefined, "the step was not refused");
  for (const [name, count] of Object.entries(step.counts ?? {})) {
    assert.equal(result[name], Number(count), `${name} is ${result[name]}, not ${count}`);
  }
  if (step.rejects) {
    const expected = readTable(step.rejects).map(({ key, code }) => [JSON.parse(key)?.id, code]);
    const found = dimension.rejects().map(({ key, code }) => [key?.id, code]);
    assert.deepEqual(found.map(String).sort(), expected.map(String).sort());
  }
  if (step.warning) assert.ok(result.warnings.some((warning) => warning.includes(step.warning)));
}

function act(dimension, step, columns) {
  if (step.undo) return dimension.undo(step.undo === true ? undefined : step.undo);
  if (step.repair) return dimension.repair({ dryRun: false });
  if (step.erase) return { removed: dimension.erase(step.erase) };
  if (step.prune) return dimension.prune(step.prune.before, { versions: step.prune.versions });
  if (step.correct || step.diff) {
    const { key, values, from, to } = step.correct ?? step.diff;
    const [span, exists] = [{ from, to }, step.correct?.exists];
    const mend = () => (exists ? dimension.reinstate(key, span) : dimension.retract(key, span));
    const rows = step.diff ? dimension.diff(from, to) : values ? dimension.correct(key, values, span) : mend();
    if (step.plan) expectPlan(dimension, rows, readTable(step.plan));
    return {};
  }
  if (step.rows === undefined && !step.sources) return {};

  const sources = Object.entries(step.sources ?? {});
  const rows = step.sources
    ? Object.fromEntries(sources.map(([name, source]) => [name, readTable(source.rows)]))
    : readTable(step.rows);
  const options = {
    asOf: step.as_of,
    runId: step.run_id,
    spec: step.spec,
    override: step.override,
    columns: step.sources ? Object.assign({}, ...sources.map(([, source]) => source.columns)) : columns,
  };
  const plan = step.plan && dimension.plan(rows, options);
  const result = dimension.apply(rows, options);
  if (plan) expectPlan(dimension, plan, readTable(step.plan));
  return result;
}

function expectRefusal(error, expected) {
  if (!expected || error instanceof assert.AssertionError) throw error;
  assert.equal(error.code, expected.code, error.message);
  const text = [error.message, error.detail, error.hint].join("\n");
  for (const mention of expected.mentions ?? [])
    assert.ok(text.includes(mention), `no "${mention}" in: ${text}`);
}

function expectTable(dimension, step) {
  const types = typesOf(dimension);
  if (step.column_order) assert.deepEqual([...types.keys()], step.column_order);
  if (step.table) {
    const [expected, rows] = [readTable(step.table), dimension.rows()];
    assert.equal(rows.length, expected.length, `the table has ${rows.length} rows`);
    for (const [index, row] of expected.entries()) {
      for (const [name, text] of Object.entries(row)) {
        const [type, value] = [types.get(name), rows[index][name]];
        assert.ok(type, `there is no column ${name}`);
        // rows() gives JSON parsed, and SQL's NULL and JSON's null alike as null.
        if (/^jsonb?$/.test(type)) assert.deepEqual(value, JSON.parse(text));
        else
          assert.equal(rowHash([value], [type]), rowHash([text], [type]), `${name} is ${value}, not ${text}`);
      }
    }
  }
  // A spec that does not fit the table cannot check it either.
  if (step.error && !step.check) return;
  assert.deepEqual(new Set(dimension.check().map(({ rule }) => rule)), new Set(step.check));
}

function expectPlan(dimension, plan, expected) {
  const types = typesOf(dimension);
  const startType = dimension.columns().find(({ role }) => role === "valid_from").type;
  const byValue = (members, values) =>
    Object.entries(members)
      .map(([name, member]) => [name, ...values(member).map((value) => rowHash([value], [types.get(name)]))])
      .sort();
  const comparable = {
    key: (key) => byValue(key, (value) => [value]),
    changes: (changes) => byValue(changes ?? {}, (pair) => pair),
    valid_from: (time) => rowHash([time], [startType]),
    action: (action) => action,
  };
  const names = Object.keys(expected[0] ?? {});
  const summary = (rows) =>
    rows.map((row) => JSON.stringify(names.map((name) => comparable[name](row[name])))).sort();
  const parsed = expected.map((row) => ({
    ...row,
    key: JSON.parse(row.key ?? null),
    changes: JSON.parse(row.changes ?? null),
  }));
  assert.deepEqual(summary(plan), summary(parsed));
}

function typesOf(dimension) {
  return new Map(dimension.columns().map(({ name, type }) => [name, type]));
}

function readTable(text) {
  const readCell = (cell) => (cell.startsWith('"') ? JSON.parse(cell) : cell || null);
  const lines = text.split("\n").filter((line) => line.trim());
  const [names, ...rows] = lines.map((line) => line.split("|").map((cell) => readCell(cell.trim())));
  return rows.map((cells) => Object.fromEntries(names.map((name, index) => [name, cells[index]])));
}
