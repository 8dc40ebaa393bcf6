/**
 * Runs the manual's JavaScript. A page's `js` blocks form one module, and each must print the `text`
 * block that follows it, or nothing. A `js ignore` block is left out.
 */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import test from "node:test";
import * as scd2 from "scd2";

const root = new URL("../../", import.meta.url);
const read = (path) => readFileSync(new URL(path, root), "utf8");
const filesIn = (folder, recursive = false) =>
  readdirSync(new URL(`./${folder}`, root), { recursive }).map((path) => folder + path);
const files = [...filesIn(""), ...filesIn("wasm/"), ...filesIn("docs/", true)];
const pages = files.filter((path) => path.endsWith(".md"));

const EXAMPLE = /^```js\n(?<code>[^]*?)^```\n(?:\s*^```text\n(?<output>[^]*?)^```$)?/gm;
const examplesIn = (page) => Array.from(read(page).matchAll(EXAMPLE), (match) => match.groups);

for (const page of pages) {
  const examples = examplesIn(page);
  if (examples.length === 0) continue;
  test(`the examples in ${page} print what it says`, () => {
    const input = examples.map(({ code }) => code).join('process.stdout.write("\\f");\n');
    const options = { input, cwd: root, encoding: "utf8", env: { ...process.env, FORCE_COLOR: "0" } };
    const printed = execFileSync(process.execPath, ["--input-type=module"], options).split("\f");
    assert.deepEqual(
      printed.map((text) => text.trimEnd()),
      examples.map(({ output = "" }) => output.trimEnd()),
    );
  });
}

test("the reference has examples, and names every export and method", () => {
  const page = "wasm/README.md";
  assert.notEqual(examplesIn(page).length, 0);
  const methods = Object.getOwnPropertyNames(scd2.Dimension.prototype).filter((it) => it !== "constructor");
  const isMissing = (name) => !new RegExp(`\`(new )?${name}\\(`).test(read(page));
  assert.deepEqual([...Object.keys(scd2), ...methods].filter(isMissing), []);
});
