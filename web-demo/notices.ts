import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Plugin } from "vite";

interface Package {
  name: string;
  version: string;
  license: string;
  path: string;
}

const FILE = "THIRD-PARTY-NOTICES.txt";

function notice({ name, version, license, path }: Package): string {
  const files = readdirSync(path).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  const texts = files.map((file) => readFileSync(join(path, file), "utf8").trim());
  return ["=".repeat(80), `${name} ${version}: ${license}`, "-".repeat(80), ...texts, ""].join("\n");
}

/** Adds the page's libraries and fonts to the engine's notices. Vite's own list sees no worker or stylesheet. */
export const notices: Plugin = {
  name: "notices",
  generateBundle() {
    const query = ["query", "#scd2-playground .prod:not(.workspace):not(#typescript)"];
    const root = join(import.meta.dirname, "..");
    const packages = JSON.parse(execFileSync("npm", query, { cwd: root, encoding: "utf8" })) as Package[];
    const engine = readFileSync(join(root, "web-demo/pkg", FILE), "utf8");
    this.emitFile({ type: "asset", fileName: FILE, source: [engine, ...packages.map(notice)].join("\n") });
  },
};
