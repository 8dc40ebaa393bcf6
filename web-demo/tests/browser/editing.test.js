import { MAX_DATA_SIZE } from "../../src/story/limits.ts";
import { expect, test } from "./playground.js";

const openCities = (app) => app.open("key: id", [["2024-01-01", "id,city\n1,Oslo"]]);

test("recomputes as the spec is typed, and marks a mistake in place", async ({ app, page }) => {
  await app.open();
  await app.paste(app.spec, "key: id\ntrak: [phone]");
  await expect(page.locator(".cm-lintRange-error")).toHaveText("trak");
  await expect(page.getByRole("alert")).toContainText(/Line 2.*track/);
  await expect(app.result).toContainText("the last table that could be built");

  await app.paste(app.spec, "key: id\ntrack: [phon]");
  await expect(page.locator(".cm-lintRange-error")).toContainText("phon");

  await app.spec.press("ArrowLeft");
  await app.spec.press("e");
  await app.expectLines(
    ["name", "phone"],
    ["overwritten Ada 0101", "overwritten Ben 0102", "ended Chen 0103", "added Chen 0199"],
  );
  await expect(page.locator(".cm-lintRange-error")).toHaveCount(0);
});

test("completes keys and column names", async ({ app, page }) => {
  await openCities(app);
  await app.spec.press("ControlOrMeta+End");
  await app.spec.pressSequentially("\nfix");
  await page.getByRole("listbox").getByRole("option", { name: "fixed" }).click();
  await app.spec.pressSequentially("ci");
  await page.getByRole("listbox").getByRole("option", { name: "city" }).click();
  await expect(app.spec.locator(".cm-line")).toHaveText(["key: id", "fixed: city"]);
});

test("Enter makes a new line, unless a suggestion was picked", async ({ app, page }) => {
  await openCities(app);
  await app.spec.press("ControlOrMeta+End");
  await app.spec.pressSequentially("\ntrack: ci");
  await expect(page.getByRole("listbox")).toBeVisible();
  await app.spec.press("Enter");
  await expect(app.spec.locator(".cm-line")).toHaveText(["key: id", "track: ci", ""]);
});

test("names and marks the lines of refused rows, and goes to them", async ({ app, page }) => {
  const marked = app.step.locator(".cm-lintRange-error");
  await app.open("key: id", [["2024-01-01", "Staff,,\nid,city,pay\n1,Oslo,5\n\n2,Rome,6\n1,Bern,7"]]);
  await expect(marked).toHaveText(["1,Oslo,5", "1,Bern,7"]);
  await app.result.getByRole("button", { name: "Line 6" }).click();
  await expect(app.data).toBeFocused();
  await page.keyboard.type("3");
  await app.expectLines(["id"], ["added 1", "added 2", "added 31"]);

  await app.paste(app.data, "id,city\n1,Oslo\n,Rome");
  await expect(marked).toHaveText([",Rome"]);
  await app.paste(app.data, "id,pay\n1,5\n2,some");
  await page.getByLabel("Type of pay").selectOption("integer");
  await expect(marked).toHaveText(["2,some"]);

  await app.data.press("ControlOrMeta+f");
  await page.keyboard.type("some");
  await expect(app.step.locator(".cm-searchMatch")).toHaveText(["some"]);
});

test("adds a load, takes typed rows and a date, and removes it", async ({ app, page }) => {
  await openCities(app);
  await app.press("Add a load");
  await expect(page.getByLabel("as_of")).toHaveValue("2024-02-01");
  await expect(app.result).toContainText("Load 2 needs its rows");
  await app.press("start from Load 1’s");
  await app.data.press("ControlOrMeta+End");
  await app.data.pressSequentially("\n2,Rome");
  await app.expectLines(["city"], ["Oslo", "added Rome"]);

  await page.getByLabel("as_of").fill("01/03/2024");
  await expect(app.result.getByRole("alert")).toContainText("01/03/2024");
  await app.press("Remove this step");
  expect(await app.lines("city")).toEqual(["added Oslo"]);
});

test("turns another tool's configuration into the spec", async ({ app, page }) => {
  await app.open();
  await app.press("Import a config");
  const config = page.getByRole("textbox", { name: "Its settings" });
  await config.fill("strategy: check");
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("unique_key");
  await config.fill("unique_key: id\nstrategy: check\ncheck_cols: [phone]");
  await expect(page.getByRole("dialog").locator(".cm-lineNumbers")).toContainText("3");
  await page.mouse.click(1, 1);
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await app.press("Import a config");
  await app.press("Use this spec");
  await expect(app.spec).toContainText("dbt_valid_from");
  expect((await app.lines("phone", "dbt_valid_from")).at(-1)).toBe("added 0199 2024-07-01 00:00:00");
});

test("rows run under an imported timestamp snapshot", async ({ app, page }) => {
  await app.open();
  await app.press("Start blank");
  await app.press("Import a config");
  await page
    .getByRole("textbox", { name: "Its settings" })
    .fill("unique_key: id\nstrategy: timestamp\nupdated_at: at");
  await app.press("Use this spec");
  await app.paste(app.data, "id,at\n1,2025-03-01 10:00");
  await app.expectLines(["dbt_valid_from"], ["added 2025-03-01 10:00:00"]);
});

test("refuses a file past the stated size without reading it", async ({ app }) => {
  await openCities(app);
  await app.chooseFile("huge.csv", Buffer.alloc(MAX_DATA_SIZE + 1, 0xff));
  await expect(app.toast).toContainText("holds 25 MB of data");
  expect(await app.lines("city")).toEqual(["added Oslo"]);
  await app.data.pressSequentially(" ");
  await expect(app.toast, "the error goes with the next edit").toBeEmpty();
});

test("starts blank, and gives each source of a sightings spec its own rows", async ({ app, page }) => {
  await app.open();
  await app.press("Start blank");
  await expect(app.result).toContainText("Load 1 needs its rows");
  await app.paste(app.spec, "kye: id");
  await expect(app.result).toContainText("Waiting for the spec");
  await expect(app.result).not.toContainText("the last table");
  await app.paste(app.data, "id,seen\n1,2024-01-01");
  await app.paste(app.spec, "key: id\ninput: sightings\ntime: seen\nsources: [{name: web}, {name: shop}]");
  await app.press("Match this load to it");
  await app.paste(page.getByRole("textbox", { name: "Rows of shop" }), "id,seen\n1,2024-01-05");
  await app.expectLines(["seen"], ["added 2024-01-01", "added 2024-01-05"]);
  await expect(app.timeline.getByRole("button", { name: "seen at" })).toHaveCount(2);
});

test("sightings from a single source are dots too", async ({ app }) => {
  await app.open("key: id\ninput: sightings\ntime: seen", [
    [undefined, "id,seen\n1,2024-01-01\n1,2024-01-05"],
  ]);
  await expect(app.timeline.locator(".bar.sighting")).toHaveCount(2);
});
