// The fields that every kind with a rotated credential has.
import * as z from "zod";
import { DataChange } from "../consumers/freshness.ts";
import { Time } from "../resource/conditions.ts";
import { CommonStatus } from "../resource/definition.ts";

const DEFAULT_OVERLAP_SECONDS = 600;

/** The type of the condition that is present while a replaced credential still works. */
export const DRAINING = "Draining";
/** The `replacedAt` of a credential that never reached the Secret, and that no pod can hold. */
export const NEVER_PUBLISHED = new Date(0).toISOString();

export const RotationPolicy = z.object({
  everySeconds: z
    .int()
    .min(60)
    .optional()
    .describe("Replace a credential of this age. Default: never."),
  overlapSeconds: z
    .int()
    .min(0)
    .optional()
    .describe(
      "The least time that a replaced credential keeps working. It is revoked once no pod can hold " +
        `it. 0 revokes it at once, whoever holds it. Default: ${DEFAULT_OVERLAP_SECONDS}.`,
    ),
});

export interface RotationSpec {
  readonly rotation?: z.infer<typeof RotationPolicy>;
}

export function overlapMs({ rotation }: RotationSpec): number {
  return (rotation?.overlapSeconds ?? DEFAULT_OVERLAP_SECONDS) * 1000;
}

const FormerSecrets = z
  .array(z.string())
  .optional()
  .describe("Secrets that got it under an earlier spec.secretName, and are no longer updated.");

const SharedWith = z
  .array(z.string())
  .optional()
  .describe("The namespaces and patterns that its Secret was last shared with.");

export const ReplacedCredential = z.object({
  id: z.string().describe("Its id in the service."),
  replacedAt: Time.optional().describe("When its overlap began. Without it, at the next rotation."),
  formerSecrets: FormerSecrets,
  sharedWith: SharedWith,
  changes: z
    .record(z.string(), DataChange)
    .optional()
    .describe("When each Secret, by uid, got a newer value. Older pods may hold this one."),
});
export type ReplacedCredential = z.infer<typeof ReplacedCredential>;

export const HolderStatus = z.object({
  kind: z.string().describe("Such as Deployment, Job, Pod or Secret."),
  name: z.string().describe("Its name, in this namespace."),
  pods: z.array(z.string()).optional().describe("Some of its pods that may hold the credential."),
  fix: z.string().describe("What makes it drop the credential."),
});
export type HolderStatus = z.infer<typeof HolderStatus>;

export const RotationIntent = z.object({
  request: z.string().optional().describe("The value of chandler.dev/rotate-at that it answers."),
});

export const ROTATION_STATUS_FIELDS = {
  secretName: z.string().optional().describe("The Secret that has the credential."),
  formerSecrets: FormerSecrets,
  sharedWith: SharedWith,
  issuedAt: Time.optional().describe("When the credential was put in the Secret."),
  minting: RotationIntent.optional().describe(
    "Set from just before a new credential is requested until it is in the Secret.",
  ),
  previous: z
    .array(ReplacedCredential)
    .optional()
    .describe("Replaced credentials that have yet to be revoked."),
  holders: z
    .array(HolderStatus)
    .optional()
    .describe("The first 20 objects of this namespace that may hold a replaced credential."),
  losses: z.int().optional().describe("How often in a row a new credential was soon lost."),
  lastHandledRotateAt: z
    .string()
    .optional()
    .describe("The last value of the annotation chandler.dev/rotate-at that was acted on."),
  pendingRotateAt: z
    .string()
    .optional()
    .describe("A value of that annotation that waits. A later revoke-now does not apply to it."),
  lastHandledRevokeNow: z
    .string()
    .optional()
    .describe("The last value of the annotation chandler.dev/revoke-now that was acted on."),
};

export const RotationStatus = CommonStatus.extend({
  id: z.string().optional(),
  ...ROTATION_STATUS_FIELDS,
});
export type RotationStatus = z.infer<typeof RotationStatus>;
