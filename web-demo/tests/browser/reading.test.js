import { clock, elapsed, error, POLISH, saved, unsaved, workbook } from "../untidy.js";
import { expect, test } from "./playground.js";

const openCities = (app, spec = "key: id") => app.open(spec, [["2024-01-01", "id,city\n1,Oslo"]]);
const types = (app) => app.step.getByRole("group", { name: "Column types" }).locator("option:checked");
const marked = (app) => app.step.locator(".cm-lintRange-error");

test("takes pasted cells, asks about their dates, and lets a type be changed", async ({ app, page }) => {
  await openCities(app);
  await app.paste(app.data, "ID\tbadge\tborn\r\n1\t007\t01/02/1990\r\n");
  await expect(app.question).toContainText("01/02/1990");
  await expect(page.getByRole("tab")).toContainText("asks");
  await app.press("Day first");
  expect(await app.lines("id", "badge", "born")).toEqual(["added 1 007 1990-02-01"]);
  await expect(types(app)).toHaveText(["bigint", "text", "date"]);
  await expect(app.step.locator(".reading summary")).toContainText("--date-format=%d/%m/%Y");

  await page.getByLabel("Type of born").selectOption("text");
  await app.expectLines(["born"], ["added 01/02/1990"]);
});

test("an answer outlives a pasted row, and not a new extract", async ({ app, page }) => {
  await openCities(app);
  await app.paste(app.data, "id;pay\n1;1,234\n");
  await app.press("Decimal comma");
  await page.evaluate(() => navigator.clipboard.writeText("2;2,345"));
  await app.data.press("ControlOrMeta+End");
  await app.data.press("ControlOrMeta+v");
  await app.expectLines(["pay"], ["added 1.234", "added 2.345"]);
  await app.paste(app.data, "id;pay\n1;5,678");
  await expect(app.question).toContainText("5,678");
});

test("takes a file dropped anywhere, or chosen, and keeps the rows if it is empty", async ({ app, page }) => {
  await openCities(app);
  await app.drop(page.getByRole("banner"), "staff.csv", "\uFEFFStaff list\r\n\r\nid;pay\r\n1;1.200,50\r\n");
  await app.expectLines(["pay"], ["added 1200.50"]);

  await app.chooseFile("staff.json", '[{"id": 9007199254740993, "doc": {"n": 1.10}}]');
  await app.expectLines(["id", "doc"], ['added 9007199254740993 {"n": 1.10}']);

  await app.chooseFile("nothing.csv", "");
  await expect(app.toast).toContainText("nothing.csv is empty, so the rows are as they were");
  expect(await app.lines("id")).toEqual(["added 9007199254740993"]);

  await app.chooseFile("cut.xlsx", saved("de-DE.xlsx").subarray(0, 3000));
  await expect(app.result.getByRole("alert")).toContainText(/cut.xlsx.*damaged/);
});

test("a workbook is shown, and can become text", async ({ app }) => {
  await openCities(app);
  await app.chooseFile("staff.xlsx", saved("de-DE.xlsx"));
  const staff = ["added Okafor, Ada 5200.25 2021-03-15", "added Ben Müller -15.75 2019-11-02"];
  await app.expectLines(["name", "pay", "hired"], staff);
  await expect(app.data).toContainText("Ben Müller");
  await app.press("Edit as text");
  await app.data.press("ControlOrMeta+End");
  await app.data.pressSequentially("\n3,Chen,,1,,");
  await app.expectLines(["name", "pay", "hired"], [...staff, "added Chen 1 NULL"]);
});

test("a workbook's errors and unsaved formulas are bad cells", async ({ app }) => {
  const pay = (...cells) =>
    workbook({ name: "Pay", rows: [["id", "pay"], ...cells.map((cell, at) => [at + 1, cell])] });
  await openCities(app);
  await app.chooseFile("a.xlsx", pay(5, 7));
  await app.expectLines(["pay"], ["added 5", "added 7"]);
  await app.press("Add a load");
  await app.chooseFile("b.xlsx", pay(error("#N/A"), error("#DIV/0!")));
  await expect(app.result.getByRole("alert")).toContainText("#DIV/0!");
  await expect(marked(app)).toHaveText(["1,#N/A", "2,#DIV/0!"]);
  await app.chooseFile("c.xlsx", pay(5, unsaved("3+4")));
  await expect(app.result.getByRole("alert")).toContainText("formula");
  expect(await app.lines("pay")).toEqual(["5", "7"]);
});

test("a workbook opens on its first visible sheet, and its times are times", async ({ app, page }) => {
  await openCities(app);
  await app.chooseFile(
    "shifts.xlsx",
    workbook(
      { name: "Old", state: "hidden", rows: [["id"], [9]] },
      {
        name: "Shifts",
        rows: [
          ["id", "starts", "week"],
          [1, clock(8.5), elapsed(37.5)],
        ],
      },
    ),
  );
  await app.expectLines(["starts", "week"], ["added 08:30:00 37:30:00"]);
  await expect(types(app)).toHaveText(["bigint", "time", "interval"]);
  await page.getByRole("combobox", { name: "Sheet" }).selectOption("Old");
  await app.expectLines(["id"], ["added 9"]);
});

test("offers a choice of encoding, and guesses none", async ({ app }) => {
  await openCities(app);
  await app.chooseFile("cities.csv", POLISH);
  await app.question.getByLabel("encoding").selectOption("windows-1250");
  await app.expectLines(["city"], ["added Łódź"]);
  await app.chooseFile("cities.csv", Buffer.from("\uFEFFid,city\n1,Köln", "utf16le"));
  await app.expectLines(["city"], ["added Köln"]);
});

test("names match whatever their spelling", async ({ app }) => {
  await app.open("key: Customer ID\ntrack: [full_name]", [
    ["2024-01-01", "Customer ID,Full Name\n1,Ada"],
    ["2024-02-01", "customer_id,full_name\n1,Ada O"],
  ]);
  expect(await app.lines("full_name")).toEqual(["ended Ada", "added Ada O"]);
});

test("a stray word in a later load asks, and leaves the earlier ones alone", async ({ app }) => {
  await app.open("key: id", [
    ["2024-01-01", "id;pay\n1;1.234,50"],
    ["2024-02-01", "id;pay\n1;1234,5"],
    ["2024-03-01", "id;pay\n1;-"],
  ]);
  await app.press("- means NULL");
  expect(await app.lines("pay")).toEqual(["ended 1234.50", "added NULL"]);
  await app.showStep("Load 2");
  expect(await app.counts()).toEqual(["1 unchanged"]);
});

test("asks about totals, however they are written", async ({ app }) => {
  await openCities(app);
  for (const end of ["Total,60.60\nPrinted on Monday,", "Q1 total,60.60", "Summe,60.61"]) {
    await app.paste(app.data, `id,pay\n1,10.10\n2,20.20\n3,30.30\n${end}`);
    await expect(app.question, end).toContainText("totals");
    await app.press("Leave it out");
    expect(await app.lines("id"), end).toEqual(["added 1", "added 2", "added 3"]);
  }
});

test("a short date is a date, or a question", async ({ app }) => {
  await openCities(app);
  await app.paste(app.data, "id,seen\n1,15.3.24\n2,1.4.24");
  await app.press("2000 to 2099");
  expect(await app.lines("seen")).toEqual(["added 2024-03-15", "added 2024-04-01"]);
  await app.paste(app.data, "id,seen\n1,15-03-24");
  await app.press("Day first");
  await app.press("2000 to 2099");
  expect(await app.lines("seen")).toEqual(["added 2024-03-15"]);
  await app.paste(app.data, "id,seen\n1,15.3.2024 8.30");
  expect(await app.lines("seen")).toEqual(["added 2024-03-15 08:30:00"]);
});

test("pasted cells are as the spreadsheet shows them, and text as the command reads it", async ({ app }) => {
  const names = async () => (await app.table()).rows.map(({ cells }) => cells[2]);
  await openCities(app);
  await app.paste(app.data, 'id\tname\n1\t"Big" Al\n2\t"Acme"\n3\t"two\nlines"\n');
  expect(await names()).toEqual(['"Big" Al', '"Acme"', "two\nlines"]);
  await app.paste(app.data, '```csv\nid,name\n1,Oslo \n2,""\n3,\n```');
  expect(await names()).toEqual(["Oslo ", "", null]);
});

test("offers the key that scd2 init would guess", async ({ app, page }) => {
  await app.open();
  await app.press("Start blank");
  await app.paste(app.data, "City,Staff No\nOslo,11\nOslo,12");
  await expect(page.getByRole("button", { name: "Make staff_no the key" })).toBeVisible();
  const rows = [["Staff"], ["Staff No", "Pay"], [11, 5], [12, 7], ["Total", 12]];
  await app.chooseFile("staff.xlsx", workbook({ name: "Staff", rows }, { name: "Notes", rows: [["x"]] }));
  await expect(app.data).toContainText("Total");
  await app.press("Make staff_no the key");
  await expect(app.spec).toContainText("key: staff_no");
  await app.press("Leave it out");
  expect(await app.lines("staff_no")).toEqual(["added 11", "added 12"]);
});

test("marks the header that lacks the key, and not the spec", async ({ app, page }) => {
  await app.open("key: id", [
    ["2024-01-01", "id,city\n1,Oslo"],
    ["2024-02-01", "idd,city\n1,Rome"],
  ]);
  await expect(page.locator(".cm-lintRange-error")).toHaveText(["idd,city"]);
});

test("marks the lines that a load set aside", async ({ app }) => {
  await app.open("key: id\nmax_rejects: 2", [
    ["2024-01-01", "id,pay\n1,5\n2,6\n3,7"],
    ["2024-02-01", "id,pay\n1,8\n2,lots\n3\n"],
  ]);
  await expect(app.step.locator(".cm-lintRange-warning")).toHaveText(["2,lots", "3"]);
  expect(await app.counts()).toEqual(["1 versioned", "2 rejected"]);
  await app.result.getByRole("button", { name: "Line 4" }).click();
  await expect(app.data).toBeFocused();
});
