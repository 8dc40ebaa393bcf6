/** A file's bytes, as a sheet keeps them. */
import { strFromU8, strToU8 } from "fflate";
import type { Sheet } from "./story.ts";

export const base64Of = (bytes: Uint8Array) => btoa(strFromU8(bytes, true));

/** Text that an editor can hold stays text. Any other file stays whole, for the engine to decode. */
export function contentsOf(bytes: Uint8Array): Pick<Sheet, "text" | "base64"> {
  const text = new TextDecoder().decode(bytes);
  return /[\0\uFFFD]/.test(text) ? { text: "", base64: base64Of(bytes) } : { text };
}

export const bytesOf = ({ text, base64 }: Sheet): Uint8Array =>
  base64 === undefined ? new TextEncoder().encode(text) : strToU8(atob(base64), true);
