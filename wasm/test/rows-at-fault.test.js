import assert from "node:assert/strict";
import test from "node:test";
import { Dimension } from "scd2";

const FEED = "key: id\ninput: changes\ntime: at";
const rowsOf = (text) =>
  text.split(" ").map((row) => {
    const [id, at, v] = row
      .split(",")
      .map((cell) => (cell === "" ? null : /\d/.test(cell) ? Number(cell) : cell));
    return { id, at, v };
  });

for (const [what, spec, stored, given, code, rows] of [
  ["NULL keys", "key: id", "", "1,1,a ,1,b 2,1,c ,1,d", "null_key", [1, 3]],
  ["duplicate keys", "key: id", "", "2,1,a 1,1,b 3,1,c 1,1,d 2,1,e", "duplicate_key", [0, 1, 3, 4]],
  ["a duplicate of a stored row", "key: id", "1,1,a 2,1,b", "1,1,a 2,1,b 1,1,x", "duplicate_key", [0, 2]],
  ["a feed's rows at one time", FEED, "", "1,1,a 1,2,b 1,3,c 1,2,d", "duplicate_key", [1, 3]],
  ["a NULL time", FEED, "", "1,1,a 1,,b 2,1,c", "null_time", [1]],
  ["a change of a fixed column", `${FEED}\nfixed: v`, "1,1,a", "1,2,a 2,2,b 1,3,b", "fixed_changed", [2]],
  ["a late row", `${FEED}\nlate: error`, "1,1,a 1,5,b", "1,6,c 1,3,x", "late_input", [1]],
  ["a row that its type refuses", "key: id", "", "1,1,a 2,x,b", "invalid_value", [1]],
]) {
  test(`an error has the indexes of ${what}`, () => {
    const dimension = new Dimension(spec, { columns: { at: "integer" } });
    if (stored) dimension.apply(rowsOf(stored));
    for (const call of ["plan", "apply"]) assert.throws(() => dimension[call](rowsOf(given)), { code, rows });
  });
}

test("values that cannot be stored, or share no type, have their row", () => {
  const dimension = new Dimension("key: id");
  for (const row of [{ id: 2, v: new Date(NaN) }, { id: 2, v: new Date(0) }, { id: 2, v: "\ud800" }, 7]) {
    assert.throws(() => dimension.apply([{ id: 1, v: 1 }, row]), { rows: [1] });
  }
});

test("among several sources, an error names the one", () => {
  const dimension = new Dimension(
    "key: id\ninput: sightings\ntime: at\nsources: [{name: web}, {name: shop}]",
  );
  const sources = { web: rowsOf("1,1,a"), shop: rowsOf("1,2,a ,2,b") };
  assert.throws(() => dimension.apply(sources), { code: "null_key", source: "shop", rows: [1] });
});

test("an error about no row has none", () => {
  const dimension = new Dimension("key: code");
  assert.throws(
    () => dimension.apply([{ id: 1 }]),
    (error) => !("rows" in error),
  );
});

test("rows that cannot be read are set aside with their keys, and saved", () => {
  const spec = { key: "id", missing: "close", max_rejects: 2 };
  const dimension = new Dimension(spec, { columns: { at: "integer" } });
  dimension.apply(rowsOf("1,1,a 2,1,b 3,1,c"), { asOf: "2024-01-01" });
  const counts = dimension.apply(rowsOf("1,2,a 2,x,b 3,1,c"), { asOf: "2024-01-02" });
  assert.deepEqual([counts.versioned, counts.closed, counts.rejected], [1, 0, 1]);
  const [{ line, key, code, row }] = Dimension.restore(dimension.save()).rejects();
  assert.deepEqual([line, key, code, row.at], [2, { id: 2 }, "invalid_value", "x"]);
  dimension.erase({ id: 2 });
  assert.deepEqual(dimension.rejects(counts.load_id), []);
});
