import { Secret } from "../../kube/builtin.ts";
import { REVOKE_NOW } from "../annotations.ts";
import type { Holders } from "../consumers/holder-query.ts";
import { Poller } from "../controller/poller.ts";
import { isTerminating } from "../namespaces.ts";
import type { ReasonMessage } from "../resource/conditions.ts";
import type { ResourceScope } from "../resource/scope.ts";
import { type Blockers, isHeld, reportDrain } from "./blockers.ts";
import type { DrainContext, HolderTracker } from "./tracker.ts";
import {
  DRAINING,
  NEVER_PUBLISHED,
  overlapMs,
  type ReplacedCredential,
  type RotationSpec,
  type RotationStatus,
} from "./types.ts";

/** Keeps the status small. For further Secrets the time of their last write is used, which is never earlier. */
const MAX_STORED_CHANGES = 200;
const SESSION_POLL_MS = 2000;

export type RotatedResource = Pick<
  ResourceScope<RotationSpec, RotationStatus>,
  "metadata" | "spec" | "status" | "kubectl" | "requeueAfter" | "setCondition" | "patchStatus"
>;

export interface CredentialType {
  /** What messages call it, such as "token". */
  readonly noun: string;
  /** The keys of the Secret that change with it. */
  readonly keys: readonly string[];
}

export interface DrainCheck {
  /** Asked only once no pod holds the credential, since a pod can connect again. */
  hasSessions?(): Promise<boolean>;
  /** The object is being deleted, so no new value will come and no overlap applies. */
  readonly isFinal?: boolean;
}

/** Decides, within one reconcile, which replaced credentials may be revoked, and reports on the rest. */
export class Drain {
  /** By the credential's id. */
  private readonly blocked = new Map<string, Blockers>();

  constructor(
    readonly type: CredentialType,
    readonly resource: RotatedResource,
    readonly context: DrainContext,
    private readonly tracker: HolderTracker,
  ) {}

  /** Replaced credentials are to be revoked whoever holds them. */
  get isForced(): boolean {
    return overlapMs(this.resource.spec) === 0 || this.isRevokeRequested;
  }

  /** `revoke-now` has a value that has not been acted on. */
  get isRevokeRequested(): boolean {
    const { metadata, status } = this.resource;
    return ![undefined, status.lastHandledRevokeNow].includes(metadata.annotations[REVOKE_NOW]);
  }

  /** Something holds a credential whose overlap has ended. */
  get isLate(): boolean {
    return [...this.blocked.values()].some(({ overlapEndsAt }) => overlapEndsAt <= Date.now());
  }

  async beforePublish(): Promise<void> {
    if (!this.isForced)
      await this.tracker.watchPods(this.resource.metadata.namespace, this.context);
  }

  /** Why the credential may be revoked now. Undefined if it may not. */
  async reasonToRevoke(
    credential: ReplacedCredential,
    check: DrainCheck = {},
  ): Promise<string | undefined> {
    const { metadata, spec } = this.resource;
    const { id } = credential;
    if (!credential.replacedAt || this.blocked.has(id)) return undefined;
    if (credential.replacedAt === NEVER_PUBLISHED) return "It never reached the Secret.";
    if (this.isForced) return "Immediate revocation was requested.";
    if (metadata.deletionTimestamp && (await isTerminating(metadata.namespace, this.context)))
      return "Its namespace is being deleted.";

    const replacedAt = Date.parse(credential.replacedAt);
    const overlapEndsAt = replacedAt + (check.isFinal ? 0 : overlapMs(spec));
    const isOverlapOver = overlapEndsAt <= Date.now();
    const { holders, unknown } = await this.holdersOf(credential, check);
    const mayBeFree = isOverlapOver && holders.length + unknown.length === 0;
    const hasSessions = mayBeFree && ((await check.hasSessions?.()) ?? false);
    if (mayBeFree && !hasSessions) return "Nothing holds it any more.";
    if (hasSessions) {
      const haveEnded = async (): Promise<boolean> => !(await check.hasSessions?.());
      this.context.watch(new Poller(haveEnded, SESSION_POLL_MS));
    }
    this.blocked.set(id, { id, replacedAt, overlapEndsAt, holders, unknown, hasSessions });
    if (!isOverlapOver) this.resource.requeueAfter(overlapEndsAt - Date.now());
    return undefined;
  }

  /** Call this after every credential has been checked. Returns the condition that it has set. */
  report(): ReasonMessage | undefined {
    const { resource, context } = this;
    const all = [...this.blocked.values()];
    const subject = {
      noun: this.type.noun,
      namespace: resource.metadata.namespace,
      secretName: resource.status.secretName ?? "",
      revokeCommand: `${resource.kubectl("annotate")} --overwrite ${REVOKE_NOW}="$(date)"`,
    };
    const report = all.length > 0 ? reportDrain(all, subject, Date.now()) : undefined;
    resource.status.holders = report?.holders.length ? report.holders : undefined;
    resource.setCondition(DRAINING, report?.condition, this.isLate ? "Warning" : "Normal");
    if (all.some(isHeld)) resource.requeueAfter(this.tracker.follow(all, context));
    return report?.condition;
  }

  private async holdersOf(
    credential: ReplacedCredential,
    { isFinal }: DrainCheck,
  ): Promise<Holders> {
    const { metadata, status } = this.resource;
    const secret = { namespace: metadata.namespace, name: status.secretName ?? "" };
    const hasNewValue =
      !isFinal && status.issuedAt !== undefined && (await this.context.get(Secret, secret));
    const retired = [...(credential.formerSecrets ?? []), ...(hasNewValue ? [] : [secret.name])];
    const { changes, sharedWith } = credential;
    const { keys } = this.type;
    const found = await this.tracker.find({ secret, keys, retired, changes, sharedWith });
    const all = Object.entries({ ...changes, ...found.changes });
    if (hasNewValue) credential.changes = Object.fromEntries(all.slice(0, MAX_STORED_CHANGES));
    // A derived Secret will never get a new value, so only its pods are waited for.
    const holders = found.holders.filter(({ pods }) => !isFinal || pods.length > 0);
    return { ...found, holders };
  }
}
