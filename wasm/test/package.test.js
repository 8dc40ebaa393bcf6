/** Installs the packed tarball outside the checkout, and uses it as a stranger would. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import test, { after } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "@playwright/test";
import { buildSync } from "esbuild";
import { build, createServer, preview } from "vite";
import { chromiumOptions } from "../../scripts/lib/browsers.js";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const root = mkdtempSync(join(tmpdir(), "scd2-package-"));
after(() => rmSync(root, { recursive: true }));

function run(program, ...args) {
  try {
    return execFileSync(program, args, { cwd: root, encoding: "utf8", stdio: "pipe" }).trim();
  } catch (error) {
    assert.fail(`${error.message}\n${error.stdout}`);
  }
}

cpSync(here("consumer"), root, { recursive: true });
const packed = JSON.parse(run("npm", "pack", "--json", here("..")));
const [tarball] = Object.values(packed);
run("npm", "install", "--offline", "--no-audit", "--no-fund", `./${tarball.filename}`);

const HISTORY = "Oslo, Bergen";

test("the tarball is at most 1.5 MB", () => {
  assert.ok(tarball.size <= 1_500_000, `it is ${tarball.size} bytes`);
});

test("Node imports it", () => {
  assert.equal(run(process.execPath, "history.js"), HISTORY);
});

test("Node requires it", () => {
  assert.equal(run(process.execPath, "required.cjs"), "1 string");
});

for (const [entry, format, printed] of [
  ["history.js", "esm", HISTORY],
  ["history.js", "cjs", HISTORY],
  ["required.cjs", "cjs", "1 string"],
]) {
  test(`esbuild bundles ${entry} for Node as ${format}, and it runs with no other file`, () => {
    const options = { bundle: true, platform: "node", target: "node20", format, write: false };
    const input = buildSync({ ...options, entryPoints: [join(root, entry)] }).outputFiles[0].text;
    const type = `--input-type=${format === "esm" ? "module" : "commonjs"}`;
    assert.equal(
      execFileSync(process.execPath, [type], { input, cwd: "/", encoding: "utf8" }).trim(),
      printed,
    );
  });
}

for (const [module, moduleResolution] of [
  ["node16", "node16"],
  ["esnext", "bundler"],
]) {
  test(`strict TypeScript accepts it under ${moduleResolution}`, () => {
    const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");
    const files = module === "node16" ? ["typed.ts", "typed.cts"] : ["typed.ts"];
    const options = `--strict --noEmit --lib es2022 --module ${module} --moduleResolution ${moduleResolution}`;
    assert.equal(run(process.execPath, tsc, ...options.split(" "), ...files), "");
  });
}

test("it runs in Chromium", async (t) => {
  const browser = await chromium.launch(chromiumOptions());
  t.after(() => browser.close());
  const config = { root, configFile: false, logLevel: "error" };

  async function visit(server, path) {
    const page = await browser.newPage();
    try {
      const failed = new Promise((_, reject) => page.on("pageerror", reject));
      await page.goto(server.resolvedUrls.local[0] + path);
      assert.equal(await Promise.race([failed, page.locator("output:not(:empty)").textContent()]), HISTORY);
    } finally {
      await page.close();
      await server.close();
    }
  }

  await t.test("from Vite's dev server", async () => visit(await (await createServer(config)).listen(0), ""));
  await t.test("built by Vite", async () => {
    await build(config);
    await visit(await preview({ ...config, preview: { port: 0 } }), "");
  });
  await t.test("from a plain page", async () => {
    // Previewing the folder itself serves its files untouched.
    await visit(await preview({ ...config, build: { outDir: "." }, preview: { port: 0 } }), "plain.html");
  });
});
