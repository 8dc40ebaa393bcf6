import { execFileSync } from "node:child_process";
import { homedir } from "node:os";
import { join } from "node:path";

const TARGET = "wasm32-unknown-unknown";
const scripts = join(import.meta.dirname, "..");

export const run = (program, args) =>
  execFileSync(program, args, { stdio: ["ignore", "pipe", "inherit"], maxBuffer: Infinity });

/** Compiles a crate of the workspace, and leaves wasm-bindgen's output in `pkg/engine*`. */
export function compileCrate(crate) {
  // Keeps the builder's home folder out of the engine's panic messages.
  const crates = join(process.env.CARGO_HOME ?? join(homedir(), ".cargo"), "registry/src");
  process.env.CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS = `--remap-path-prefix=${crates}=`;
  const tool = join(scripts, "tool");
  run(tool, ["wasm-cargo", "build", "--quiet", "--package", crate, "--profile", "wasm", "--target", TARGET]);
  const { target_directory } = JSON.parse(run("cargo", ["metadata", "--no-deps", "--format-version=1"]));
  // Whoever loads it says where the file is.
  const options = "--target web --omit-default-module-path --out-dir pkg --out-name engine";
  const built = join(target_directory, TARGET, `wasm/${crate.replaceAll("-", "_")}.wasm`);
  run(tool, ["wasm-bindgen", "--remove-name-section", ...options.split(" "), built]);
}

export const noticesOf = (crate) => run(join(scripts, "notices"), [crate, TARGET]);
