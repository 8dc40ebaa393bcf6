/** A story in a URL fragment: `#v1.` and its JSON, deflated, in base64url. */
import { deflateSync, inflateSync, strFromU8, strToU8 } from "fflate";
import * as v from "valibot";
import { MAX_LINKED_SIZE } from "./limits.ts";
import { Story } from "./story.ts";

export function toFragment(story: Story): string {
  const json = strToU8(JSON.stringify(story));
  if (json.length > MAX_LINKED_SIZE) {
    throw new Error(
      `A link holds up to ${MAX_LINKED_SIZE / 1000} KB of spec and data. Save this work as a file, under My work, and send that.`,
    );
  }
  const base64 = btoa(strFromU8(deflateSync(json, { level: 9 }), true));
  return `#v1.${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/** Returns nothing for a fragment that is not a link to a story. */
export function fromFragment(fragment: string): Story | undefined {
  const match = /^#v(\d+)\.(.*)$/.exec(fragment);
  if (!match) return undefined;
  const [, version, payload] = match;
  if (version !== "1") {
    throw new Error(`This link has format ${version}, which this playground is too old to read.`);
  }
  try {
    const deflated = strToU8(atob(payload.replaceAll("-", "+").replaceAll("_", "/")), true);
    // A fixed buffer cuts short a link that would inflate past the limit.
    const json = inflateSync(deflated, { out: new Uint8Array(MAX_LINKED_SIZE) });
    return v.parse(Story, JSON.parse(strFromU8(json)));
  } catch (cause) {
    throw new Error("This link is damaged or was cut short. Ask for it again.", { cause });
  }
}
