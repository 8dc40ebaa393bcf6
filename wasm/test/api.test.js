import assert from "node:assert/strict";
import test from "node:test";
import { Dimension, importSpec, rowHash, validateSpec } from "scd2";

function twoLoads(spec = "key: id") {
  const dimension = new Dimension(spec);
  dimension.apply([{ id: 1, city: "Oslo" }], { asOf: "2024-01-01" });
  dimension.apply([{ id: 1, city: "Bergen" }], { asOf: "2024-02-01" });
  return dimension;
}

test("an error has a code, a hint and its place in the spec", () => {
  const expected = {
    name: "Error",
    code: "invalid_spec",
    path: "mising",
    line: 2,
    column: 1,
    hint: /line 2/,
  };
  assert.throws(() => new Dimension("key: id\nmising: close"), expected);
  assert.throws(() => twoLoads("key: id\ntrack: [cty]"), {
    code: "unknown_column",
    path: "track[0]",
    line: 2,
  });
});

test("wrong arguments are refused, and change nothing", () => {
  const dimension = twoLoads();
  const before = dimension.rows();
  const rows = [{ id: 2, city: "Oslo" }];
  const calls = [
    () => new Dimension(),
    () => new Dimension("key: id", { colums: {} }),
    () => new Dimension("key: id", { columns: ["id"] }),
    () => new Dimension("key: id", { columns: { id: 1 } }),
    () => new Dimension("key: id", { columns: { id: "number" } }),
    () => new Dimension("key: id", { rows: {} }),
    ...[undefined, null, "a", {}, rows[0], [null], [[1]], [new Map()], [{ "": 1 }], [{ "\ud800": 1 }]].map(
      (source) => () => dimension.apply(source),
    ),
    ...["2024-03-01", { as_of: "2024-03-01" }, { asOf: {} }, { asOf: NaN }, { runId: "a" }, { spec: 1 }].map(
      (options) => () => dimension.apply(rows, options),
    ),
    () => dimension.undo(1.5),
    () => dimension.repair({ dryRun: "no" }),
    () => dimension.repair({ dryRun: null }),
    () => dimension.correct({ id: 1 }, { city: "Lund" }, { dryRun: null }),
    () => dimension.prune("2024-03-01", { versions: true, dryRun: null }),
    () => dimension.prune("2024-03-01", { versions: null }),
    () => dimension.asOf({}),
    () => dimension.diff(),
    () => dimension.changes(1.5),
    () => dimension.correct({ id: 1 }, {}),
    () => dimension.correct({ id: 1 }, { city: "Oslo" }, { valid_from: "2024-01-01" }),
    () => dimension.prune(),
    () => dimension.prune("2024-01-01", { versions: "yes" }),
    () => dimension.erase(1),
    () => dimension.erase({ city: "Oslo" }),
    () => rowHash("a"),
    () => rowHash([1], ["integer", "text"]),
    () => rowHash([1], [1]),
    () => rowHash([["a"]], ["string[]"]),
    () => importSpec("dbtt", "{}"),
    () => importSpec(undefined, "{}"),
  ];
  for (const call of calls) assert.throws(call, { code: "invalid_argument" }, String(call));
  assert.deepEqual(dimension.rows(), before);
});

test("a row's getter may throw, or use the dimension", () => {
  const dimension = twoLoads();
  const withGetter = (get) => [Object.defineProperty({ id: 2 }, "city", { get, enumerable: true })];
  assert.throws(() => dimension.apply(withGetter(() => assert.fail("from the getter"))), /from the getter/);
  assert.equal(dimension.apply(withGetter(() => dimension.rows()[0].city)).added, 1);
});

test("undo takes back one load, or all from an id on", () => {
  const dimension = twoLoads();
  const before = dimension.rows();
  const { load_id } = dimension.apply([{ id: 1, city: "Bodø" }], { asOf: "2024-03-01" });
  assert.equal(dimension.undo().load_id, load_id);
  assert.deepEqual(dimension.rows(), before);
  assert.equal(dimension.undo(1n).removed, 2);
  assert.throws(() => dimension.undo(), { code: "cannot_undo" });
});

test("timelines are half-open, and point into rows", () => {
  const dimension = twoLoads({
    key: "id",
    layout: { time_type: "date", inclusive_end: true, open_end: "9999-12-31" },
  });
  const versions = [
    { row: 0, from: "2024-01-01", to: "2024-02-01", deleted: false },
    { row: 1, from: "2024-02-01", to: null, deleted: false },
  ];
  assert.deepEqual(dimension.timelines(), [{ key: { id: 1 }, versions }]);
});

test("repair is a preview unless told otherwise", () => {
  const rows = twoLoads().rows();
  rows[0].is_current = true;
  const dimension = new Dimension("key: id", { rows });
  const [{ rule, key, action }] = dimension.repair();
  assert.deepEqual({ rule, key, action }, { rule: "wrong_flag", key: { id: 1 }, action: "updated" });
  assert.equal(dimension.check().length, 1);
  dimension.repair({ dryRun: false });
  assert.deepEqual(dimension.check(), []);
});

test("a freed dimension says so", () => {
  const dimension = twoLoads();
  dimension.free();
  dimension.free();
  assert.throws(() => dimension.rows(), { code: "invalid_argument", message: /freed/ });
});

test("validateSpec never throws", () => {
  assert.deepEqual(validateSpec({ key: ["id"], track: undefined, undo_loads: 3n }), []);
  const cycle = {};
  cycle.key = cycle;
  for (const spec of [undefined, 1, "", "key: [", "key: \ud800", cycle, { key: Symbol() }, "[".repeat(1e5)]) {
    assert.deepEqual(Object.keys(validateSpec(spec)[0]), ["path", "message", "line", "column"]);
  }
});

test("importSpec takes an object or text", () => {
  const config = { uniqueKey: "id", timestamp: "updated_at" };
  assert.equal(
    importSpec("dataform", config),
    importSpec("dataform", "uniqueKey: id\ntimestamp: updated_at"),
  );
});

test("a span is retracted and reinstated, and both outlast a save", () => {
  const [dimension, span] = [twoLoads(), { from: "2024-01-10", to: "2024-01-20" }];
  const actions = (rows) => rows.map((row) => row.action);
  assert.deepEqual(actions(dimension.retract({ id: 1 }, span)), ["closed", "versioned"]);
  const restored = Dimension.restore(dimension.save());
  assert.deepEqual(actions(restored.reinstate({ id: 1 }, span)), ["updated", "removed"]);
  assert.deepEqual(restored.loads().map((load) => load.kind), ["apply", "apply", "retract", "reinstate"]);
  assert.throws(() => restored.correct({ id: 1 }, false), { code: "invalid_argument" });
});
