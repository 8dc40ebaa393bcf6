/** The entry for bundlers that target Node. They take the engine into the bundle, where no file lies beside it. */
import bytes from "./engine.wasm" with { type: "bytes" };
import { initSync } from "../pkg/engine.js";

initSync({ module: bytes });

export * from "./index.js";
