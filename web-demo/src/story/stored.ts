/** A story as a link, a file or the browser keeps it, in any format. */
import * as v from "valibot";
import { FirstStory } from "./format-1/story.ts";
import { Story } from "./story.ts";

export const VERSION = 2;

const Stored = v.variant("version", [
  v.object({ version: v.literal(1), story: FirstStory }),
  v.object({ version: v.literal(VERSION), story: Story }),
]);

export type Stored = v.InferOutput<typeof Stored>;

export const isKnownVersion = (version: number) => version === 1 || version === VERSION;

/** Throws if it has the wrong shape. */
export const parseStored = (version: number, story: unknown): Stored => v.parse(Stored, { version, story });
