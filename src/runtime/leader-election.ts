import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { messageOf } from "../formats/messages.ts";
import { UserError } from "../formats/user-error.ts";
import { Lease } from "../kube/builtin.ts";
import type { Client } from "../kube/client.ts";
import { ForbiddenError, hasStatus } from "../kube/errors.ts";
import { keyOf, type ObjectName } from "../kube/object.ts";
import type { RequestOptions } from "../kube/transport.ts";
import { jittered, pause } from "../net/backoff.ts";
import type { Logger } from "./log.ts";

const MAX_RETRY_MS = 2000;
const LEASE_ADVICE =
  " The Lease lives in the pod's namespace, or outside a pod in the kubeconfig context's:" +
  " set that, or pass --no-leader-elect.";

export class LeaseLostError extends UserError {}

export interface LeaderElectionOptions {
  readonly lease: ObjectName;
  /** A leader gives up after two thirds of this without a renewal. */
  readonly durationSeconds: number;
  /** Labels and annotations, which the holder keeps on the Lease. */
  readonly metadata?: object;
}

/** Leader election on a Lease, compatible with client-go's. It never compares two hosts' clocks. */
export class LeaderElector {
  private readonly identity = `${hostname()}_${randomUUID()}`;
  private readonly log: Logger;
  private readonly renewDeadlineMs: number;
  private readonly retryMs: number;

  private lease: Lease | undefined;
  /** When we first saw the record as it is now. */
  private observedAt = 0;
  /** When the last attempt to take or renew the Lease began. */
  private attemptedAt = 0;
  /** Until when no other replica can have taken over. */
  private leadsUntil = Number.NEGATIVE_INFINITY;
  private failure: string | undefined = "the Lease has not been read yet";

  constructor(
    private readonly client: Client,
    private readonly options: LeaderElectionOptions,
    log: Logger,
  ) {
    this.log = log.child({ lease: keyOf(options.lease) });
    this.renewDeadlineMs = (options.durationSeconds * 1000 * 2) / 3;
    this.retryMs = Math.min(this.renewDeadlineMs / 5, MAX_RETRY_MS);
  }

  /** Why this replica could neither lead nor take over, if so. */
  get problem(): string | undefined {
    return this.failure;
  }

  /** Read from the clock, so that it is false at once in a process that was paused for too long. */
  get isLeading(): boolean {
    return performance.now() < this.leadsUntil;
  }

  /** Takes the Lease if it is free, and returns whether this replica leads. */
  async tryToAcquire(): Promise<boolean> {
    const leads = await this.attempt(this.renewDeadlineMs / 2);
    if (leads) this.log.info({ identity: this.identity }, "Became the leader");
    return leads;
  }

  /** Resolves when this replica leads, or when the signal aborts. */
  async standBy(signal: AbortSignal): Promise<void> {
    do await pause(jittered(this.retryMs), signal);
    while (!signal.aborted && !(await this.tryToAcquire()));
  }

  /** Renews until the signal aborts. Throws LeaseLostError if it cannot. */
  async hold(signal: AbortSignal): Promise<void> {
    for (;;) {
      // The interval counts from the start of the last attempt, so a slow renewal is followed at once by the next.
      await pause(msUntil(Math.min(this.attemptedAt + this.retryMs, this.leadsUntil)), signal);
      if (signal.aborted) return;
      if (this.isLeading)
        await this.attempt(Math.min(this.renewDeadlineMs / 2, msUntil(this.leadsUntil)));
      if (this.isLeading) continue;

      const holder = this.lease?.spec.holderIdentity;
      const cause = holder === this.identity ? "it was not renewed in time" : `${holder} holds it`;
      throw new LeaseLostError(
        `Lost the Lease ${keyOf(this.options.lease)}: ${this.failure ?? cause}. ` +
          "Stopping, so that two replicas never act at once.",
      );
    }
  }

  /** Lets a standby take over without waiting for the Lease to expire. */
  async release(): Promise<void> {
    if (!this.lease || !this.isLeading) return;
    this.leadsUntil = Number.NEGATIVE_INFINITY;
    const spec = { holderIdentity: "", leaseDurationSeconds: 1, renewTime: microTime() };
    const request = { timeoutMs: this.renewDeadlineMs / 2 };
    try {
      await this.write(this.lease, spec, request).catch(async (error: unknown) => {
        if (!hasStatus(error, 409)) throw error;
        // It has been edited, or the reply to a renewal was lost.
        const found = await this.client.get(Lease, this.options.lease, request);
        if (found?.spec.holderIdentity === this.identity) await this.write(found, spec, request);
      });
    } catch (error) {
      this.log.warn({ error: messageOf(error) }, "Cannot release the Lease; it will expire");
    }
  }

  private async attempt(timeoutMs: number): Promise<boolean> {
    this.attemptedAt = performance.now();
    const wasLeading = this.isLeading;
    try {
      // A signal, since it also bounds the waits that a busy server asks for.
      const isOurs = await this.claim({ signal: AbortSignal.timeout(Math.ceil(timeoutMs)) });
      // A reply after the deadline does not restore the leadership, since writes have already been refused.
      const holds = isOurs && (this.isLeading || !wasLeading);
      this.leadsUntil = holds ? this.attemptedAt + this.renewDeadlineMs : Number.NEGATIVE_INFINITY;
      this.failure = undefined;
      return holds;
    } catch (error) {
      // Another replica wrote first.
      if (hasStatus(error, 409)) return false;
      const failure = messageOf(error) + (error instanceof ForbiddenError ? LEASE_ADVICE : "");
      if (failure !== this.failure) this.log.error({ error: failure }, "Cannot use the Lease");
      this.failure = failure;
      return false;
    }
  }

  private async claim(request: RequestOptions): Promise<boolean> {
    if (await this.renew(request)) return true;
    const found = await this.client.get(Lease, this.options.lease, request);
    if (found) this.observe(found);
    // A Lease that was deleted under its holder still counts, until it would have expired.
    if (this.isHeldByAnother()) return false;

    const isOurs = found?.spec.holderIdentity === this.identity;
    const spec = {
      ...this.renewal(),
      ...(!isOurs && {
        acquireTime: microTime(),
        leaseTransitions: found ? found.spec.leaseTransitions + 1 : 0,
      }),
    };
    this.observe(await this.write(found, spec, request));
    return true;
  }

  /** With one request and no read first, which counts when the API server is slow. False if the Lease has changed. */
  private async renew(request: RequestOptions): Promise<boolean> {
    if (this.lease?.spec.holderIdentity !== this.identity) return false;
    try {
      this.observe(await this.write(this.lease, this.renewal(), request));
      return true;
    } catch (error) {
      if (hasStatus(error, 404, 409)) return false;
      throw error;
    }
  }

  private renewal(): object {
    const { durationSeconds: leaseDurationSeconds } = this.options;
    return { holderIdentity: this.identity, leaseDurationSeconds, renewTime: microTime() };
  }

  private isHeldByAnother(): boolean {
    if (!this.lease) return false;
    const { holderIdentity, leaseDurationSeconds } = this.lease.spec;
    const isFresh = performance.now() - this.observedAt < leaseDurationSeconds * 1000;
    return holderIdentity !== "" && holderIdentity !== this.identity && isFresh;
  }

  private observe(lease: Lease): void {
    const before = this.lease?.spec;
    const { holderIdentity: holder, renewTime } = lease.spec;
    this.lease = lease;
    if (before?.holderIdentity !== holder && holder !== "" && holder !== this.identity) {
      this.log.info({ leader: holder }, "Standing by");
    }
    if (before?.holderIdentity !== holder || before.renewTime !== renewTime) {
      this.observedAt = performance.now();
    }
  }

  private write(current: Lease | undefined, spec: object, request: RequestOptions): Promise<Lease> {
    const { namespace, name } = this.options.lease;
    if (!current) {
      return this.client.create(
        Lease,
        { namespace },
        { metadata: { ...this.options.metadata, name }, spec },
        request,
      );
    }
    const metadata = {
      ...this.options.metadata,
      resourceVersion: current.metadata.resourceVersion,
    };
    return this.client.patch(Lease, { namespace, name }, { metadata, spec }, request);
  }
}

function msUntil(time: number): number {
  return Math.max(0, Math.ceil(time - performance.now()));
}

/** The server insists on six decimals. */
function microTime(): string {
  return new Date().toISOString().replace("Z", "000Z");
}
