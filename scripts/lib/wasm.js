import { execFileSync } from "node:child_process";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

const TARGET = "wasm32-unknown-unknown";
const scripts = join(import.meta.dirname, "..");

export const run = (program, args) =>
  execFileSync(program, args, { stdio: ["ignore", "pipe", "inherit"], maxBuffer: Infinity });

/** Builds the crate in a folder into `pkg/engine*`, under the working folder. */
export function compileCrate(folder) {
  // Keeps the builder's home folder out of the engine's panic messages.
  const crates = join(process.env.CARGO_HOME ?? join(homedir(), ".cargo"), "registry/src");
  // Stripping would also drop the list of features, which wasm-bindgen and wasm-opt go by.
  const keepFeatures = "-Clink-arg=--keep-section=target_features";
  process.env.CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS = `--remap-path-prefix=${crates}= ${keepFeatures}`;
  const options = "--target web --profile wasm --mode no-install --no-opt --no-pack --out-name engine";
  const build = ["build", ...options.split(" "), "--out-dir", resolve("pkg"), folder];
  run(join(scripts, "tool"), ["wasm-pack", "--quiet", ...build]);
}

export const noticesOf = (crate) => run(join(scripts, "notices"), [crate, TARGET]);
