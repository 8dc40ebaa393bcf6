// Wrote the files 0.2.0-* beside it: dimensions in save format 1, and what release 0.2.0 made of them.
// Only that release can run it. Copy it to the same place in a checkout of that, and run `make wasm` and then this.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { Dimension } from "scd2";

const write = (name, content) => writeFileSync(new URL(`0.2.0-${name}`, import.meta.url), content);
const table = (columns, ...rows) => rows.map((row) => Object.fromEntries(columns.map((name, i) => [name, row[i]])));
const expected = {};

// Runs `steps`, of which the first `pruned` cannot be undone, and saves the result. Then it tries each of `loads`
// on a copy. Their rows are such that later releases' rules agree with this one's.
function record(name, spec, { steps, pruned = 0, loads }) {
  const dimension = new Dimension(spec);
  const before = steps.map((step) => {
    const rows = dimension.rows();
    step(dimension);
    return rows;
  });
  const bytes = dimension.save();
  const results = Object.entries(loads).map(([name, [rows, options]]) => {
    const copy = Dimension.restore(bytes);
    copy.apply(rows, options);
    return [name, { rows, options, result: copy.rows() }];
  });
  const stored = dimension.rows();
  expected[name] = { stored, before: before.slice(pruned), ...Object.fromEntries(results) };
  assert.deepEqual(expected[name].resend.result, stored);
  write(`${name}.bin`, bytes);
}

// A feed that was pruned, began to track `phone`, gained `region`, and was corrected over a span and from a time on.
// Key 3 has had no row since `region` came.
{
  const spec = { key: "id", input: "changes", time: "at" };
  const rows = (...rows) => table(["id", "at", "city", "phone", "region"], ...rows);
  const first = table(
    ["id", "at", "city", "phone"],
    [1, 5, "Alta", "100"],
    [1, 10, "Oslo", "100"],
    [1, 20, "Oslo", "101"],
    [1, 30, "Bergen", "101"],
    [2, 10, "Lima", "200"],
    [3, 10, "Lund", "300"],
  );
  const tracked = table(["id", "at", "city", "phone"], [1, 40, "Bergen", "102"], [2, 40, "Lima", "201"]);
  const filled = rows([1, 50, "Bergen", "102", "north"], [2, 50, "Lima", "201", "south"]);
  const last = rows([1, 70, "Molde", "102", "north"]);
  record("feed", { ...spec, untracked: "phone" }, {
    steps: [
      (feed) => feed.apply(first),
      (feed) => feed.prune(12, { versions: true }),
      (feed) => feed.apply(tracked, { spec }),
      (feed) => feed.apply(filled),
      (feed) => feed.correct({ id: 1 }, { city: "Bodø" }, { from: 15, to: 25 }),
      (feed) => feed.correct({ id: 2 }, { city: "Cusco" }, { from: 45 }),
      (feed) => feed.apply(last),
    ],
    pruned: 2,
    loads: {
      resend: [[...first, ...tracked, ...filled, ...last]],
      next: [rows([1, 80, "Molde", "102", "west"], [2, 80, "Puno", "201", "south"])],
      late: [rows([1, 7, "pruned", "100", null], [1, 60, "Tromsø", "102", "north"])],
    },
  });
}

// Partial extracts. Keys 2 and 3 have not been seen since `region` came.
{
  const last = [[{ id: 1, city: "Bergen", region: "north" }], { asOf: "2024-01-10" }];
  record("pending-fill", { key: "id", layout: { time_type: "date" } }, {
    steps: [
      (it) => it.apply(table(["id", "city"], [1, "Oslo"], [2, "Lima"], [3, "Lund"]), { asOf: "2024-01-01" }),
      (it) => it.apply([{ id: 1, city: "Oslo", region: "north" }], { asOf: "2024-01-05" }),
      (it) => it.apply(...last),
    ],
    loads: {
      resend: last,
      next: [table(["id", "city", "region"], [1, "Bergen", "west"], [2, "Cusco", "south"]), { asOf: "2024-01-15" }],
    },
  });
}

// Partial extracts. Keys 2 and 3 have not been seen since the formula of the hash changed.
{
  const rows = (...rows) => table(["id", "city", "h"], ...rows);
  const last = [rows([1, "Bergen", "D"]), { asOf: "2024-01-10" }];
  record("pending-rehash", { key: "id", detect: { hash: "h" }, layout: { time_type: "date" } }, {
    steps: [
      (it) => it.apply(rows([1, "Oslo", "a"], [2, "Lima", "b"], [3, "Lund", "c"]), { asOf: "2024-01-01" }),
      (it) => it.apply(rows([1, "Oslo", "A"]), { asOf: "2024-01-05", override: { rehash: true } }),
      (it) => it.apply(...last),
    ],
    loads: {
      resend: last,
      next: [rows([1, "Bergen", "E"], [2, "Lima", "B"], [3, "Umeå", "F"]), { asOf: "2024-01-15" }],
    },
  });
}

// A line for each row.
const json = JSON.stringify(expected, null, 1).replace(/\{[^{}[\]]*\}/g, (row) => JSON.stringify(JSON.parse(row)));
write("expected.json", `${json}\n`);
