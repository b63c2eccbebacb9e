// What the module that composes Secrets and the one that waits for them must agree on.
import type { OwnerReference } from "../kube/object.ts";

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
