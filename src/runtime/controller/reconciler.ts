import type { Index } from "../../formats/indexed-map.ts";
import type { ApiResource, Kind } from "../../kube/kind.ts";
import type { KubeObject, ObjectName } from "../../kube/object.ts";
import type { Backoff } from "../../net/backoff.ts";
import type { EventInput } from "../events/correlator.ts";
import type { Logger } from "../log.ts";
import type { StatusState } from "../resource/reasons.ts";
import type { SecretClaims } from "../secrets/name-claims.ts";
import type { EventSource } from "./event-source.ts";

/** How a reconcile ended. One that throws is reported, and retried with back-off. */
export interface ReconcileResult {
  /** Run again after this long, if nothing enqueues the object sooner. */
  readonly requeueAfterMs?: number;
  /** The reconcile failed, and has reported that itself. It is retried with back-off, no sooner than the above. */
  readonly failed?: boolean;
}

export interface MergePatch {
  readonly metadata?: object;
  readonly [field: string]: unknown;
}

/** A reconciler's access to the cluster, for one reconcile of one object. */
export interface ReconcileContext<ObjectState> {
  readonly log: Logger;
  /** Kept between reconciles, and lost when the object goes or the operator restarts. */
  readonly state: ObjectState;
  /** Shared by all controllers. */
  readonly secretClaims: SecretClaims;

  /**
   * Reads from the cache. Any later change to that object, even its creation, enqueues this one. Throws
   * NamespaceForbiddenError for a namespace that the operator neither serves nor may read.
   */
  get<T extends KubeObject>(kind: Kind<T>, name: ObjectName): Promise<T | undefined>;

  /** A namespace's objects of a kind that has a controller. Watched likewise. */
  list<T extends KubeObject>(kind: Kind<T>, namespace: string): Promise<T[]>;

  /** Those of one namespace, or else of all. Not watched, since any object's change would enqueue this one. */
  listAllNamespaces<T extends KubeObject>(kind: Kind<T>, namespace?: string): Promise<T[]>;

  /** Likewise, those for which an index gives this text. Use it where each of many objects would list all the others. */
  findByIndex<T extends KubeObject>(
    kind: Kind<T>,
    index: Index<T>,
    text: string,
    namespace?: string,
  ): Promise<T[]>;

  /** Whether this operator reconciles the objects of a namespace. */
  serves(namespace: string): boolean;

  /** Enqueues this object whenever the source notifies that key. */
  watch(source: EventSource, key?: string): void;

  /** Reads from the server, for fields that the cache does not keep. Nothing is watched. */
  getUncached<T>(kind: Kind<T>, name: ObjectName): Promise<T | undefined>;

  /** Likewise, the object being reconciled. Undefined if it has gone. */
  getSelfUncached<T extends KubeObject>(kind: Kind<T>): Promise<T | undefined>;

  /** Likewise, those of a namespace that have some labels. */
  listUncached<T>(kind: Kind<T>, namespace: string, labelSelector: string): Promise<T[]>;

  /** Asks the server whether the CRD of a custom kind is being deleted. */
  isCrdTerminating(kind: ApiResource): Promise<boolean>;

  /** Changes an object only if it is still as given. Otherwise the reconcile ends and runs again. */
  patch<T extends KubeObject>(
    kind: Kind<T>,
    object: T,
    patch: MergePatch,
    subresource?: "status",
  ): Promise<T>;

  create<T extends KubeObject>(kind: Kind<T>, namespace: string, object: object): Promise<T>;

  /** A create that the server checks, and does not carry out. */
  dryRunCreate<T>(kind: Kind<T>, namespace: string, object: object): Promise<void>;

  delete<T extends KubeObject>(kind: Kind<T>, object: T): Promise<void>;

  /** Leaves an object that has changed since it was read. That change is yet to come from the watch. */
  deleteIfUnchanged<T extends KubeObject>(kind: Kind<T>, object: T): Promise<void>;

  /** Throws unless this replica leads. Call it at the last moment before a write to anything else. */
  readonly assertLeading: () => void;

  /** Records an Event on the object being reconciled. */
  event(input: EventInput): void;
}

/** Level-triggered: it is told what the object is now, and never why it was enqueued. */
export interface Reconciler<T extends KubeObject, ObjectState> {
  readonly name: string;
  readonly kind: Kind<T>;
  /** How many reconciles run at once. Slow ones of other namespaces do not count: see `Workers`. */
  readonly workers: number;
  readonly retry?: Backoff;
  /** Its kind is not watched until something else needs it. */
  readonly isLazy?: boolean;
  /** Objects that no reconciler selects or reads are not kept in memory. */
  selects(object: T): boolean;
  /** For the metrics, by what the object itself says. */
  stateOf?(object: T): StatusState;
  newState(): ObjectState;
  reconcile(object: T, context: ReconcileContext<ObjectState>): Promise<ReconcileResult>;
}
