/** A story in a URL fragment: `#v2.` and its JSON, deflated, in base64url. */
import { deflateSync, inflateSync, strFromU8, strToU8 } from "fflate";
import { base64Of } from "./bytes.ts";
import { MAX_LINKED_SIZE } from "./limits.ts";
import { isKnownVersion, parseStored, VERSION, type Stored } from "./stored.ts";
import type { Story } from "./story.ts";

export function toFragment(story: Story): string {
  const json = strToU8(JSON.stringify(story));
  if (json.length > MAX_LINKED_SIZE) {
    throw new Error(
      `A link holds up to ${MAX_LINKED_SIZE / 1000} KB of spec and data. Save this work as a file, under My work, and send that.`,
    );
  }
  const base64 = base64Of(deflateSync(json, { level: 9 }));
  return `#v${VERSION}.${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/** Returns nothing for a fragment that is not a link to a story. */
export function fromFragment(fragment: string): Stored | undefined {
  const match = /^#v(\d+)\.(.*)$/.exec(fragment);
  if (!match) return undefined;
  const [, version, payload] = match;
  if (!isKnownVersion(Number(version))) {
    throw new Error(`This link has format ${version}, which this playground is too old to read.`);
  }
  try {
    const deflated = strToU8(atob(payload.replaceAll("-", "+").replaceAll("_", "/")), true);
    // A fixed buffer cuts short a link that would inflate past the limit.
    const json = inflateSync(deflated, { out: new Uint8Array(MAX_LINKED_SIZE) });
    return parseStored(Number(version), JSON.parse(strFromU8(json)));
  } catch (cause) {
    throw new Error("This link is damaged or was cut short. Ask for it again.", { cause });
  }
}
