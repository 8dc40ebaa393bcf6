import { readFileSync } from "node:fs";
import { deflateRawSync } from "node:zlib";
import { storyOf } from "../stories.js";
import { expect, Playground, test } from "./playground.js";

const FIRST = "Employees, quarter by quarter";

const savedText = (page) =>
  page.evaluate(async () => {
    const result = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database = await result(indexedDB.open("keyval-store"));
    return JSON.stringify(await result(database.transaction("keyval").objectStore("keyval").getAll()));
  });

async function hire(app, id, name) {
  await app.data.press("ControlOrMeta+End");
  await app.data.pressSequentially(`${id}|${name}|IT|CTO|0${id}\n`);
  await expect.poll(() => savedText(app.page)).toContain(`${name}|IT|CTO|0${id}`);
}

async function openFromShelf(app, at) {
  await app.page.getByRole("list", { name: "In this browser" }).locator(".entry").nth(at).click();
  await expect(app.page.getByRole("dialog")).toHaveCount(0);
}

test("work is still there after examples, double clicks and a reload", async ({ app, page }) => {
  await app.open();
  await hire(app, 4, "Dana");
  await page.reload();
  expect(await app.lines("name")).toContain("added Dana");
  await app.pressTwice("Reset");
  await expect.poll(() => app.lines("name")).not.toContain("added Dana");
  await app.press("Go back");
  expect(await app.lines("name")).toContain("added Dana");

  await app.openExample("A late event splits a version");
  await app.openExample("A table with two open rows");
  await app.pressTwice("Start blank");
  await expect.poll(() => savedText(page)).toContain("Your own data");
  await page.reload();
  expect(await app.shelf()).toEqual([
    "Your own data",
    "A table with two open rows",
    "A late event splits a version",
    FIRST,
    FIRST,
  ]);
  await openFromShelf(app, 4);
  await expect.poll(() => app.lines("name")).toContain("added Dana");
});

test("edits have undo and redo, and a double click removes one step", async ({ app, page }) => {
  await app.open();
  const table = await app.table();
  await app.paste(app.spec, "key: id");
  await app.pressTwice("Remove this step");
  await expect(page.getByRole("tab")).toHaveCount(2);

  await app.press("Undo the edit");
  await expect(page.getByRole("tab")).toHaveCount(3);
  await app.spec.press("ControlOrMeta+z");
  await expect.poll(() => app.table()).toEqual(table);
  await app.press("Redo the edit");
  await expect(app.spec).toHaveText("key: id");
});

test("a shared link opens the same table, and editing it leaves other work alone", async ({ app, page }) => {
  await app.open();
  await hire(app, 4, "Dana");
  const table = await app.table();
  const link = await app.copied("Share");
  expect(link).toMatch(/#v2\.[\w-]+$/);
  await hire(app, 5, "Emil");

  await page.goto("about:blank");
  await page.goto(link);
  expect(await app.table()).toEqual(table);
  await hire(app, 6, "Fay");
  expect(await app.shelf()).toEqual([FIRST, FIRST]);
  await openFromShelf(app, 1);
  await expect.poll(async () => (await app.lines("name")).slice(-2)).toEqual(["added Dana", "added Emil"]);

  await page.goto(link.slice(0, -20));
  await expect(app.toast).toContainText("damaged or was cut short");
});

test("two tabs that edit one piece of work both keep theirs", async ({ app, context }) => {
  await app.open();
  await hire(app, 4, "Dana");
  const other = new Playground(await context.newPage());
  await other.open();
  await hire(other, 5, "Emil");
  await app.page.bringToFront();
  await hire(app, 6, "Fay");
  await expect(app.toast).toContainText("yours goes on as a copy");

  for (const [tab, name] of [
    [app, "Fay"],
    [other, "Emil"],
  ]) {
    await tab.page.bringToFront();
    await tab.page.reload();
    expect((await tab.lines("name")).slice(-2)).toEqual(["added Dana", `added ${name}`]);
  }
});

test("what release 0.1.0 saved opens", async ({ app, page }) => {
  await app.open();
  await expect.poll(() => savedText(page)).toContain(FIRST);
  await page.evaluate(
    async (story) => {
      const request = indexedDB.open("keyval-store");
      await new Promise((resolve) => (request.onsuccess = resolve));
      const transaction = request.result.transaction("keyval", "readwrite");
      transaction.objectStore("keyval").clear();
      transaction.objectStore("keyval").put(story, "scd2-playground-story-v1");
      await new Promise((resolve) => (transaction.oncomplete = resolve));
    },
    storyOf("key: id", [["2024-01-01", "id,City\n1,Oslo "]]),
  );
  await page.reload();
  expect((await app.table()).rows[0].cells[2]).toBe("Oslo");
  expect(await app.lines("City")).toEqual(["added Oslo"]);
  await page.reload();
  expect(await app.shelf()).toEqual(["Test"]);
});

test("work is named, removed and restored", async ({ app, page }) => {
  await app.open();
  await app.press("Start blank");
  await app.shelf();
  const names = page.getByRole("list", { name: "In this browser" }).locator("b");
  await page.getByLabel("Name", { exact: true }).fill("Payroll");
  await expect(names).toHaveText(["Payroll", FIRST]);
  await app.press(`Remove ${FIRST}`);
  await expect(names).toHaveText(["Payroll"]);
  await page.getByText("Removed (1)").click();
  await app.press("Restore");
  await expect(names).toHaveText(["Payroll", FIRST]);
});

test("work is saved as a file, and opened again", async ({ app, page, browserName }) => {
  test.skip(browserName === "firefox", "Playwright is not told of this download over WebDriver");
  await app.open();
  await hire(app, 4, "Dana");
  const table = await app.table();
  await app.shelf();
  const [download] = await Promise.all([page.waitForEvent("download"), app.press("Save as a file")]);
  await app.press("Close");
  await app.press("Start blank");
  await app.drop(app.result, download.suggestedFilename(), readFileSync(await download.path(), "utf8"));
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(FIRST);
  await expect.poll(() => app.table()).toEqual(table);
});

test("shows the text to copy where the clipboard is withheld", async ({ app, page }) => {
  await page.addInitScript(() => delete Navigator.prototype.clipboard);
  await app.open();
  await app.press("Share");
  await expect(page.getByLabel("Text to copy")).toHaveValue(/#v2\./);
});

test("a link of format 1 opens with its table", async ({ app, page }) => {
  const story = storyOf("key: id", [["2024-01-01", "id;Pay\n1 ; N/A\n2;5"]]);
  await page.goto(`#v1.${deflateRawSync(JSON.stringify(story)).toString("base64url")}`);
  await app.expectLines(["id", "Pay"], ["added 1 NULL", "added 2 5"]);
});

test("two blank starts are two pieces of work, which look different", async ({ app, page }) => {
  await app.open();
  await app.press("Start blank");
  await app.press("Start blank");
  await app.data.pressSequentially("id,first");
  await expect.poll(() => savedText(page)).toContain("id,first");
  await app.press("Go back");
  await app.data.pressSequentially("id,second");
  await expect.poll(() => savedText(page)).toContain("id,second");
  await expect(app.toast).toBeEmpty();
  await app.shelf();
  await expect(page.getByRole("dialog").locator(".entry code")).toContainText(["id,second", "id,first"]);
});

test("a reload keeps the step in view", async ({ app, page }) => {
  await app.open();
  await expect.poll(() => savedText(page)).toContain(FIRST);
  await app.showStep("Load 2");
  await page.reload();
  await expect(page.getByRole("tab", { selected: true })).toContainText("Load 2");
});
