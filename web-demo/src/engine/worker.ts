import { expose } from "comlink";
import init from "../../pkg/engine.js";
import wasm from "../../pkg/engine_bg.wasm?url";
import { contentsOf } from "../story/bytes.ts";
import type { FirstStory } from "../story/format-1/story.ts";
import { Session } from "./session.ts";

// Awaiting this here would lose the messages that are sent meanwhile.
const session = init({ module_or_path: wasm }).then(() => new Session());

type Args<Name extends keyof Session> = Parameters<Session[Name]>;

const engine = {
  read: async (...args: Args<"read">) => (await session).read(...args),
  advance: async () => (await session).advance(),
  page: async (...args: Args<"page">) => (await session).page(...args),
  preview: async (...args: Args<"preview">) => (await session).preview(...args),
  export: async (...args: Args<"export">) => (await session).export(...args),
  firstRefusal: async (...args: Args<"firstRefusal">) => (await session).firstRefusal(...args),
  importSpec: async (...args: Args<"importSpec">) => (await session).importSpec(...args),
  readFile: async (file: File) => contentsOf(new Uint8Array(await file.arrayBuffer())),
  upgrade: async (story: FirstStory) => {
    const [{ upgrade }] = await Promise.all([import("../story/format-1/upgrade.ts"), session]);
    return upgrade(story);
  },
};

export type Engine = typeof engine;

expose(engine);
