import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { fileURLToPath } from "node:url";
import pg from "pg";
import { rowHash } from "scd2";
import { galleryScenarios } from "../../gallery/scenarios.ts";
import { storyOf } from "../stories.js";
import { UNTIDY } from "../untidy.js";
import { expect, test } from "./playground.js";

const AWKWARD = [
  "<img src=x onerror=alert(1)>",
  "O'Brien'); --",
  'back\\slash `${x}` "q"',
  "=1+1",
  "a;@b",
  "",
  "NULL",
  "é\n😀",
];

async function openAwkward(app) {
  const rows = (amount) =>
    JSON.stringify(
      AWKWARD.map((text, id) => ({
        id,
        '=it\'s "<b>"': text,
        amount,
        2024: true,
        seen: `2024-03-01T10:00:00${id ? "+05:30" : ""}`,
      })),
    );
  await app.open("key: id # it's `${quoted}` \\ $$\ntime_zone: Asia/Tokyo", [
    ["2024-01-01", rows("-1.50")],
    ["2024-02-01", "id,id\n1,1"],
    ["2024-03-01 12:30", rows("12345678901234567890.5")],
  ]);
}

/** No step may be refused. */
async function visit(app, spec, steps) {
  await app.page.goto("about:blank");
  await app.open(spec, steps);
  await expect(app.page.getByRole("alert")).toHaveCount(0);
  await expect(app.page.getByRole("tablist")).not.toContainText(/refused|asks/);
}

/** Visits the first example, it undone, awkward text, untidy files, and the last step of each gallery example. */
async function* tables(app) {
  await app.open();
  yield "the first example";
  for (const load of [3, 2, 1]) await app.press(`Undo Load ${load}`);
  await app.press("Add a load");
  yield "a load after undoing all";
  await openAwkward(app);
  yield "awkward text";
  await app.page.goto("about:blank");
  await app.open("key: id", [
    ["2024-01-01", "id,city\n1,Oslo"],
    { ...storyOf("", [["2024-02-01", "id,city\n1,Rome"]]).steps[0], spec: "key: id\noverwrite: [city]" },
    { kind: "undo" },
    ["2024-03-01", "id,city\n1,Bern"],
  ]);
  yield "an undo past a new spec";
  await visit(app, "key: [id, part]\nnull_keys: allow", [
    ["2024-01-01", '[{"id": 1, "part": null, "doc": {"a": 1}}, {"id": 1, "part": 2, "doc": {"a": 1}}]'],
    {
      kind: "correct",
      key: [
        ["id", "1"],
        ["part", "2"],
      ],
      values: [["doc", '{"it\'s": 2}']],
    },
    {
      kind: "erase",
      key: [
        ["id", "1"],
        ["part", ""],
      ],
    },
  ]);
  yield "a correction to JSON, and an erasure with a NULL";
  for (const [title, [spec, ...sheets]] of Object.entries(UNTIDY)) {
    await visit(
      app,
      spec,
      sheets.map((sheet, at) => [`2024-0${at + 1}-01`, sheet]),
    );
    yield title;
  }
  for (const { title } of galleryScenarios()) {
    await app.openExample(title);
    await app.page.getByRole("tab").last().click();
    await app.settled();
    if (await app.page.getByRole("table").isVisible()) yield title;
  }
}

/** The page's table, less the columns that hold the wall clock. */
async function shownTable(app) {
  const { columns, rows } = await app.table();
  const roles = await app.page
    .locator("thead th")
    .evaluateAll((cells) => cells.slice(1).map((th) => th.className));
  const steady = [...columns.keys()].filter((at) => !/role-(inserted|updated)_at/.test(roles[at]));
  return {
    names: columns.map((column) => column.name),
    columns: steady.map((at) => columns[at]),
    rows: rows.filter((row) => row.mark !== "removed").map((row) => steady.map((at) => row.cells[at])),
  };
}

/** Postgres respells the page's cells, so that only values are compared. */
async function bothTables(client, app, result, title) {
  const { names, columns, rows } = await shownTable(app);
  expect(
    result.fields.map((field) => field.name),
    title,
  ).toEqual(names);
  const casts = `SELECT ${columns.map(({ type }, at) => `$${at + 1}::${type}`).join(", ")}`;
  const expected = [];
  for (const values of rows)
    expected.push((await client.query({ text: casts, values, rowMode: "array" })).rows[0]);
  return { expected, actual: result.rows.map((row) => columns.map(({ name }) => row[name])) };
}

test.describe("in Postgres", () => {
  test.skip(!process.env.SCD2_TEST_URL, "SCD2_TEST_URL is not set: run under scripts/with-server");

  // One database has them all, so each script also meets what another left.
  test("the copied SQL builds the page's table, twice running", async ({ app }) => {
    await withDatabase(async (client) => {
      for await (const title of tables(app)) {
        const script = await app.copied("Copy as SQL");
        for (const run of [1, 2]) {
          const { actual, expected } = await bothTables(
            client,
            app,
            (await client.query(script)).at(-1),
            title,
          );
          expect(actual, `${title}, run ${run}`).toEqual(expected);
        }
      }
    });
  });

  test("the copied commands build it with no extension, twice running", async ({ app }) => {
    test.skip(!existsSync(`${PROGRAMS}/scd2`), "the command is not built: run scripts/suite first");
    await withDatabase(async (client) => {
      for await (const title of tables(app)) {
        const script = await app.copied("Copy as command");
        for (const run of [1, 2]) {
          shell(client, script);
          const { actual, expected } = await bothTables(
            client,
            app,
            await client.query("TABLE playground_dimension"),
            title,
          );
          expect(actual.sort(), `${title}, run ${run}`).toEqual(expected.sort());
        }
      }
    });
  });

  test("neither script drops a table that its user has loaded since", async ({ app }) => {
    test.skip(!existsSync(`${PROGRAMS}/scd2`), "the command is not built: run scripts/suite first");
    await app.open("key: id", [["2024-01-01", "id\n1"]]);
    const [sql, commands] = [await app.copied("Copy as SQL"), await app.copied("Copy as command")];
    await withDatabase(async (client) => {
      await client.query(sql);
      shell(client, commands);
      for (const table of ["scd2_playground.dimension", "playground_dimension"]) {
        shell(client, `printf 'id\\n2\\n' | scd2 apply ${table} --file -`);
      }
      expect(() => shell(client, commands)).toThrow("has loads that are not the playground's");
      await expect(client.query(sql)).rejects.toThrow("has loads that are not the playground's");
      await client.query("ROLLBACK");
      const kept = await client.query(
        "SELECT id FROM scd2_playground.dimension UNION ALL SELECT id FROM playground_dimension",
      );
      expect(kept.rows.map(({ id }) => id).sort()).toEqual(["1", "1", "2", "2"]);
    });
  });
});

const PROGRAMS = fileURLToPath(new URL("../../../target/debug", import.meta.url));

function shell({ host, port, user, password, database }, input) {
  const connection = { PGHOST: host, PGPORT: port, PGUSER: user, PGPASSWORD: password, PGDATABASE: database };
  execFileSync("sh", {
    input,
    env: { PATH: `${PROGRAMS}:${process.env.PATH}`, ...connection },
    stdio: "pipe",
  });
}

async function withDatabase(use) {
  const url = new URL(process.env.SCD2_TEST_URL);
  const admin = new pg.Client(url.href);
  const name = `playground_${randomUUID().replaceAll("-", "")}`;
  await admin.connect();
  await admin.query(`CREATE DATABASE ${name}`);
  url.pathname = name;
  const client = new pg.Client({ connectionString: url.href, types: { getTypeParser: () => String } });
  try {
    await client.connect();
    await use(client);
  } finally {
    await client.end();
    await admin.query(`DROP DATABASE ${name}`);
    await admin.end();
  }
}

test("the copied JavaScript builds the page's table in Node", async ({ app }) => {
  for await (const title of tables(app)) {
    const { columns, rows } = await shownTable(app);
    const input = `console.table = (rows) => console.log(JSON.stringify(rows));\n${await app.copied("Copy as JavaScript")}`;
    const printed = JSON.parse(
      execFileSync(process.execPath, ["--input-type=module"], { input, encoding: "utf8" }),
    );
    const byValue = (cells) =>
      rowHash(
        cells,
        columns.map((column) => column.type),
      );
    expect(
      printed.map((row) => byValue(columns.map(({ name }) => row[name]))),
      title,
    ).toEqual(rows.map(byValue));
  }
});

test("cell text is never markup in the page, nor a formula in the download", async ({ app, page }) => {
  await openAwkward(app);
  await app.showStep("Load 1");
  expect((await app.table()).rows.map((row) => row.cells[3])).toEqual(AWKWARD);
  await expect(page.locator("img[onerror], table b")).toHaveCount(0);

  const [download] = await Promise.all([page.waitForEvent("download"), app.press("Download CSV")]);
  const csv = readFileSync(await download.path(), "utf8");
  const [header, ...rows] = parse(csv, { bom: true });
  expect(header[3]).toBe("'=it's_\"<b>\"");
  expect(rows.map((row) => row[3])).toEqual(AWKWARD.with(3, "'=1+1"));
  expect(rows[0][4]).toBe("-1.50");
  expect(csv).toContain(',"a;@b",');
  await expect(app.toast).toContainText("has a ' before it");
});

test("serves the licences of the engine, the worker's libraries and the fonts", async ({ request }) => {
  const notices = await (await request.get("THIRD-PARTY-NOTICES.txt")).text();
  for (const text of ["wasm-bindgen", "calamine", "csv-stringify", "SIL OPEN FONT LICENSE"])
    expect(notices).toContain(text);
});
