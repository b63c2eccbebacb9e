// Creates, updates and repairs one copy that is wanted.
import { isDeepStrictEqual } from "node:util";
import { hasStatus } from "../../../kube/errors.ts";
import { keyOf } from "../../../kube/object.ts";
import { CONFIG_KINDS, type ConfigObject } from "../../../runtime/consumers/pod-refs.ts";
import type { ManagerDeps } from "../../../runtime/controller/context.ts";
import type { ReconcileContext } from "../../../runtime/controller/reconciler.ts";
import { DriftLimiter } from "../../../runtime/drift-limiter.ts";
import type { DataObjectRef } from "../data-object.ts";
import {
  type DesiredCopy,
  hasDesiredData,
  hasDesiredType,
  newCopy,
  patchFor,
} from "./desired-copy.ts";
import { BEING_DELETED, CONTESTED, IMMUTABLE, type Obstacle } from "./obstacles.ts";
import type { ReplicationIndex } from "./replication-index.ts";
import { isAwaitingComposition, type ReplicationSource } from "./source.ts";

/** What is remembered of one copy between reconciles. */
export interface CopyState {
  /** What the copy last was. A write that only restores this is a repair. */
  applied?: DesiredCopy;
  limiter?: DriftLimiter;
  isContested?: boolean;
  /** Why it has no source, and since when, by `performance.now()`. */
  unwanted?: { readonly cause: string; readonly since: number };
  /** Whether Chandler wrote this version of an unwanted copy, which takes a request to find out. */
  authorship?: { readonly resourceVersion: string; readonly isChandler: boolean };
  /** The last that was logged. */
  failure?: string;
}

export interface CopyScope extends Pick<ManagerDeps, "events" | "pods" | "log"> {
  readonly ref: DataObjectRef;
  readonly state: CopyState;
  readonly context: ReconcileContext<unknown>;
  readonly index: Pick<ReplicationIndex, "whilePatching">;
}

export interface CopyResult {
  readonly obstacle?: Obstacle;
  readonly requeueAfterMs?: number;
}

export async function writeCopy(
  source: ReplicationSource,
  copy: ConfigObject | undefined,
  scope: CopyScope,
): Promise<CopyResult> {
  const { state, context, ref } = scope;
  const { desired } = source;
  state.unwanted = undefined;
  if (!desired || (await isAwaitingComposition(source, (kind, name) => context.get(kind, name))))
    return {};
  if (copy?.metadata.deletionTimestamp) return { obstacle: BEING_DELETED };
  if (copy?.immutable && !hasDesiredData(copy, desired)) return { obstacle: IMMUTABLE };

  const now = performance.now();
  const write = writeFor(copy, desired, scope);
  if (write && isDeepStrictEqual(state.applied, desired)) {
    state.limiter ??= new DriftLimiter();
    const waitMs = state.limiter.waitMs(now);
    if (waitMs > 0) return { obstacle: CONTESTED, requeueAfterMs: waitMs };
    const { metadata } = await write();
    state.isContested = state.limiter.isFlapping(now);
    state.limiter.repaired(now);
    const message = `Put back the copy of ${keyOf(desired.source)}. To change it, edit that source.`;
    scope.events.record(CONFIG_KINDS[ref.kind], metadata, {
      type: "Normal",
      reason: "Repaired",
      message,
    });
  } else if (write) {
    await write();
    scope.log.debug({ source: source.id, namespace: ref.namespace }, "Wrote a copy");
  }
  state.applied = desired;
  state.failure = undefined;
  const contestedForMs = state.isContested && state.limiter?.resetsInMs(now);
  return contestedForMs ? { obstacle: CONTESTED, requeueAfterMs: contestedForMs } : {};
}

/** Undefined if the copy is right. */
function writeFor(
  copy: ConfigObject | undefined,
  desired: DesiredCopy,
  { ref, context, index }: CopyScope,
): (() => Promise<ConfigObject>) | undefined {
  const kind = CONFIG_KINDS[ref.kind];
  const create = (): Promise<ConfigObject> => context.create(kind, ref.namespace, newCopy(desired));
  if (!copy) return create;
  if (hasDesiredType(copy, desired)) {
    const patch = patchFor(copy, desired);
    return patch && (() => index.whilePatching(copy, () => context.patch(kind, copy, patch)));
  }
  // A Secret's type cannot change. The old copy goes only once the server has shown that it would
  // admit the new one: a dry-run create must succeed, or fail only with 409 AlreadyExists.
  return async () => {
    await context.dryRunCreate(kind, ref.namespace, newCopy(desired)).catch((error: unknown) => {
      if (!hasStatus(error, 409)) throw error;
    });
    await context.deleteIfUnchanged(kind, copy);
    return create();
  };
}
