import { keyOf } from "../../kube/object.ts";
import { ROLL } from "../../runtime/annotations.ts";
import type { Cache } from "../../runtime/cache/cache.ts";
import { Notifier } from "../../runtime/controller/event-source.ts";
import type { ReconcileContext } from "../../runtime/controller/reconciler.ts";
import { parseRollState, type Roll } from "./roll-state.ts";
import { RollSlots } from "./slots.ts";
import { haltFor, halts, type Peer, type RollRequest, type Stage, stageOf } from "./stages.ts";
import { kindOf, nameOf, WORKLOADS, type Workload } from "./workload.ts";

type Context = ReconcileContext<unknown>;

export type Admission = Stage | { readonly type: "noSlot" };

/**
 * Decides between workloads. It is an index of their annotations and of what their reconciles have
 * found, so a new leader builds it again without a write. Each decision is made without an await.
 */
export class RollScheduler {
  private readonly namespaces = new Map<string, Map<string, Peer>>();
  /** Failed rolls that a user has asked to go on from, until their own annotations say so. */
  private readonly dismissed = new Set<string>();
  /** Failed rolls as halted workloads recorded them, read at the start. */
  private readonly remembered = new Map<string, Roll>();
  private readonly events = new Notifier();
  private readonly slots: RollSlots;
  private loading: Promise<void> | undefined;

  constructor(
    private readonly cache: Cache,
    maxConcurrent: number,
  ) {
    this.slots = new RollSlots(maxConcurrent, (id) => this.events.notify(id));
    for (const { store } of WORKLOADS.flatMap((kind) => cache.informersFor(kind))) {
      store.subscribe({
        selects: (workload) => !workload.metadata.deletionTimestamp && this.has(workload),
        notify: ({ before, after }) => {
          const isGone =
            after?.metadata.uid !== before?.metadata.uid || after?.metadata.deletionTimestamp;
          if (before && isGone) this.report(before, undefined, undefined);
        },
      });
    }
  }

  /** How many rolls are due and have not begun. */
  get queued(): number {
    return [...this.namespaces.values()]
      .flatMap((peers) => [...peers.values()])
      .filter(({ request }) => request).length;
  }

  /** Whether the workload has a roll, past or due, that counts for others. */
  has(workload: Workload): boolean {
    return this.peerOf(workload) !== undefined;
  }

  /** Reads every workload's last roll, once, before the first decision. */
  async load(context: Context): Promise<void> {
    this.loading ??= this.readRolls(context).catch((error: unknown) => {
      this.loading = undefined;
      throw error;
    });
    await this.loading;
  }

  /** Its own record, unless that is older than a failure which halted workloads remember. */
  lastRoll(workload: Workload, stored: Roll | undefined): Roll | undefined {
    const id = idOf(workload.metadata.namespace, nameOf(workload));
    const remembered = this.remembered.get(id);
    const isLost = remembered && (stored?.startedAt ?? "") < remembered.startedAt;
    if (
      isLost &&
      Date.parse(workload.metadata.creationTimestamp ?? "") <= Date.parse(remembered.startedAt)
    )
      return remembered;
    this.remembered.delete(id);
    return stored;
  }

  /** Records a workload's last roll, and the one that is due. */
  report(workload: Workload, roll: Roll | undefined, request: RollRequest | undefined): void {
    // A reconcile can outlast its workload, and nothing would remove what it reports then.
    if ((roll || request) && !this.exists(workload)) return;
    const { namespace } = workload.metadata;
    const name = nameOf(workload);
    const before = this.peerOf(workload);
    const isPaused = workload.isPaused || workload.isAtPauseStep;
    const peer = { name, roll, request, isPaused };
    const after = roll || request ? peer : undefined;
    this.setPeer(namespace, name, after);

    const id = idOf(namespace, name);
    if (!roll || !halts(roll)) this.dismissed.delete(id);
    if (holdsSlot(peer)) this.slots.occupy(id);
    else if (!request || request.isHeld || (before && holdsSlot(before)))
      this.slots.release(namespace, id);

    if (JSON.stringify(before) === JSON.stringify(after)) return;
    this.events.notify(stageKey(namespace));
    if ([roll, before?.roll].some((one) => one && halts(one)))
      this.events.notify(haltKey(namespace));
  }

  /** The caller is enqueued when the answer may have changed. */
  admit(workload: Workload, request: RollRequest, context: Context): Admission {
    const { namespace } = workload.metadata;
    const name = nameOf(workload);
    const self = this.peerOf(workload) ?? { name, roll: undefined, request, isPaused: false };
    const stage = stageOf(self, request, this.othersThan(workload));
    const id = idOf(namespace, name);
    if (stage.type === "wait" || stage.type === "halt") {
      if (!holdsSlot(self)) this.slots.release(namespace, id);
      context.watch(this.events, stage.type === "wait" ? stageKey(namespace) : haltKey(namespace));
      return stage;
    }
    if (this.slots.acquire(namespace, id)) return stage;
    // Only a slot or a failure concerns those in the queue, of which there may be hundreds.
    context.watch(this.events, id);
    context.watch(this.events, haltKey(namespace));
    return { type: "noSlot" };
  }

  /** For a roll that is held back for another reason. */
  haltFor(workload: Workload, request: RollRequest, context: Context): ReturnType<typeof haltFor> {
    context.watch(this.events, haltKey(workload.metadata.namespace));
    return request.isStaged ? haltFor(request, this.othersThan(workload)) : undefined;
  }

  /** Asks a failed workload's reconcile to record that its failure no longer halts others. */
  dismiss(namespace: string, failed: string): void {
    const id = idOf(namespace, failed);
    if (this.dismissed.has(id)) return;
    this.dismissed.add(id);
    this.events.notify(id);
  }

  isDismissed(workload: Workload, context: Context): boolean {
    const id = idOf(workload.metadata.namespace, nameOf(workload));
    context.watch(this.events, id);
    return this.dismissed.has(id);
  }

  private async readRolls(context: Context): Promise<void> {
    const lists = await Promise.all(WORKLOADS.map((kind) => context.listAllNamespaces(kind)));
    const states = lists
      .flat()
      .filter(({ metadata }) => !metadata.deletionTimestamp)
      .map((workload) => ({ workload, ...parseRollState(workload.metadata.annotations[ROLL]) }));
    for (const { workload, halt } of states) {
      if (!halt) continue;
      const failure = "its pods did not become healthy";
      const roll: Roll = {
        ...halt.failed,
        phase: "Failed",
        failure,
        isEvidence: true,
        takesSlot: false,
        since: halt.failed.startedAt,
      };
      this.remembered.set(idOf(workload.metadata.namespace, halt.workload), roll);
    }
    for (const { workload, roll } of states)
      this.report(workload, this.lastRoll(workload, roll), undefined);
  }

  private exists(workload: Workload): boolean {
    const { metadata } = workload;
    const { store } = this.cache.informerFor(kindOf(workload), metadata.namespace);
    const cached = store.get(keyOf(metadata))?.object?.metadata;
    return cached !== undefined && cached.uid === metadata.uid && !cached.deletionTimestamp;
  }

  private setPeer(namespace: string, name: string, peer: Peer | undefined): void {
    const peers = this.namespaces.get(namespace) ?? new Map<string, Peer>();
    if (peer) peers.set(name, peer);
    else peers.delete(name);
    if (peers.size > 0) this.namespaces.set(namespace, peers);
    else this.namespaces.delete(namespace);
  }

  private peerOf(workload: Workload): Peer | undefined {
    return this.namespaces.get(workload.metadata.namespace)?.get(nameOf(workload));
  }

  private othersThan(workload: Workload): Peer[] {
    const peers = this.namespaces.get(workload.metadata.namespace)?.values() ?? [];
    const self = nameOf(workload);
    return [...peers].filter(({ name }) => name !== self);
  }
}

function holdsSlot({ roll, isPaused }: Peer): boolean {
  return roll?.phase === "Rolling" && roll.takesSlot && !isPaused;
}

function idOf(namespace: string, name: string): string {
  return `${namespace}/${name}`;
}

function stageKey(namespace: string): string {
  return `stage ${namespace}`;
}

function haltKey(namespace: string): string {
  return `halt ${namespace}`;
}
