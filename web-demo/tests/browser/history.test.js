import { expect, test } from "./playground.js";

const COLUMNS = ["name", "department", "title", "phone", "valid_from", "valid_to"];

test("opens on a working example, and steps through its loads", async ({ app, page }) => {
  await app.open();
  expect(await app.lines(...COLUMNS)).toEqual([
    "Ada Sales Analyst 0101 2024-01-01 2024-04-01",
    "ended Ada Marketing Analyst 0101 2024-04-01 2024-07-01",
    "added Ada Marketing Manager 0101 2024-07-01 NULL",
    "Ben Support Agent 0102 2024-01-01 2024-04-01",
    "added Ben Support Lead 0102 2024-07-01 NULL",
    "overwritten Chen Finance Clerk 0199 2024-01-01 NULL",
  ]);
  expect(await app.counts()).toEqual(["2 versioned", "1 updated"]);
  await expect(page.locator(".cell-ended")).toHaveText(["2024-07-01", "false"]);
  await expect(page.locator(".cell-overwritten:not(.role-row_hash)")).toHaveText(["0199"]);

  await app.showStep("Load 2");
  expect(await app.lines("name")).toEqual(["ended Ada", "added Ada", "ended Ben", "Chen"]);
  expect(await app.counts()).toEqual(["1 versioned", "1 closed", "1 unchanged"]);

  await page.getByLabel("Changed keys only").check();
  await app.expectLines(["name"], ["ended Ada", "added Ada", "ended Ben"]);
  await page.getByLabel("Find a key or value").fill("supp");
  await app.expectLines(["name"], ["ended Ben"]);
});

test("says why for any row", async ({ app, page }) => {
  await app.open();
  await page.getByRole("button", { name: "Why: key 1, version 3" }).click();
  await expect(app.why).toContainText("title Analyst → Manager tracked");
  await expect(app.why).toContainText("The key gets a new version (2024-07-01)");

  await page.getByRole("button", { name: "Why: key 3" }).click();
  await expect(app.why).toContainText("phone 0103 → 0199 overwritten");

  await app.timeline.getByRole("button", { name: "Support · Lead" }).click();
  await expect(app.why).toContainText("absent from 2024-04-01 and came back at 2024-07-01");
});

test("draws versions and gaps to scale", async ({ app }) => {
  await app.open();
  const ben = app.timeline.getByRole("group", { name: "Key 2" });
  const [first, gap, second] = await Promise.all(
    [ben.getByRole("button").first(), ben.locator(".gap"), ben.getByRole("button").last()].map((part) =>
      part.boundingBox(),
    ),
  );
  // Both spans are 91 days.
  expect(Math.abs(first.width - gap.width)).toBeLessThan(6);
  expect(gap.x).toBeGreaterThan(first.x + first.width);
  expect(second.x).toBeGreaterThan(gap.x + gap.width);
  await expect(ben.locator(".gap")).toHaveAttribute("title", "No version from 2024-04-01 to 2024-07-01");
});

test("labels an axis of a few days in days", async ({ app }) => {
  await app.open("key: id", [
    ["2024-01-01", "id,city\n1,Oslo"],
    ["2024-01-03", "id,city\n1,Rome"],
  ]);
  await expect(app.timeline.locator(".ticks span")).toHaveText(["1 Jan", "2 Jan", "3 Jan"]);
});

test("draws tombstones and splices", async ({ app }) => {
  await app.open("key: id\nmissing: tombstone", [
    ["2024-01-01", "id,city\n1,Oslo\n2,Rome"],
    ["2024-02-01", "id,city\n2,Rome"],
  ]);
  await expect(app.timeline.locator(".bar.tombstone")).toHaveAccessibleName("deleted: from 2024-02-01, open");

  await app.openExample("A late event splits a version");
  await expect(app.timeline.locator(".bar.spliced")).toHaveText(["Van", "Depot"]);
});

test("the slider shows the table as of a date", async ({ app, page }) => {
  await app.open();
  const slider = page.getByRole("slider", { name: "As of" });
  await slider.fill(String(Date.UTC(2024, 3, 1)));
  await app.expectLines(["name", "department"], ["ended Ada Marketing", "overwritten Chen Finance"]);
  await slider.press("ArrowLeft");
  await app.expectLines(["name", "department"], ["Ada Sales", "Ben Support", "overwritten Chen Finance"]);
  await expect(app.result).toContainText("3 rows as of 2024-03-31");
  await app.press("Show all versions");
  expect(await app.lines()).toHaveLength(6);
});

test("the slider reads a time in the spec's zone, and stops on a version's start", async ({ app, page }) => {
  await app.open("key: id\ntime_zone: Asia/Tokyo", [
    ["2024-01-01 00:00", "id,city\n1,Oslo"],
    ["2024-06-01 06:07:08.9", "id,city\n1,Rome"],
  ]);
  const time = page.getByLabel("Time to show");
  await time.fill("2024-06-01 06:07:08");
  await app.expectLines(["city"], ["ended Oslo"]);
  await time.fill("2024-06-01 06:07:09");
  await app.expectLines(["city"], ["added Rome"]);

  await time.fill("2024-01-02");
  await app.expectLines(["city"], ["ended Oslo"]);
  await page.getByRole("slider", { name: "As of" }).fill(String(Date.UTC(2024, 4, 31, 20)));
  await expect(time).toHaveValue("2024-05-31 21:07:08.9Z");
  await app.expectLines(["city"], ["added Rome"]);

  await time.fill("soon");
  await expect(app.timeline).toContainText("soon");
});

test("compares two times", async ({ app, page }) => {
  await app.open();
  const comparison = page.getByRole("region", { name: "Comparison" });
  const differences = comparison.locator(".differences > li");
  await comparison.getByLabel("from").fill("2024-02-01");
  await comparison.getByLabel("to", { exact: true }).fill("2024-05-01");
  await expect(differences).toHaveText([/^1 changed department Sales → Marketing tracked$/, /^2 closed/]);
  await comparison.getByLabel("to", { exact: true }).fill("");
  await expect(differences).toHaveText([
    /^1 changed.*title Analyst → Manager/,
    /^2 changed title Agent → Lead/,
  ]);
});

test("a correction and a pruning are steps", async ({ app, page }) => {
  await app.open("key: id\nlayout: {time_type: date}", [
    ["2024-01-01", "id,city\n1,Oslo"],
    ["2024-05-01", "id,city\n1,Oslo"],
  ]);
  await app.addStep("Correct");
  await expect(app.result).toContainText("Correction needs a key");
  const fields = { id: "1", city: "Rome", valid_from: "2024-03-01", valid_to: "2024-04-01" };
  for (const [name, text] of Object.entries(fields))
    await app.step.getByLabel(name, { exact: true }).fill(text);
  await app.expectLines(
    ["city", "valid_from"],
    ["ended Oslo 2024-01-01", "added Rome 2024-03-01", "added Oslo 2024-04-01"],
  );
  await expect(page.getByRole("button", { name: "Undo Correction" })).toBeEnabled();

  await app.addStep("Prune");
  await app.step.getByLabel("before").fill("2024-03-15");
  await app.expectLines(["city"], ["Rome", "Oslo", "removed Oslo"]);
  await expect(page.getByRole("button", { name: "Nothing to undo" })).toBeDisabled();
});

test("undo restores the table, back to nothing", async ({ app }) => {
  await app.open();
  await app.showStep("Load 2");
  const before = (await app.table()).rows.map((row) => row.cells);

  await app.press("Undo Load 3");
  const { rows } = await app.table();
  expect(rows.filter((row) => row.mark !== "removed").map((row) => row.cells)).toEqual(before);
  expect(rows.map((row) => row.mark)).toEqual(["", "reopened", "removed", "", "removed", "overwritten"]);

  await app.press("Undo Load 2");
  await app.press("Undo Load 1");
  await expect(app.result).not.toContainText("refused");
  await expect(app.page.getByRole("button", { name: "Nothing to undo" })).toBeDisabled();
});

test("a classic mistake opens on its error", async ({ app, page }) => {
  await app.open();
  await app.openExample("A table with two open rows");
  await expect(app.result.getByRole("alert")).toContainText("broken_history");
  await expect(app.result).toContainText("The integrity check fails");
  const top = async (name) => (await app.timeline.getByRole("button", { name }).boundingBox()).y;
  expect(await top("Nantes"), "overlapping versions are both visible").toBeGreaterThan(await top("Lyon"));
  await app.showStep("Repair");
  await expect(app.result).not.toContainText("The integrity check fails");
  expect(await app.lines("city")).toEqual(["ended Lyon", "Nantes", "Ghent"]);

  await app.press("Go back");
  await expect(page.getByRole("heading", { level: 1 })).toContainText("Employees");
});
