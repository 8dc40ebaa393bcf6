import { expect, test } from "./playground.js";

const BY_DAY = "key: id\nlayout: {time_type: date}";
const TWO_LOADS = [
  ["2024-01-01", "id,city\n1,Oslo"],
  ["2024-05-01", "id,city\n1,Oslo"],
];

test("a key is retracted and reinstated", async ({ app }) => {
  const march = { id: "1", valid_from: "2024-03-01", valid_to: "2024-04-01" };
  await app.open(BY_DAY, TWO_LOADS);
  await app.addStep("Retract", march);
  await app.expectLines(["valid_from", "valid_to"], ["ended 2024-01-01 2024-03-01", "added 2024-04-01 NULL"]);
  await app.addStep("Reinstate", march);
  await app.expectLines(["valid_from", "valid_to"], ["reopened 2024-01-01 NULL", "removed 2024-04-01 NULL"]);
});

test("a correction has a field for the run id, where the layout records one", async ({ app }) => {
  const load = { kind: "load", asOf: "2024-01-01", runId: "1", sheets: [{ text: "id,city\n1,Oslo" }] };
  await app.open("key: id\nlayout: {last_run_id: run}", [load]);
  await app.addStep("Correct", { id: "1", city: "Rome", run_id: "7" });
  await app.expectLines(["city", "run"], ["overwritten Rome 7"]);
});

test("a JSON column is corrected to JSON", async ({ app }) => {
  await app.open("key: id", [["2024-01-01", '{"id": 1, "doc": {"a": 1}}']]);
  await app.addStep("Correct", { id: "1", doc: '{"a":2}' });
  await app.expectLines(["doc"], ['overwritten {"a":2}']);
  await app.step.getByLabel("doc", { exact: true }).fill("{a}");
  await expect(app.result.getByRole("alert")).toContainText("is not JSON");
});

test("says that there is no such key", async ({ app }) => {
  await app.open(BY_DAY, TWO_LOADS);
  for (const name of ["Correct", "Erase"]) {
    await app.addStep(name, { id: "9" });
    await expect(app.result).toContainText("no such key");
    await expect(app.result.locator(".counts")).toHaveCount(0);
  }
});

test("a key with a NULL part is erased", async ({ app }) => {
  await app.open("key: [id, part]\nnull_keys: allow", [["2024-01-01", "id,part\n1,\n1,2"]]);
  await app.addStep("Erase", { id: "1" });
  await app.expectLines(["id", "part"], ["1 2", "removed 1 NULL"]);
});

test("a double click undoes one load", async ({ app, page }) => {
  await app.open();
  const button = await page.getByRole("button", { name: "Undo Load 3" }).boundingBox();
  await page.mouse.dblclick(button.x + 10, button.y + 10, { delay: 60 });
  await app.settled();
  await expect(page.getByRole("tab").locator("b")).toHaveText(["Load 1", "Load 2", "Load 3", "Undo"]);
});

test("a new load takes a pasted extract alone", async ({ app, page }) => {
  await app.open(BY_DAY, [["2024-01-31", "id,city\n1,Oslo"]]);
  await app.press("Add a load");
  await expect(page.getByLabel("as_of")).toHaveValue("2024-02-29");
  await page.evaluate(() => navigator.clipboard.writeText("id,city\n1,Rome"));
  await app.data.click();
  await page.keyboard.press("ControlOrMeta+v");
  await app.expectLines(["city"], ["ended Oslo", "added Rome"]);
  await app.press("Add a load");
  await expect(page.getByLabel("as_of")).toHaveValue("2024-03-31");
});

test("tells a key's story, with what was overwritten and undone", async ({ app, page }) => {
  await app.open();
  await app.openExample("One key's story");
  await page.getByRole("button", { name: "Why: key 1, version 1" }).click();
  await app.why.getByText("This key’s story").click();
  const episodes = app.why.locator(".key-story ol > li");
  await expect(episodes.locator("b")).toContainText(["Load 1", "Load 2", "Load 3", "Undo of Load 3"]);
  await expect(episodes.nth(1)).toContainText("phone 0101 → 0199");
});

test("shows the table as of a date, as known after an earlier step", async ({ app, page }) => {
  await app.open();
  await app.openExample("What the report said at the time");
  await page.getByLabel("Time to show").fill("2024-03-15");
  await expect.poll(async () => (await app.table()).rows.map(({ cells }) => cells[3])).toEqual(["5", "3"]);
  await page.getByLabel("As known after").selectOption("Load 2");
  await app.expectLines(["name", "grade"], ["Ada 4", "Ben 3"]);
  await expect(app.result).toContainText("2 rows as of 2024-03-15, as known after Load 2");
  await expect(page.getByRole("button", { name: "Download all rows as CSV" })).toBeVisible();
});
