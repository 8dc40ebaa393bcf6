import { expect, test } from "./playground.js";

test("100,000 rows load in the worker, with progress and a cancel, and the page holds only a few", async ({
  app,
  page,
}) => {
  await app.open("key: id", [["2024-01-01", "id,city\n1,Oslo"]]);
  // Holds back what is sent to the worker, so that the work is long on any machine.
  await page.evaluate(() => {
    const { postMessage } = Worker.prototype;
    Worker.prototype.postMessage = function (message, ...rest) {
      if (!(window.isHeld && message.path?.[0] === "advance")) postMessage.call(this, message, ...rest);
    };
    window.isHeld = true;
  });
  const rows = Array.from({ length: 100_000 }, (_, at) => `${at + 1},City ${at + 1}`);
  await app.chooseFile("large.csv", ["id,city", ...rows].join("\n"));
  await expect(app.result).toContainText("Running Load 1");
  await expect(page.getByRole("tab")).toContainText("running");
  await app.press("Cancel");
  await expect(app.result).toContainText("Your work is as you left it");

  await page.evaluate(() => (window.isHeld = false));
  await page.getByRole("button", { name: "Run again" }).click();
  await expect(app.result).toContainText("100,000 rows for 100,000 keys", { timeout: 150_000 });
  expect(page.workers()).toHaveLength(1);
  expect(await page.locator("*").count()).toBeLessThan(2000);

  await app.press("Next page");
  expect((await app.lines("id"))[0]).toBe("added 13");
  await page.getByLabel("Find a key or value").fill("City 99999");
  await app.expectLines(["id"], ["added 99999"]);
  await app.press("Share");
  await expect(app.toast).toContainText("Save this work as a file");
  await app.press("Add a load");
  await expect(app.result).toContainText("Load 2 needs its rows");
});
