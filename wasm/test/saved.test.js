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
  assert.throws(() => Dimension.restore(Uint8Array.from(FORMAT_1).with(7, 2)), /saved in format 2/);
  assert.throws(() => Dimension.restore(FORMAT_1.toString()), /must be a Uint8Array/);
});
