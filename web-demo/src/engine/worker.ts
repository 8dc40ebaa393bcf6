import { expose } from "comlink";
import type { Session } from "./session.ts";

// A static import would wait for the wasm, and messages sent meanwhile would be lost.
const session = import("./session.ts").then(({ Session }) => new Session());

type Args<Name extends keyof Session> = Parameters<Session[Name]>;

const engine = {
  read: async (...args: Args<"read">) => (await session).read(...args),
  advance: async () => (await session).advance(),
  page: async (...args: Args<"page">) => (await session).page(...args),
  export: async (...args: Args<"export">) => (await session).export(...args),
  firstRefusal: async (...args: Args<"firstRefusal">) => (await session).firstRefusal(...args),
  importSpec: async (...args: Args<"importSpec">) => (await session).importSpec(...args),
  // Its libraries are large, and most visits need none of them.
  readFile: async (file: File) => (await import("../read/file.ts")).readFile(file),
};

export type Engine = typeof engine;

expose(engine);
