// Values that people put in Secrets and ConfigMaps from files, which editors save in several ways.
import { decodeText } from "../../formats/text.ts";

/** The text in base64 data, with no mark and `\n` for each line end. Undefined if it is none. */
export function savedText(encoded: string): string | undefined {
  try {
    const { text, lossy } = decodeText("", Buffer.from(encoded, "base64"));
    return lossy ? undefined : text;
  } catch {
    return undefined;
  }
}

export function hasUtf16Mark(encoded: string): boolean {
  return /^(fffe|feff)/.test(startOf(encoded).toString("hex"));
}

/** Without a mark, one byte of a first character in ASCII is zero. */
export function seemsUtf16(encoded: string): boolean {
  return hasUtf16Mark(encoded) || startOf(encoded).includes(0);
}

function startOf(encoded: string): Buffer {
  return Buffer.from(encoded.slice(0, 4), "base64").subarray(0, 2);
}
