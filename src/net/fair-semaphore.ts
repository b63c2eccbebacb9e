export interface Claim {
  /** Whose share it counts against, such as a namespace. */
  readonly owner: string;
  /** 1 by default. More than an owner's share counts as all of that share. */
  readonly weight?: number;
  /** Ends the wait. */
  readonly signal?: AbortSignal;
}

interface Waiter {
  readonly weight: number;
  readonly admit: () => void;
}

/**
 * A weighted semaphore in which owners take turns and none holds more than its share. A claim that
 * does not fit holds up only its own owner's. Nobody may wait for a claim while holding
 * another of the same semaphore.
 */
export class FairSemaphore {
  private used = 0;
  private readonly held = new Map<string, number>();
  /** The owner that has waited longest comes first. */
  private readonly waiting = new Map<string, Set<Waiter>>();

  constructor(
    private readonly capacity: number,
    private readonly share = capacity,
  ) {}

  async run<T>(claim: Claim, work: () => Promise<T>): Promise<T> {
    const release = await this.acquire(claim);
    try {
      return await work();
    } finally {
      release();
    }
  }

  /** As `acquire`, but undefined if it would have to wait. */
  tryAcquire(owner: string, weight: number): (() => void) | undefined {
    if (!this.fits(owner, weight)) return undefined;
    this.count(owner, weight);
    return () => this.release(owner, weight);
  }

  /** Resolves to the function that gives the claim back, which must be called once. */
  acquire({ owner, weight: wanted = 1, signal }: Claim): Promise<() => void> {
    const weight = Math.min(Math.ceil(wanted), this.share);
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const queue = this.waiting.get(owner) ?? new Set<Waiter>();
      const abort = (): void => {
        queue.delete(waiter);
        if (queue.size === 0) this.waiting.delete(owner);
        reject(signal?.reason);
        this.admitWaiters();
      };
      const admit = (): void => {
        signal?.removeEventListener("abort", abort);
        resolve(() => this.release(owner, weight));
      };
      const waiter = { weight, admit };
      signal?.addEventListener("abort", abort, { once: true });
      this.waiting.set(owner, queue.add(waiter));
      this.admitWaiters();
    });
  }

  private release(owner: string, weight: number): void {
    this.count(owner, -weight);
    this.sendToBack(owner);
    this.admitWaiters();
  }

  private admitWaiters(): void {
    // An owner that is sent to the back comes up again in this same loop.
    for (const [owner, queue] of this.waiting) {
      const [next] = queue;
      if (!next || !this.fits(owner, next.weight)) continue;
      queue.delete(next);
      this.count(owner, next.weight);
      this.sendToBack(owner);
      next.admit();
    }
  }

  private fits(owner: string, weight: number): boolean {
    return (
      this.used + weight <= this.capacity && (this.held.get(owner) ?? 0) + weight <= this.share
    );
  }

  private sendToBack(owner: string): void {
    const queue = this.waiting.get(owner);
    this.waiting.delete(owner);
    if (queue?.size) this.waiting.set(owner, queue);
  }

  private count(owner: string, change: number): void {
    const held = (this.held.get(owner) ?? 0) + change;
    this.used += change;
    if (held > 0) this.held.set(owner, held);
    else this.held.delete(owner);
  }
}
