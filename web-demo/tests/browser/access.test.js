import AxeBuilder from "@axe-core/playwright";
import { expect, test } from "./playground.js";

const brightness = (page) =>
  page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)[0]));

for (const colorScheme of ["light", "dark"]) {
  test(`passes the accessibility audit in ${colorScheme}`, async ({ app, page }) => {
    await page.emulateMedia({ colorScheme });
    await app.open();
    await page.getByRole("button", { name: "Why: key 1, version 3" }).click();
    const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
    expect(violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`))).toEqual([]);
  });
}

test("follows the system's theme until another is chosen", async ({ app, page }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await app.open();
  expect(await brightness(page)).toBeLessThan(50);
  await app.press("Switch between light and dark");
  await page.reload();
  await app.settled();
  expect(await brightness(page)).toBeGreaterThan(200);
});

test("works by keyboard alone", async ({ app, page }) => {
  const tabTo = async (target) => {
    for (let presses = 0; presses < 60; presses++) {
      await page.keyboard.press("Tab");
      if (await target.evaluate((element) => element === document.activeElement)) return;
    }
    throw new Error(`Tab never reaches ${target}`);
  };
  await app.open();
  const examples = page.getByRole("button", { name: "Examples" });
  await tabTo(examples);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog")).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(examples).toBeFocused();

  await tabTo(page.getByRole("tab", { name: "Load 3" }));
  await page.keyboard.press("ArrowLeft");
  await expect(page.getByRole("tab", { name: "Load 2" })).toBeFocused();
  await tabTo(page.getByRole("button", { name: "Why: key 2" }));
  await page.keyboard.press("Enter");
  await expect(app.why).toContainText("so it is closed");
});

test("fits 320 pixels, with no label over another", async ({ app, page }) => {
  await page.setViewportSize({ width: 320, height: 640 });
  await app.open("key: id", [
    ["2024-01-01 08:00", "id,a_column_with_a_long_name\n1,Oslo"],
    ["2024-01-02 17:30", "id,a_column_with_a_long_name\n1,Rome"],
  ]);
  await app.press("Undo Load 2");
  await page.getByRole("button", { name: "Why: key 1, version 1" }).click();
  const why = await app.why.boundingBox();
  expect(why.x + why.width).toBeLessThanOrEqual(320);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);

  const labels = await Promise.all(
    (await app.timeline.locator(".ticks span").all()).map((tick) => tick.boundingBox()),
  );
  expect(labels.length).toBeGreaterThan(0);
  labels.slice(1).forEach(({ x }, at) => expect(x).toBeGreaterThan(labels[at].x + labels[at].width));
});

test("the focus stays nearby when its control goes", async ({ app, page }) => {
  await app.open();
  await page.getByLabel("Time to show").fill("2024-02-01");
  await page.getByRole("button", { name: "Show all versions" }).press("Enter");
  await expect(app.timeline).toBeFocused();

  const bin = page.getByRole("button", { name: "Remove this step" });
  await bin.press("Enter");
  await expect(page.getByRole("tab")).toHaveCount(2);
  await expect(bin).toBeFocused();
});

test("Go back is a few presses from the button that offers it", async ({ app, page }) => {
  await app.open();
  await page.getByRole("button", { name: "Start blank" }).press("Enter");
  for (let presses = 0; presses < 4; presses++) await page.keyboard.press("Tab");
  await expect(page.getByRole("button", { name: "Go back" })).toBeFocused();
});

test("no two buttons that are only an icon on a phone have the same one", async ({ app, page }) => {
  await app.open();
  const icons = await page
    .locator(":is(header, .intro, .steps) button path")
    .evaluateAll((paths) => paths.map((path) => path.getAttribute("d")));
  expect([...new Set(icons)]).toEqual(icons);
});
