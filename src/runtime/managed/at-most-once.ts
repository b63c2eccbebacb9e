// Sending a request that is not idempotent, such as a create, so that a crash or a lost response never
// repeats it: persist the intent, send, and treat "not found" as final only after a grace period.
import type { CommonStatus } from "../resource/definition.ts";
import type { ResourceScope } from "../resource/scope.ts";

const POLL_MS = 3000;

/** The service certainly created nothing. After any other failure, the outcome is unknown. */
export interface CreateRejected {
  readonly refusal: Error;
}

/**
 * Since when this process has not known the outcome of each of an object's requests. A restart starts
 * the wait again, so that no two hosts' clocks are ever compared.
 */
export class GracePeriods {
  private readonly since = new Map<string, number>();
  /** The object's resource version when this process last read or wrote it. */
  private lastVersion: string | undefined;

  constructor(private readonly lengthMs: number) {}

  /**
   * Call this as a reconcile begins. If the object has changed, another process may have sent the
   * request again, so the waits start again.
   */
  follow(
    resource: Pick<ResourceScope<unknown, CommonStatus>, "metadata" | "afterStatusPatch">,
  ): void {
    if (resource.metadata.resourceVersion !== this.lastVersion) this.since.clear();
    const remember = (): void => {
      this.lastVersion = resource.metadata.resourceVersion;
      resource.afterStatusPatch(remember);
    };
    remember();
  }

  /** From when, by `performance.now()`, a result that the service does not show is taken to be absent. */
  endsAt(request: string): number {
    const since = this.since.get(request) ?? performance.now();
    this.since.set(request, since);
    return since + this.lengthMs;
  }

  /** The outcome is known, or a new request is about to be sent. */
  clear(request: string): void {
    this.since.delete(request);
  }
}

export interface SendSteps<T> {
  /** Persists the intent in the status. The write is guarded by the object's version. */
  recordIntent(): Promise<void>;
  request(): Promise<T | CreateRejected>;
  /** Takes the intent out of the status, because the request certainly had no effect. */
  onRejected(): void;
}

/** One of an object's requests that must not be sent twice. */
export class AtMostOnce {
  constructor(
    private readonly name: string,
    private readonly gracePeriods: GracePeriods,
    /** Whether the status shows the intent, and no outcome yet. */
    private readonly isRequested: () => boolean,
  ) {}

  /** If the outcome is unknown, this throws and the intent stays in the status. */
  async send<T extends object>({ recordIntent, request, onRejected }: SendSteps<T>): Promise<T> {
    await recordIntent();
    this.settle();
    const result = await request();
    if (!isRejected(result)) return result;
    onRejected();
    throw result.refusal;
  }

  /** Looks for the request's result. While `isPending`, finding nothing does not prove that there is none. */
  async find<T>(
    lookup: (isPending: boolean) => Promise<T>,
  ): Promise<{ readonly found: T; readonly isPending: boolean }> {
    // Decided first, since a slow lookup may begin within the grace period and end after it.
    const isPending = this.isRequested() && performance.now() < this.gracePeriodEnd;
    return { found: await lookup(isPending), isPending };
  }

  /** By `performance.now()`. Reading it starts the grace period. */
  get gracePeriodEnd(): number {
    return this.gracePeriods.endsAt(this.name);
  }

  /** When to look again for a pending request. */
  get retryAfterMs(): number {
    return Math.min(POLL_MS, Math.max(1, this.gracePeriodEnd - performance.now()));
  }

  /** The outcome is known. */
  settle(): void {
    this.gracePeriods.clear(this.name);
  }
}

function isRejected(result: object): result is CreateRejected {
  return "refusal" in result;
}
