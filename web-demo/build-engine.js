/** Builds the crate in engine/ into pkg/. */
import { writeFileSync } from "node:fs";
import { compileCrate, noticesOf } from "../scripts/lib/wasm.js";

process.chdir(import.meta.dirname);
compileCrate("engine");
writeFileSync("pkg/THIRD-PARTY-NOTICES.txt", noticesOf("scd2-playground"));
