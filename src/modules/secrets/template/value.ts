import { isUtf8 } from "node:buffer";

/** Text, or bytes that are not UTF-8. */
export type Value = string | Buffer;

export function fromBytes(bytes: Buffer): Value {
  return isUtf8(bytes) ? bytes.toString() : bytes;
}

export function toBytes(value: Value): Buffer {
  return typeof value === "string" ? Buffer.from(value) : value;
}

export function fromBase64(encoded: string): Value {
  return fromBytes(Buffer.from(encoded, "base64"));
}

export function toBase64(value: Value): string {
  return toBytes(value).toString("base64");
}

export function isSameValue(a: Value, b: Value): boolean {
  return typeof a === "string" || typeof b === "string" ? a === b : a.equals(b);
}

/** Standard or URL-safe, padded or not, in lines or not. Undefined if it is none of these. */
export function decodeBase64(text: string): Buffer | undefined {
  const digits = text.replace(/\s/g, "").replace(/={1,2}$/, "");
  const isValid = /^[-\w+/]*$/.test(digits) && digits.length % 4 !== 1;
  return isValid ? Buffer.from(digits, "base64") : undefined;
}
