/** Builds the package into dist/, by way of wasm-pack's output in pkg/. */
import { createHash } from "node:crypto";
import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { generateDtsBundle } from "dts-bundle-generator";
import { build } from "esbuild";
import { compile } from "json-schema-to-typescript";
import { compileCrate, noticesOf, run } from "../scripts/lib/wasm.js";

process.chdir(fileURLToPath(new URL(".", import.meta.url)));
mkdirSync("dist", { recursive: true });

function compileEngine() {
  compileCrate(".");
  // TypeScript needs to know that these are ES modules.
  writeFileSync("pkg/package.json", '{ "type": "module" }\n');
}

/** wasm-opt is slow, so it is skipped when its input has not changed. */
function optimiseEngine() {
  const wasmOpt = createRequire(import.meta.url).resolve("binaryen/bin/wasm-opt");
  const passes = "-O3 --strip-debug --strip-producers";
  const args = [...passes.split(" "), "pkg/engine_bg.wasm", "-o", "dist/engine.wasm"];
  const stamp = createHash("sha256")
    .update(readFileSync("pkg/engine_bg.wasm"))
    .update(args.join())
    .digest("hex");
  const isFresh =
    existsSync("dist/engine.wasm") &&
    existsSync("pkg/optimised") &&
    readFileSync("pkg/optimised", "utf8") === stamp;
  if (isFresh) return;
  run(process.execPath, [wasmOpt, ...args]);
  writeFileSync("pkg/optimised", stamp);
}

async function writeTypes() {
  const unoptimised = "--config profile.dev.package.scd2-core.opt-level=0";
  const example = `run --quiet ${unoptimised} -p scd2-core --features schema --example schemas`;
  const schemas = JSON.parse(run("cargo", example.split(" ")));
  writeFileSync("dist/spec.schema.json", `${JSON.stringify(schemas.Spec, null, 2)}\n`);

  const options = { bannerComment: "", additionalProperties: false };
  const types = await Promise.all(
    Object.entries(schemas).map(([name, schema]) => compile(schema, name, options)),
  );
  writeFileSync("pkg/model.d.ts", types.join("\n"));

  const entry = { filePath: "js/index.ts", output: { noBanner: true, exportReferencedTypes: false } };
  const [declarations] = generateDtsBundle([entry], { preferredConfigPath: "tsconfig.json" });
  writeFileSync("dist/index.d.cts", declarations);
  writeFileSync("dist/index.d.ts", 'export * from "./index.cjs";\n');
}

async function writeModules() {
  const common = { bundle: true, minify: true, keepNames: true, target: "es2022", logLevel: "error" };
  await build({ ...common, entryPoints: ["js/browser.ts"], format: "esm", outfile: "dist/browser.js" });
  const bundled = { format: "esm", external: ["*.wasm"], supported: { "import-attributes": true } };
  await build({ ...common, ...bundled, entryPoints: ["js/bundled.ts"], outfile: "dist/bundled.js" });
  await build({ ...common, entryPoints: ["js/node.ts"], platform: "node", outfile: "dist/index.cjs" });
  const names = Object.keys(createRequire(import.meta.url)("./dist/index.cjs"));
  writeFileSync("dist/index.js", `export { ${names.join(", ")} } from "./index.cjs";\n`);
}

compileEngine();
optimiseEngine();
await writeTypes();
await writeModules();
copyFileSync("../LICENSE", "dist/LICENSE");
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", noticesOf("scd2-wasm"));
