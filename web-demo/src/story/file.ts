/** A story in a file, for work that is too large for a link. */
import * as v from "valibot";
import { MAX_DATA_SIZE, TOO_MUCH_DATA } from "./limits.ts";
import { isKnownVersion, parseStored, VERSION, type Stored } from "./stored.ts";
import { dataSize, type Story } from "./story.ts";

export const EXTENSION = ".scd2";

const FORMAT = "scd2-playground";
const Envelope = v.object({ format: v.literal(FORMAT), version: v.number(), story: v.unknown() });

// JSON spends up to six bytes on a character.
const MAX_FILE_SIZE = 7 * MAX_DATA_SIZE;

export const toFile = (story: Story): string => JSON.stringify({ format: FORMAT, version: VERSION, story });

export async function fromFile(file: File): Promise<Stored> {
  if (file.size > MAX_FILE_SIZE) throw new Error(TOO_MUCH_DATA);
  const text = await file.text();
  const intact = <Value>(read: () => Value): Value => {
    try {
      return read();
    } catch (cause) {
      throw new Error(`${file.name} is damaged, or is not work saved by the playground.`, { cause });
    }
  };
  const envelope = intact(() => v.parse(Envelope, JSON.parse(text)));
  if (!isKnownVersion(envelope.version)) {
    throw new Error(`${file.name} has format ${envelope.version}, which this playground is too old to read.`);
  }
  const stored = intact(() => parseStored(envelope.version, envelope.story));
  if (dataSize(stored.story.steps) > MAX_DATA_SIZE) throw new Error(TOO_MUCH_DATA);
  return stored;
}
