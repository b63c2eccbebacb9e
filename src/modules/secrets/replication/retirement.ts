// A copy that no source wants any more. It is deleted only when that is certain, and no pod uses it.
import { listSome } from "../../../formats/messages.ts";
import { ForbiddenError } from "../../../kube/errors.ts";
import { FIELD_MANAGER, ownsField } from "../../../kube/managed-fields.ts";
import { isCompositionTarget, REPLICATED_FROM } from "../../../runtime/annotations.ts";
import { writeLogOf } from "../../../runtime/consumers/freshness.ts";
import { CONFIG_KINDS, type ConfigObject } from "../../../runtime/consumers/pod-refs.ts";
import { ConsumerPod, needsConfig } from "../../../runtime/consumers/pods.ts";
import { SOURCE_UID } from "../../../runtime/secrets/copies.ts";
import { ACCEPT_FROM, REPLICATION_WARNING } from "../annotations.ts";
import { DATA_KINDS, type DataObjectRef, dataObjectId, dataObjectOf } from "../data-object.ts";
import { parseCompositionSpec } from "../spec.ts";
import type { CopyResult, CopyScope } from "./copy-writer.ts";
import { APPLY_ROLES, KEPT } from "./obstacles.ts";
import type { ReplicationSource } from "./source.ts";

/**
 * The delay before an unwanted copy is acted on, in case its source is being recreated or its
 * namespace relabelled.
 */
const GRACE_MS = 3000;
/** A pod may end just before its watch begins. So pods are also polled, ever less often. */
const POLL = { minMs: 2000, maxMs: 300_000, shareOfWait: 0.5 };

const CAUSES = {
  missingSource: "Its source is missing or cannot be read",
  unclearSource: "Its source has an invalid annotation, and may no longer name this namespace",
  unclearConsent: `The Namespace has a mistyped or invalid ${ACCEPT_FROM}`,
  notSelected: "Its source no longer names this namespace",
  notAccepted: "This namespace no longer accepts copies from its source",
};

export interface Retirement {
  readonly cause: keyof typeof CAUSES;
  readonly source?: ReplicationSource;
}

/** The latest list of pods in one reconcile of a namespace, which its copies share. */
export interface SharedReads {
  pods?: Promise<ConsumerPod[]>;
}

export async function retireCopy(
  copy: ConfigObject,
  { cause }: Retirement,
  scope: CopyScope,
  shared: SharedReads,
): Promise<CopyResult> {
  const { state, context, ref } = scope;
  if (copy.metadata.deletionTimestamp) return {};
  state.applied = undefined;
  if (state.unwanted?.cause !== cause) state.unwanted = { cause, since: performance.now() };
  const waitedMs = performance.now() - state.unwanted.since;
  const wasKept = REPLICATION_WARNING in copy.metadata.annotations;
  if (waitedMs < GRACE_MS)
    return { obstacle: wasKept ? KEPT : undefined, requeueAfterMs: GRACE_MS - waitedMs };
  if (!(await isWrittenByChandler(copy, scope))) return {};

  const ownIt = `To make it your own, remove its annotation ${REPLICATED_FROM}.`;
  if (cause !== "notSelected" && cause !== "notAccepted") {
    await warn(copy, `${CAUSES[cause]}, so this copy stays as it is. ${ownIt}`, scope);
    return { obstacle: KEPT };
  }
  const reasonKept = await deleteUnlessUsed(copy, scope, shared);
  if (!reasonKept) {
    context.log.info({ kind: ref.kind, copy: ref.name, cause }, "Deleted a copy");
    return {};
  }
  await warn(copy, `${CAUSES[cause]}, so this copy gets no updates. ${reasonKept} ${ownIt}`, scope);
  const pollMs = Math.min(POLL.maxMs, Math.max(POLL.minMs, waitedMs * POLL.shareOfWait));
  return { obstacle: KEPT, requeueAfterMs: pollMs };
}

/** An object that a user made from an exported copy has the same annotations, and is the user's. */
async function isWrittenByChandler(
  { metadata: { resourceVersion } }: ConfigObject,
  { ref, state, context }: CopyScope,
): Promise<boolean> {
  if (state.authorship?.resourceVersion === resourceVersion) return state.authorship.isChandler;
  const live = await context.getUncached(writeLogOf(CONFIG_KINDS[ref.kind]), ref);
  // If it has changed, the change enqueues the namespace again.
  if (live?.resourceVersion !== resourceVersion) return false;
  const isChandler = live.managedFields.some(
    (entry) =>
      entry.manager === FIELD_MANAGER && ownsField(entry, "metadata", "annotations", SOURCE_UID),
  );
  state.authorship = { resourceVersion, isChandler };
  return isChandler;
}

/** Returns why the copy stays, if it does. */
async function deleteUnlessUsed(
  copy: ConfigObject,
  scope: CopyScope,
  shared: SharedReads,
): Promise<string | undefined> {
  const { ref, context, pods } = scope;
  try {
    // An earlier list is enough to keep a copy, but only a new one to delete it.
    let users = shared.pods ? await usersAmong(await shared.pods, scope) : [];
    if (users.length === 0) {
      shared.pods = context.listUncached(ConsumerPod, ref.namespace, "");
      users = await usersAmong(await shared.pods, scope);
    }
    for (const { metadata } of users) pods.watchExit(metadata, context);
    const owners = [...new Set(users.map(({ owner }) => `${owner.kind}/${owner.name}`))].sort();
    if (owners.length > 0)
      return `It is deleted once no pod uses it. It is in use by ${listSome(owners)}.`;
    await context.deleteIfUnchanged(CONFIG_KINDS[ref.kind], copy);
    return undefined;
  } catch (error) {
    if (!(error instanceof ForbiddenError)) throw error;
    return `It stays, since the operator lacks the RBAC permission to ${error.request}. ${APPLY_ROLES}`;
  }
}

async function usersAmong(pods: readonly ConsumerPod[], scope: CopyScope): Promise<ConsumerPod[]> {
  const live = pods.filter(({ isLive }) => isLive);
  const carriers = live.length > 0 ? await withTargets(scope) : [];
  return live.filter((pod) => carriers.some((one) => needsConfig(pod, one)));
}

/** The copy, and what is composed from it in its namespace, directly or not. */
async function withTargets({ ref, context }: CopyScope): Promise<DataObjectRef[]> {
  const lists = await Promise.all(
    DATA_KINDS.map((kind) => context.list<ConfigObject>(CONFIG_KINDS[kind], ref.namespace)),
  );
  const targets = lists
    .flat()
    .filter(({ metadata }) => isCompositionTarget(metadata.annotations))
    .map(dataObjectOf)
    .map((target) => ({
      target,
      sources: parseCompositionSpec(target).references.map(dataObjectId),
    }));
  const found = new Map([[dataObjectId(ref), ref]]);
  // The loop also reaches the entries that it adds.
  for (const id of found.keys())
    for (const { target, sources } of targets)
      if (sources.includes(id)) found.set(dataObjectId(target), target);
  return [...found.values()];
}

async function warn(copy: ConfigObject, message: string, scope: CopyScope): Promise<void> {
  if (copy.metadata.annotations[REPLICATION_WARNING] === message) return;
  const kind = CONFIG_KINDS[scope.ref.kind];
  await scope.context.patch(kind, copy, {
    metadata: { annotations: { [REPLICATION_WARNING]: message } },
  });
  scope.events.record(kind, copy.metadata, { type: "Warning", reason: "CopyKept", message });
}
