import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import test from "node:test";
import * as imported from "scd2";

const require = createRequire(import.meta.url);
const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");
const manifest = require("scd2/package.json");

// A name in these lists is a promise to users: add to them, and never take away.
test("the exports are frozen", () => {
  assert.deepEqual(Object.keys(imported), ["Dimension", "importSpec", "rowHash", "validateSpec"]);
  assert.deepEqual(Object.keys(manifest.exports), [".", "./spec.schema.json", "./package.json"]);
});

test("the methods are frozen", () => {
  const methods =
    "apply asOf changes check columns constructor correct diff erase free history knownAt loads plan prune reinstate rejects repair retract rows save timelines undo";
  assert.equal(Object.getOwnPropertyNames(imported.Dimension.prototype).sort().join(" "), methods);
  assert.equal(typeof imported.Dimension.restore, "function");
});

test("import and require share one engine", () => {
  assert.deepEqual({ ...require("scd2") }, { ...imported });
});

test("the version is the crates'", () => {
  assert.equal(manifest.version, read("../../Cargo.toml").match(/^version = "(.*)"$/m)[1]);
});
