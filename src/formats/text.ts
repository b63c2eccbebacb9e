import { createReadStream } from "node:fs";
import type { Readable } from "node:stream";
import { codeOf, messageOf } from "./messages.ts";
import { FileError } from "./user-error.ts";

const MAX_FILE_BYTES = 64 * 2 ** 20;

export interface TextFile {
  readonly name: string;
  /** The content, with no byte order mark and with `\n` for every line end. */
  readonly text: string;
  /** Some bytes were not valid in its encoding, and stand in the text as U+FFFD. */
  readonly lossy: boolean;
}

export function readTextFile(path: string, maxBytes = MAX_FILE_BYTES): Promise<TextFile> {
  return readText(path, createReadStream(path), maxBytes);
}

export async function readText(
  name: string,
  input: Readable,
  maxBytes = MAX_FILE_BYTES,
): Promise<TextFile> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of input) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > maxBytes) throw new Error(`it is over ${maxBytes / 2 ** 20} MiB; split it`);
    }
  } catch (error) {
    const cause = codeOf(error) === "ENOENT" ? "there is no such file" : messageOf(error);
    throw new FileError({ file: name }, `cannot be read: ${cause}.`);
  }
  return decodeText(name, Buffer.concat(chunks));
}

export function decodeText(name: string, bytes: Uint8Array): TextFile {
  const encoding = sniffEncoding(bytes);
  const decoded = new TextDecoder(encoding).decode(bytes);
  if (decoded.includes("\0")) {
    throw new FileError({ file: name }, "is not UTF-8 or UTF-16 text. Save it as UTF-8.");
  }
  // Files joined with `cat` carry a byte order mark at the start of each part.
  const text = decoded.replace(/\r\n?/g, "\n").replace(/(^|\n)\ufeff+/g, "$1");
  return { name, text, lossy: decoded.includes("\ufffd") && !isValid(bytes, encoding) };
}

function isValid(bytes: Uint8Array, encoding: string): boolean {
  try {
    new TextDecoder(encoding, { fatal: true }).decode(bytes);
    return true;
  } catch {
    return false;
  }
}

function sniffEncoding([first, second]: Uint8Array): string {
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return "utf-16le";
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return "utf-16be";
  return "utf-8";
}
