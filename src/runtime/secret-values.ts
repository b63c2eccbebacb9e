import { X509Certificate } from "node:crypto";
import { own } from "../formats/json.ts";
import { decodeText } from "../formats/text.ts";
import type { Secret } from "../kube/builtin.ts";
import { stalled } from "./conditions.ts";

/** A key's text, however the file that it came from was saved. Empty if it is absent or no text. */
export function textOf(secret: Secret, key: string): string {
  try {
    return decodeText(key, Buffer.from(own(secret.data, key) ?? "", "base64")).text.trim();
  } catch {
    return "";
  }
}

/** The certificates in a PEM text, and nothing else of it. */
export function certificatesIn(pem: string, where: string): string {
  const blocks = pem.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
  try {
    const clean = blocks.map((block) => block.replace(/[ \t\r]*\n\s*/g, "\n"));
    if (clean.length > 0) return clean.map((block) => String(new X509Certificate(block))).join("");
  } catch {
    // The same cure as for none at all.
  }
  const cure = 'Give it as PEM text, from "-----BEGIN CERTIFICATE-----", and not in base64.';
  throw stalled("InvalidCA", `${where} has no valid certificate. ${cure}`);
}
