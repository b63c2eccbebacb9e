// The unit of work is the receiving namespace. So one that is slow or refuses holds up no other, and a
// new namespace is served ahead of the backlog that a changed source has enqueued.
import pLimit from "p-limit";
import { messageOf } from "../../../formats/messages.ts";
import type { Namespace } from "../../../kube/builtin.ts";
import { keyOf } from "../../../kube/object.ts";
import { CONFIG_KINDS, type ConfigObject, kindOf } from "../../../runtime/consumers/pod-refs.ts";
import type { ManagerDeps } from "../../../runtime/controller/context.ts";
import { isConflictOrLeaseLost } from "../../../runtime/controller/controller.ts";
import type {
  ReconcileContext,
  ReconcileResult,
  Reconciler,
} from "../../../runtime/controller/reconciler.ts";
import { asksForCopies, SOURCE_UID, sourceOf } from "../../../runtime/secrets/copies.ts";
import type { NameMatcher } from "../../../runtime/secrets/name-patterns.ts";
import { type DataObjectRef, dataObjectId } from "../data-object.ts";
import { type CopyResult, type CopyScope, type CopyState, writeCopy } from "./copy-writer.ts";
import { nameTaken, type Obstacle, refusal } from "./obstacles.ts";
import { consentFault, placementOf } from "./placement.ts";
import { type ReplicationIndex, WatchedNamespace } from "./replication-index.ts";
import { type Retirement, retireCopy, type SharedReads } from "./retirement.ts";
import type { ReplicationSource } from "./source.ts";

/** For one namespace. Limited because each request in flight takes a connection of its own. */
const COPIES_AT_ONCE = 4;

/** By the kind and name of each copy. */
type NamespaceState = Map<string, CopyState>;
type Context = ReconcileContext<NamespaceState>;

/** One name in a namespace, and the sources that may put a copy there, oldest first. */
interface Slot {
  readonly ref: DataObjectRef;
  readonly claimants: ReplicationSource[];
  /** The existing object of this name, if it is annotated as a copy. */
  indexed?: ConfigObject;
}

interface SlotResult extends Omit<CopyResult, "obstacle"> {
  readonly outcomes: readonly (readonly [sourceId: string, Obstacle | undefined])[];
  readonly failed?: boolean;
}

export class CopyReconciler implements Reconciler<Namespace, NamespaceState> {
  readonly name = "copies";
  readonly kind = WatchedNamespace;
  readonly workers = 32;
  readonly isLazy = true;

  constructor(
    private readonly index: ReplicationIndex,
    private readonly isTrusted: NameMatcher,
    private readonly deps: Pick<ManagerDeps, "events" | "pods" | "log">,
  ) {}

  selects({ metadata }: Namespace): boolean {
    return this.index.serves(metadata.name) && !metadata.deletionTimestamp;
  }

  newState(): NamespaceState {
    return new Map();
  }

  async reconcile(namespace: Namespace, context: Context): Promise<ReconcileResult> {
    // Consent that can no longer be watched may have ended.
    if (this.index.namespaces.isUnavailable) return { failed: true };
    await this.index.synced();
    const slots = this.slotsIn(namespace, context);
    for (const id of context.state.keys()) if (!slots.has(id)) context.state.delete(id);

    const shared: SharedReads = {};
    const results = await pLimit(COPIES_AT_ONCE).map(slots, ([id, slot]) =>
      this.reconcileSlot(id, slot, namespace, context, shared),
    );
    this.index.record(namespace.metadata.name, new Map(results.flatMap((one) => one.outcomes)));
    const waits = results.flatMap(({ requeueAfterMs }) => requeueAfterMs ?? []);
    if (results.some(({ failed }) => failed)) return { failed: true };
    return waits.length > 0 ? { requeueAfterMs: Math.min(...waits) } : {};
  }

  private slotsIn({ metadata }: Namespace, context: Context): Map<string, Slot> {
    const slots = new Map<string, Slot>();
    const slotOf = (object: ConfigObject): Slot => {
      const ref = { kind: kindOf(object), namespace: metadata.name, name: object.metadata.name };
      const slot = slots.get(dataObjectId(ref)) ?? { ref, claimants: [] };
      slots.set(dataObjectId(ref), slot);
      return slot;
    };
    for (const copy of this.index.copiesIn(metadata.name, context)) slotOf(copy).indexed = copy;
    const wanted = this.index.sources(context).filter(({ spec, object }) => {
      return placementOf(spec, object.metadata.namespace, metadata, this.isTrusted) === "wanted";
    });
    for (const source of wanted.sort(byAge)) slotOf(source.object).claimants.push(source);
    return slots;
  }

  private async reconcileSlot(
    id: string,
    { ref, claimants, indexed }: Slot,
    namespace: Namespace,
    context: Context,
    shared: SharedReads,
  ): Promise<SlotResult> {
    const kind = CONFIG_KINDS[ref.kind];
    const state = context.state.get(id) ?? {};
    context.state.set(id, state);
    const { events, pods, log } = this.deps;
    const scope: CopyScope = { events, pods, log, ref, state, context, index: this.index };
    // Until the owner is chosen below, a failure is reported to every claimant.
    let owners = claimants;
    const taken = (): SlotResult["outcomes"] =>
      claimants
        .filter((one) => !owners.includes(one))
        .map(({ id, object }) => [id, nameTaken(ref.kind, keyOf(object.metadata))]);
    try {
      const copy = indexed ?? (await context.get(kind, ref));
      if (!(await this.isCurrent(claimants, namespace, context)))
        return { outcomes: this.lastOutcomes(ref, claimants), requeueAfterMs: 0 };

      const owner = ownerOf(copy, claimants);
      owners = owner ? [owner] : [];
      if (owner) {
        const { obstacle, ...result } = await writeCopy(owner, copy, scope);
        return { ...result, outcomes: [...taken(), [owner.id, obstacle]] };
      }
      if (!copy || !sourceOf(copy.metadata))
        return { outcomes: copy ? taken() : claimants.map((one) => [one.id, undefined]) };
      const retirement = await this.retirementOf(copy, namespace, context);
      const { obstacle, ...result } = await retireCopy(copy, retirement, scope, shared);
      const { source } = retirement;
      return { ...result, outcomes: source ? [...taken(), [source.id, obstacle]] : taken() };
    } catch (error) {
      if (isConflictOrLeaseLost(error))
        return { outcomes: this.lastOutcomes(ref, claimants), failed: true };
      const obstacle = refusal(error);
      if (state.failure !== obstacle.message)
        context.log.warn({ copy: id, error: messageOf(error) }, "Cannot write a copy; retrying");
      state.failure = obstacle.message;
      const outcomes = owners.map((one) => [one.id, obstacle] as const);
      return { outcomes: [...taken(), ...outcomes], failed: true };
    }
  }

  /** A source, or the namespace's labels and consent, may have changed while a copy waited its turn. */
  private async isCurrent(
    claimants: readonly ReplicationSource[],
    namespace: Namespace,
    context: Context,
  ): Promise<boolean> {
    // Read, so that a change to one enqueues this namespace.
    const current = await Promise.all(
      claimants.map(({ object }) => context.get(CONFIG_KINDS[kindOf(object)], object.metadata)),
    );
    return (
      this.index.isCurrent(namespace) && claimants.every(({ object }, at) => object === current[at])
    );
  }

  /** The previous outcomes, for a reconcile that read stale objects or lost a write conflict or the Lease. */
  private lastOutcomes(
    { namespace }: DataObjectRef,
    claimants: readonly ReplicationSource[],
  ): SlotResult["outcomes"] {
    const last = this.index.outcomesIn(namespace);
    return claimants.filter(({ id }) => last?.has(id)).map(({ id }) => [id, last?.get(id)]);
  }

  private async retirementOf(
    copy: ConfigObject,
    { metadata }: Namespace,
    context: Context,
  ): Promise<Retirement> {
    const name = sourceOf(copy.metadata);
    const isReadable = name && this.index.serves(name.namespace);
    const found = isReadable ? await context.get(CONFIG_KINDS[kindOf(copy)], name) : undefined;
    // Anybody can claim a source, and must not learn from the answer whether that object exists.
    const isItsSource =
      found &&
      (found.metadata.uid === copy.metadata.annotations[SOURCE_UID] ||
        asksForCopies(found.metadata.annotations));
    if (!isItsSource) return { cause: "missingSource" };

    const source = this.index.sourceFrom(found);
    const placement = placementOf(source.spec, found.metadata.namespace, metadata, this.isTrusted);
    if (placement === "notSelected")
      return { source, cause: source.isUnclear ? "unclearSource" : "notSelected" };
    if (placement !== "notAccepted") return { source, cause: "unclearSource" };
    return { source, cause: consentFault(metadata) ? "unclearConsent" : "notAccepted" };
  }
}

/**
 * A copy stays with the source that made it. An unused name goes to the oldest source that has data to
 * copy.
 */
function ownerOf(
  copy: ConfigObject | undefined,
  claimants: readonly ReplicationSource[],
): ReplicationSource | undefined {
  if (!copy) return claimants.find(({ desired }) => desired);
  const from = sourceOf(copy.metadata)?.namespace;
  return claimants.find(({ object }) => object.metadata.namespace === from);
}

function byAge(a: ReplicationSource, b: ReplicationSource): number {
  const rank = ({ object, id }: ReplicationSource): string =>
    `${object.metadata.creationTimestamp} ${id}`;
  return rank(a) < rank(b) ? -1 : 1;
}
