import { Secret } from "../../kube/builtin.ts";
import { isNamespaceName } from "../../kube/object.ts";
import { backoffMs } from "../../net/backoff.ts";
import { REVOKE_NOW, ROTATE_AT, SHARE_WITH } from "../annotations.ts";
import { isTerminating } from "../namespaces.ts";
import { waiting } from "../resource/conditions.ts";
import { patternsIn } from "../secrets/name-patterns.ts";
import type { Drain } from "./drain.ts";
import { NEVER_PUBLISHED, type RotationStatus } from "./types.ts";

/** A tool that keeps emptying the Secret must not fill the service with credentials. */
const LOSS_BACKOFF = { firstMs: 1000, maxMs: 600_000 };

/** What a kind supplies to end a credential. */
export interface Revoker {
  /** Must succeed for one that is revoked already. Ends its sessions too. */
  revoke(id: string, reason: string): Promise<void>;
  hasSessions?(id: string): Promise<boolean>;
}

/** What a kind supplies to make a credential. */
export interface Issuer<Credential extends { readonly id: string }> {
  /** Stored in `status.minting`, so that a credential whose reply was lost can be found. */
  readonly intent?: object;
  issue(): Promise<Credential>;
  /** Signs in with it, as an application would. */
  verify(credential: Credential): Promise<void>;
  /** Puts it in the Secret, in one write that also tells its id. */
  publish(credential: Credential): Promise<void>;
}

/** Call this after each write. Pods that use an earlier name may hold any credential that still works. */
export function recordSecretName(status: RotationStatus, name: string): void {
  for (const credential of [status, ...(status.previous ?? [])]) {
    const former = new Set([...(credential.formerSecrets ?? []), status.secretName ?? name]);
    former.delete(name);
    credential.formerSecrets = former.size > 0 ? [...former] : undefined;
  }
  status.secretName = name;
}

/**
 * Replaces a credential: record the intent, issue, verify, publish, drain, revoke. The status names a
 * credential as current only once the Secret has it. So after a crash the Secret shows how far a
 * rotation got, and the kind either calls `promote` or revokes what was issued.
 */
export class Rotation {
  constructor(
    private readonly drain: Drain,
    private readonly revoker: Revoker,
  ) {}

  /** A value of `rotate-at` that has not been acted on. */
  get request(): string | undefined {
    const { metadata, status } = this.drain.resource;
    const value = metadata.annotations[ROTATE_AT];
    return value === status.lastHandledRotateAt ? undefined : value;
  }

  get command(): string {
    return `${this.drain.resource.kubectl("annotate")} --overwrite ${ROTATE_AT}="$(date)"`;
  }

  /** Why a working credential is to be replaced now, if it is. */
  reasonIfDue(): string | undefined {
    if (this.request) return "That was requested.";
    // Otherwise one forgotten pod would keep a growing number of credentials alive.
    return this.untilScheduledMs() <= 0 && !this.drain.isLate ? "That was scheduled." : undefined;
  }

  /** Throws while it is too soon to replace a credential that was lost. */
  async recordLoss(cause: string): Promise<void> {
    const { resource, context, type } = this.drain;
    const { status, metadata } = resource;
    if (await isTerminating(metadata.namespace, context))
      throw waiting("NamespaceTerminating", "The namespace is being deleted, with the Secret.");
    if (!status.issuedAt) return;
    // The Secret may have been put back to an older value, which newer pods then hold.
    for (const credential of status.previous ?? []) credential.changes = undefined;

    const ageMs = Math.max(0, Date.now() - Date.parse(status.issuedAt));
    const losses = ageMs > 2 * LOSS_BACKOFF.maxMs ? 1 : (status.losses ?? 0) + 1;
    const remainingMs = backoffMs(LOSS_BACKOFF, losses) - ageMs;
    if (remainingMs > 0 && !this.request) {
      const fix = "If another tool keeps changing it, stop that tool.";
      const message = `The ${type.noun} will be replaced shortly. ${cause} ${fix}`;
      throw waiting("Rotating", message, remainingMs);
    }
    status.losses = losses;
  }

  async rotate<Credential extends { readonly id: string }>(
    issuer: Issuer<Credential>,
    reason: string,
  ): Promise<void> {
    const { resource, context, type } = this.drain;
    const { status } = resource;
    await this.drain.beforePublish();
    status.minting = { ...issuer.intent, request: this.request };
    await resource.patchStatus();

    const credential = await issuer.issue();
    await issuer.verify(credential);
    await issuer.publish(credential);
    if (status.id) {
      const message = `Replaced the ${type.noun} ${status.id} with ${credential.id}. ${reason}`;
      context.log.info({ id: credential.id, reason }, `Rotated the ${type.noun}`);
      context.event({ type: "Normal", reason: "Rotated", message });
    }
    await this.promote(credential.id);
    await this.revokeDrained();
    this.untilScheduledMs();
  }

  /** Records that the Secret has this credential. The old one cannot be revoked before that is saved. */
  async promote(id: string): Promise<void> {
    const { resource } = this.drain;
    const { status } = resource;
    const now = new Date().toISOString();
    const { formerSecrets, sharedWith } = status;
    const replacedAt = status.issuedAt ? now : NEVER_PUBLISHED;
    const previous = [
      ...(status.previous ?? []).map((credential) => ({ replacedAt: now, ...credential })),
      ...(status.id ? [{ id: status.id, replacedAt, formerSecrets, sharedWith }] : []),
    ];
    status.previous = previous.length > 0 ? previous : undefined;
    status.id = id;
    status.issuedAt = now;
    status.formerSecrets = undefined;
    status.lastHandledRotateAt = status.minting?.request ?? status.lastHandledRotateAt;
    status.minting = undefined;
    await resource.patchStatus();
  }

  /** Revokes the replaced credentials that nothing holds, and reports on the others. */
  async revokeDrained(): Promise<void> {
    const { resource } = this.drain;
    const { status } = resource;
    for (const credential of status.previous ?? []) {
      const hasSessions = this.revoker.hasSessions?.bind(this.revoker, credential.id);
      const reason = await this.drain.reasonToRevoke(credential, { hasSessions });
      if (!reason) continue;
      await this.revoker.revoke(credential.id, reason);
      const left = status.previous?.filter(({ id }) => id !== credential.id);
      status.previous = left?.length ? left : undefined;
    }
    this.drain.report();
    this.settleRevokeRequest();
    await this.recordSharing();
  }

  /**
   * A request to revoke also covers a rotation that was requested with it. It covers no rotation that
   * was waiting already, and none of an object that came with both annotations, as from a backup.
   */
  private settleRevokeRequest(): void {
    const { status, metadata } = this.drain.resource;
    const isWithRotation = ![undefined, status.pendingRotateAt].includes(this.request);
    if (this.drain.isRevokeRequested && isWithRotation && status.issuedAt) return;
    status.lastHandledRevokeNow = metadata.annotations[REVOKE_NOW];
    status.pendingRotateAt = this.request;
  }

  /** A Secret that is deleted takes its grants with it, and its copies keep the credential. */
  private async recordSharing(): Promise<void> {
    const { resource, context } = this.drain;
    const { status, metadata } = resource;
    if (!status.secretName || status.minting) return;
    const name = { namespace: metadata.namespace, name: status.secretName };
    const secret = await context.get(Secret, name);
    if (!secret) return;
    const namespaces = patternsIn(secret.metadata.annotations[SHARE_WITH]).filter(
      (entry) => entry.includes("*") || isNamespaceName(entry),
    );
    status.sharedWith = namespaces.length > 0 ? namespaces : undefined;
  }

  /** Also requeues the object for that time. */
  private untilScheduledMs(): number {
    const { resource } = this.drain;
    const { everySeconds = Number.POSITIVE_INFINITY } = resource.spec.rotation ?? {};
    const ms = Date.parse(resource.status.issuedAt ?? "") + everySeconds * 1000 - Date.now();
    if (ms > 0) resource.requeueAfter(ms);
    return ms;
  }
}
