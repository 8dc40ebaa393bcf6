import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { Dimension, rowHash } from "scd2";

// Users keep saved bytes for years. Never regenerate this file: add another for a new format.
const FORMAT_1 = readFileSync(new URL("saved/format-1.bin", import.meta.url));

const history = (dimension) =>
  dimension.rows().map((row) => `${row.version_id} ${row.city} ${row.was} ${row.pay} ${row.valid_from}`);

test("format 1 opens with its rows, its event log, its types and its undo", () => {
  const dimension = Dimension.restore(FORMAT_1);
  const saved = [
    "1 Oslo null 1.50 10",
    "3 Molde Oslo 1.50 30",
    "4 Bodø Molde 2.00 50",
    "2 Lund null null 10",
  ];
  assert.deepEqual(history(dimension), saved);
  assert.deepEqual(dimension.check(), []);

  // Only the log knows that Oslo was confirmed at 20.
  dimension.apply([{ id: 1, at: 15, city: "Rome", pay: "1.5", size: 1 }]);
  assert.deepEqual(history(dimension).slice(1, 3), ["5 Rome Oslo 1.50 15", "6 Oslo Rome 1.50 20"]);
  dimension.undo();
  assert.deepEqual(history(dimension), saved);

  const sizeType = () => dimension.columns().find(({ name }) => name === "size").type;
  assert.equal(sizeType(), "double precision");
  assert.equal(dimension.undo().load_id, 3);
  assert.equal(sizeType(), "bigint");
  dimension.undo(1);
  assert.deepEqual(dimension.rows(), []);
});

// A feed with `position`, which gained the column `floor`, and whose rent was then corrected from 20 to 40.
const FORMAT_2 = readFileSync(new URL("saved/format-2.bin", import.meta.url));

test("format 2 opens with its rows, its correction, its order, its past and its undo", () => {
  const dimension = Dimension.restore(FORMAT_2);
  const rents = () => dimension.rows().map((row) => `${row.valid_from} ${row.rent} ${row.floor}`);
  const saved = ["10 800 null", "20 750 null", "40 810 null", "50 820 2"];
  assert.deepEqual(rents(), saved);
  assert.deepEqual(dimension.check(), []);
  assert.deepEqual(
    dimension.knownAt(1).map((row) => row.rent),
    [800, 810],
  );
  assert.equal(dimension.history({ id: 1 }).at(-1).note, "A discount");

  // It follows the row at 30 in the log, and so replaces that, under the correction.
  dimension.apply([{ id: 1, at: 25, pos: 3, rent: 815, floor: 1 }]);
  assert.deepEqual(rents(), ["10 800 null", "20 750 null", "30 750 1", "40 815 1", "50 820 2"]);
  dimension.undo();
  assert.deepEqual(rents(), saved);
  dimension.undo();
  assert.deepEqual(rents(), ["10 800 null", "30 810 null", "50 820 2"]);
});

// Dimensions that release 0.2.0 saved, and what it made of them: see saved/make-0.2.0.js.
const saved020 = (name) => readFileSync(new URL(`saved/0.2.0-${name}`, import.meta.url));
const EXPECTED = JSON.parse(saved020("expected.json"));

// Undo keeps the columns that a load added.
const withoutNulls = (rows) =>
  rows.map((row) => Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null)));

for (const [name, { stored, before, resend, ...loads }] of Object.entries(EXPECTED)) {
  const restored = () => Dimension.restore(saved020(`${name}.bin`));
  const undoEachOldLoad = (dimension) => {
    for (const rows of before.toReversed()) {
      dimension.undo();
      assert.deepEqual(withoutNulls(dimension.rows()), withoutNulls(rows));
    }
  };

  test(`0.2.0's ${name} opens as it was, and its loads still undo`, () => {
    const dimension = restored();
    assert.deepEqual(dimension.rows(), stored);
    assert.deepEqual(dimension.check(), []);
    undoEachOldLoad(dimension);
  });

  test(`0.2.0's ${name} is saved again in format 2, with its undo`, () => {
    const bytes = restored().save();
    assert.equal(bytes[7], 2);
    const dimension = Dimension.restore(bytes);
    assert.deepEqual(dimension.rows(), stored);
    undoEachOldLoad(dimension);
  });

  test(`0.2.0's ${name} keeps every version when its rows come again`, () => {
    const dimension = restored();
    assert.equal(dimension.apply(resend.rows, resend.options).source_rows, resend.rows.length);
    assert.deepEqual(dimension.rows(), stored);
  });

  for (const [load, { rows, options, result }] of Object.entries(loads)) {
    test(`0.2.0's ${name} takes its ${load} load as that release did, and undoes it and the old ones`, () => {
      const dimension = restored();
      dimension.apply(rows, options);
      assert.deepEqual(dimension.rows(), result);
      dimension.undo();
      assert.deepEqual(dimension.rows(), stored);
      undoEachOldLoad(dimension);
    });
  }
}

const regions = (dimension, id) =>
  dimension.rows().flatMap((row) => (row.id === id ? [`${row.valid_from} ${row.region}`] : []));

test("a fill that 0.2.0 left pending in a snapshot becomes an ordinary change", () => {
  const dimension = Dimension.restore(saved020("pending-fill.bin"));
  const rows = [
    { id: 2, city: "Lima", region: "south" },
    { id: 3, city: "Lund", region: null },
  ];
  dimension.apply(rows, { asOf: "2024-01-15" });
  assert.deepEqual(regions(dimension, 2), ["2024-01-01 null", "2024-01-15 south"]);
  assert.deepEqual(regions(dimension, 3), ["2024-01-01 null"]);
});

test("a fill that 0.2.0 left pending in a feed becomes an ordinary change", () => {
  const dimension = Dimension.restore(saved020("feed.bin"));
  dimension.apply([{ id: 3, at: 80, city: "Lund", phone: "300", region: "east" }]);
  assert.deepEqual(regions(dimension, 3), ["10 null", "80 east"]);
});

test("the last as_of is kept, so an older snapshot is still late", () => {
  const dimension = new Dimension("key: id");
  dimension.apply([{ id: 1 }], { asOf: "2024-01-01" });
  dimension.apply([{ id: 1 }], { asOf: "2024-03-01" });
  const restored = Dimension.restore(dimension.save());
  assert.throws(() => restored.apply([{ id: 2 }], { asOf: "2024-02-01" }), { code: "late_input" });
});

test("a dimension that has not been loaded keeps its spec and options", () => {
  const options = { columns: { id: "smallint", doc: "jsonb" }, jsonAsText: true };
  const restored = Dimension.restore(new Dimension("key: id", options).save().buffer);
  restored.apply([{ id: "7", doc: '{"n": 1.10}' }]);
  assert.deepEqual(
    restored.rows().map(({ id, doc }) => [id, doc]),
    [[7, '{"n": 1.10}']],
  );
});

test("every kind of value comes back as it was", () => {
  const values = {
    real: "0.1",
    "double precision": "-Infinity",
    numeric: "1.500",
    "char(4)": "a",
    bytea: "\\x00ff",
    date: "infinity",
    "timestamp(3)": "0001-01-01 00:00:00.001",
    timestamptz: "1850-06-01 12:00:00",
    json: '{"b":  1, "a": null}',
    jsonb: "null",
    "text[]": '{"",NULL,"NULL","a,b"}',
    "timestamptz[]": '{"2024-01-01 00:00:00"}',
    int4range: "[1,5]",
    mood: " ok ",
  };
  const columns = Object.fromEntries(Object.keys(values).map((type) => [type, type]));
  const dimension = new Dimension("key: id\ntime_zone: Europe/Amsterdam", { columns, jsonAsText: true });
  dimension.apply([{ id: 1, ...values }]);
  const restored = Dimension.restore(dimension.save());
  assert.deepEqual(restored.rows(), dimension.rows());
  assert.deepEqual(restored.check(), []);
  assert.equal(restored.apply([{ id: 1, ...values }]).unchanged, 1);
});

test("bytes that are damaged anywhere, or cut short, are refused", () => {
  for (let at = 0; at < FORMAT_1.length; at += at < 20 ? 1 : 97) {
    const altered = Uint8Array.from(FORMAT_1).with(at, FORMAT_1[at] ^ 1);
    for (const bytes of [altered, FORMAT_1.subarray(0, at)]) {
      const message = /is damaged or was cut short|are not a saved dimension/;
      assert.throws(() => Dimension.restore(bytes), { code: "invalid_argument", message });
    }
  }
  assert.equal(rowHash([1, "Oslo"]), "dda672fa-15c1-3efd-5776-cd2914d14442", "the engine still works");
});

test("a newer format, and what is not bytes, say so", () => {
  assert.throws(() => Dimension.restore(Uint8Array.from(FORMAT_1).with(7, 3)), /saved in format 3/);
  assert.throws(() => Dimension.restore(FORMAT_1.toString()), /must be a Uint8Array/);
});
