import type { Kind } from "../kube/kind.ts";
import type { KubeObject, ObjectName } from "../kube/object.ts";
import type { Notice } from "./event-limiter.ts";
import type { Logger } from "./log.ts";

/** How a pass ended. A pass that throws is reported, and tried again with back-off. */
export interface Outcome {
  /** Run again after this long, if nothing wakes the object sooner. */
  readonly requeueAfterMs?: number;
}

export interface MergePatch {
  readonly metadata?: object;
  readonly [field: string]: unknown;
}

/** A reconciler's view of the cluster, for one pass over one object. */
export interface Context<Memory> {
  readonly log: Logger;
  /** Kept between passes, and lost when the object goes or the operator restarts. */
  readonly memory: Memory;

  /** Reads from the cache. Any later change to that object, even its creation, wakes this one. */
  get<T extends KubeObject>(kind: Kind<T>, name: ObjectName): Promise<T | undefined>;

  /** Reads from the server, for fields that the cache does not keep. Nothing is watched. */
  fetch<T>(kind: Kind<T>, name: ObjectName): Promise<T | undefined>;

  /** Changes an object only if it is still as given. Otherwise the pass ends and runs again. */
  patch<T extends KubeObject>(kind: Kind<T>, object: T, patch: MergePatch): Promise<T>;

  /** Records an Event on the object being reconciled. */
  event(notice: Notice): void;
}

/** Level-triggered: it is told what the object is now, and never why it was woken. */
export interface Reconciler<T extends KubeObject, Memory> {
  readonly name: string;
  readonly kind: Kind<T>;
  readonly workers: number;
  /** Objects that no reconciler selects or reads are not kept in memory. */
  selects(object: T): boolean;
  newMemory(): Memory;
  reconcile(object: T, context: Context<Memory>): Promise<Outcome>;
}
