import { X509Certificate } from "node:crypto";
import { own } from "../formats/json.ts";
import { decodeText } from "../formats/text.ts";
import type { Secret } from "../kube/builtin.ts";
import type { OwnerReference } from "../kube/object.ts";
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

/** Whether a value in base64 is empty, or the `{}` that a Secret for a registry has to be made with. */
export function isPlaceholder(encoded: string): boolean {
  return encoded === "" || encoded === "e30=";
}

/** The ExternalSecret that owns a Secret. It clears foreign keys, so Chandler composes none there. */
export function externalSecretAmong(
  owners: readonly Pick<OwnerReference, "apiVersion" | "kind" | "name">[] = [],
): string | undefined {
  return owners.find(
    ({ apiVersion, kind }) =>
      kind === "ExternalSecret" && apiVersion.startsWith("external-secrets.io/"),
  )?.name;
}
