import { createHmac, randomBytes } from "node:crypto";
import { Secret } from "../kube/builtin.ts";
import type { Metadata } from "../kube/object.ts";
import { stalled } from "./conditions.ts";
import type { Context } from "./reconciler.ts";

export const KEY_SECRET = "chandler-key";
const KEY_BYTES = 32;

/**
 * A digest of secret data that is fit to be seen, since without the namespace's key it does not let
 * a short value be guessed. It holds for one object and one key.
 */
export type KeyedDigest = (...parts: unknown[]) => string;

/** The key is made on demand. */
export async function digestFor(
  subject: Metadata,
  context: Context<unknown>,
): Promise<KeyedDigest> {
  const { namespace } = subject;
  const secret =
    (await context.get(Secret, { namespace, name: KEY_SECRET })) ??
    (await context.create(Secret, namespace, {
      metadata: { name: KEY_SECRET },
      data: { key: randomBytes(KEY_BYTES).toString("base64") },
    }));
  const digest = digestWith(secret, subject);
  if (digest) return digest;
  const cause = `The Secret ${KEY_SECRET} has no key of ${KEY_BYTES} bytes.`;
  throw stalled("InvalidKey", `${cause} Delete it, and Chandler makes another.`);
}

/** Undefined if the Secret has no usable key. */
export function digestWith(secret: Secret, { uid }: Metadata): KeyedDigest | undefined {
  const key = Buffer.from(secret.data.key ?? "", "base64");
  if (key.length < KEY_BYTES) return undefined;
  return (...parts) => {
    const covered = JSON.stringify([uid, secret.metadata.uid, ...parts]);
    return createHmac("sha256", key).update(covered).digest("hex").slice(0, 16);
  };
}
