const UNRESERVED = /^[-\w.~]*$/;
const HEX = "0123456789ABCDEF";

/** Leaves only RFC 3986's unreserved characters, so the result is safe in any part of a URL. */
export function percentEncode(value: string | Buffer): string {
  if (typeof value === "string" && UNRESERVED.test(value)) return value;
  const bytes = Buffer.from(value);
  const encoded = Buffer.alloc(bytes.length * 3);
  let length = 0;
  for (const byte of bytes) {
    if (UNRESERVED.test(String.fromCharCode(byte))) {
      encoded[length++] = byte;
    } else {
      encoded[length++] = 0x25;
      encoded[length++] = HEX.charCodeAt(byte >> 4);
      encoded[length++] = HEX.charCodeAt(byte & 15);
    }
  }
  return encoded.toString("latin1", 0, length);
}
