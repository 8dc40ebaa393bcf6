import assert from "node:assert/strict";
import test from "node:test";
import { Dimension } from "scd2";

/** Three loads and a correction, with the table after each. */
function loaded(more) {
  const dimension = new Dimension({ key: "id", overwrite: "phone", layout: { time_type: "date" }, ...more });
  const calls = [
    () => dimension.apply([{ id: 1, city: "Oslo", phone: 1 }], { asOf: "2024-01-01", runId: 2n ** 60n }),
    () => dimension.apply([{ id: 1, city: "Lund", phone: 2 }], { asOf: "2024-02-01", note: "February" }),
    () => dimension.apply([{ id: 1, city: "Lund", phone: 2 }], { asOf: "2024-03-01" }),
    () => dimension.correct({ id: 1 }, { city: "Lima" }, { from: "2024-02-10", note: "Ticket 12" }),
  ];
  const copies = calls.map((call) => (call(), dimension.rows()));
  return { dimension, copies };
}

test("knownAt gives the table as each load left it, through an undo and a save", () => {
  const { dimension, copies } = loaded({ keep_revisions: "all" });
  dimension.undo(2);
  for (const each of [dimension, Dimension.restore(dimension.save())]) {
    assert.deepEqual([1, 2, 3, 4n].map((id) => each.knownAt(id)), copies);
  }
});

test("knownAt refuses a load that is unknown or no longer kept", () => {
  const { dimension, copies } = loaded({ undo_loads: 1 });
  assert.deepEqual(dimension.knownAt(3), copies[2]);
  assert.throws(() => dimension.knownAt(1), { code: "revisions_gone" });
  assert.throws(() => dimension.knownAt(9), { code: "cannot_undo" });
  assert.throws(() => dimension.knownAt(), { code: "invalid_argument", message: /loadId is required/ });
});

test("history tells a key's story, until the key is erased", () => {
  const { dimension } = loaded();
  dimension.undo(undefined, { note: "Wrong customer" });
  const story = dimension.history({ id: 1 });
  assert.deepEqual(
    story.map((it) => `${it.load_id} ${it.kind} ${it.note} ${it.action} ${it.valid_from}`),
    [
      "1 apply null added 2024-01-01",
      "2 apply February versioned 2024-02-01",
      "4 correct Ticket 12 versioned 2024-02-10",
      "4 undo Wrong customer updated 2024-02-01",
      "4 undo Wrong customer removed 2024-02-10",
    ],
  );
  assert.deepEqual(story[1].changes, { city: ["Oslo", "Lund"], phone: [1, 2] });
  dimension.erase({ id: 1 });
  assert.deepEqual([dimension.history({ id: 1 }), dimension.knownAt(2)], [[], []]);
});

test("loads lists every load, with its note", () => {
  assert.deepEqual(new Dimension("key: id").loads(), []);
  const { dimension } = loaded();
  dimension.undo();
  const loads = dimension.loads();
  assert.deepEqual(
    loads.map((it) => [it.load_id, it.kind, it.run_id, it.note, it.undoable, it.undone_at !== null]),
    [
      [1, "apply", 2n ** 60n, null, true, false],
      [2, "apply", null, "February", true, false],
      [3, "apply", null, null, false, false],
      [4, "correct", null, "Ticket 12", false, true],
    ],
  );
  assert.ok(Date.parse(loads[0].finished_at) <= Date.parse(loads[3].undone_at));
  assert.throws(() => dimension.undo(undefined, { note: 7 }), { code: "invalid_argument" });
});
