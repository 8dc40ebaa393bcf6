/** The page as a test uses it. Any uncaught error, or request to another server, fails the test. */
import { test as base, expect } from "@playwright/test";
import { toFragment } from "../../src/story/link.ts";
import { storyOf } from "../stories.js";

export { expect };

export class Playground {
  constructor(page) {
    this.page = page;
    this.result = page.getByRole("region", { name: "Result" });
    this.step = page.getByRole("region", { name: "Step" });
    this.timeline = page.getByRole("region", { name: "Timeline" });
    this.why = page.getByRole("group", { name: "Why" });
    this.spec = page.getByRole("textbox", { name: "Spec", exact: true });
    this.data = page.getByRole("textbox", { name: "Source rows" });
    this.question = this.step.getByRole("alert");
    this.toast = page.getByRole("status");
  }

  /** Opens the first example, or a story of these steps. */
  async open(spec, steps) {
    await this.page.goto(spec ? toFragment(storyOf(spec, steps)) : "");
    await this.settled();
  }

  async openExample(title) {
    await this.press("Examples");
    await this.page.getByRole("dialog").getByText(title, { exact: true }).click();
    await expect(this.page.getByRole("heading", { level: 1 })).toHaveText(title);
    await this.settled();
  }

  async settled() {
    await expect(this.result).toHaveAttribute("aria-busy", "false");
  }

  async press(name) {
    await this.page.getByRole("button", { name, exact: true }).click();
    await this.settled();
  }

  /** A double click. Over WebDriver, `dblclick` arrives as two single ones. */
  async pressTwice(name) {
    await this.press(name);
    await this.page.getByRole("button", { name, exact: true }).dispatchEvent("click", { detail: 2 });
  }

  async showStep(name) {
    await this.page.getByRole("tab", { name }).click();
    await this.settled();
  }

  async paste(editor, text) {
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), text);
    await editor.press("ControlOrMeta+a");
    await editor.press("ControlOrMeta+v");
    await this.settled();
  }

  /** Adds one of the other steps, and fills in its fields. */
  async addStep(name, fields = {}) {
    await this.press("Other steps");
    await this.page.getByRole("dialog").getByText(name, { exact: true }).click();
    for (const [label, text] of Object.entries(fields))
      await this.step.getByLabel(label, { exact: true }).fill(text);
    await this.settled();
  }

  async copied(button) {
    await this.page.evaluate(() => navigator.clipboard.writeText(""));
    await this.press(button);
    const clipboard = () => this.page.evaluate(() => navigator.clipboard.readText());
    await expect.poll(clipboard).not.toBe("");
    return clipboard();
  }

  async chooseFile(name, contents) {
    await this.step
      .locator("input[type=file]")
      .setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(contents) });
  }

  async drop(target, name, text) {
    await target.evaluate(
      (element, [name, text]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], name));
        element.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
      },
      [name, text],
    );
  }

  /** The names on the list of work, newest first. It leaves the dialog open. */
  async shelf() {
    await this.press("My work");
    const names = this.page.getByRole("list", { name: "In this browser" }).locator("b");
    await expect(names).not.toHaveCount(0);
    return names.allTextContents();
  }

  /** The table as drawn: its columns, and each row's mark and cells. */
  async table() {
    await this.settled();
    return this.page.getByRole("table").evaluate((table) => ({
      columns: [...table.querySelectorAll("thead th")]
        .slice(1)
        .map((th) => ({ name: th.firstChild.textContent, type: th.title })),
      rows: [...table.querySelectorAll("tr.version")].map((tr) => ({
        mark: tr.cells[0].textContent,
        cells: [...tr.cells].slice(1).map((td) => (td.querySelector(".null") ? null : td.textContent)),
      })),
    }));
  }

  /** Each row as its mark and the named cells, joined by spaces. */
  async lines(...names) {
    const { columns, rows } = await this.table();
    const positions = names.map((name) => columns.findIndex((column) => column.name === name));
    return rows.map(({ mark, cells }) =>
      [mark, ...positions.map((at) => cells[at] ?? "NULL")].join(" ").trim(),
    );
  }

  async expectLines(names, expected) {
    await expect.poll(() => this.lines(...names)).toEqual(expected);
  }

  async counts() {
    await this.settled();
    const counts = await this.result.locator(".counts li:not(.zero)").allTextContents();
    return counts.map((text) => text.split(" ", 2).join(" "));
  }
}

export const test = base.extend({
  app: async ({ page, context, baseURL }, use) => {
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    context.on("request", (request) => !request.url().includes(baseURL) && faults.push(request.url()));
    await use(new Playground(page));
    expect(faults).toEqual([]);
  },
});
