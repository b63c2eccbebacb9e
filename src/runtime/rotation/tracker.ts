import { objectsAt } from "../../formats/json.ts";
import type { ObjectName } from "../../kube/object.ts";
import { logDeletedSecrets } from "../consumers/holder-fixes.ts";
import type { HolderQuery, Holders } from "../consumers/holder-query.ts";
import { findHolders } from "../consumers/holders.ts";
import type { ManagerDeps } from "../controller/context.ts";
import type { ReconcileContext } from "../controller/reconciler.ts";
import type { ModuleContext } from "../module.ts";
import type { CustomKind } from "../resource/definition.ts";
import type { Blockers } from "./blockers.ts";

const POLL = { minMs: 1000, maxMs: 60_000, shareOfWait: 0.1 };

/** The state is used only as a key that lives as long as the object. */
export type DrainContext = ReconcileContext<object>;

/** Finds and watches the holders of replaced credentials, for all objects of one kind. */
export class HolderTracker {
  private readonly lastChange = new WeakMap<object, { blockers: string; at: number }>();

  constructor(
    kind: CustomKind,
    private readonly deps: ManagerDeps,
    private readonly module: Pick<ModuleContext, "secretDeriver">,
  ) {
    deps.metrics.countOverdueDrains(kind, () => {
      const objects = deps.cache.informersFor(kind).flatMap(({ store }) => store.list());
      return objects.filter(({ status }) =>
        objectsAt(status, "conditions").some(({ reason }) => reason === "DrainOverdue"),
      ).length;
    });
  }

  /** Call this before a Secret changes. A pod that starts in the same second is then known to be new. */
  async watchPods(namespace: string, context: DrainContext): Promise<void> {
    await this.deps.pods.isAllowed(namespace, context);
  }

  async find(query: Omit<HolderQuery, "createdVersion">): Promise<Holders> {
    const { client, pods } = this.deps;
    return findHolders(
      { ...query, createdVersion: (pod) => pods.createdVersion(pod) },
      client,
      await this.module.secretDeriver(),
    );
  }

  /**
   * Enqueues the object when a pod that holds its credential ends, and returns when to look again
   * regardless. A pod may end just before its watch begins, and Secrets are not watched. So that is
   * soon after the blockers have changed, and ever later while they stay the same.
   */
  follow(all: readonly Blockers[], context: DrainContext): number {
    const holders = all.flatMap(({ holders }) => holders);
    const pods: ObjectName[] = holders.flatMap(({ ref, pods }) =>
      pods.map((name) => ({ namespace: ref.namespace, name })),
    );
    for (const pod of pods) this.deps.pods.watchExit(pod, context);

    const blockers = JSON.stringify(all);
    const known = this.lastChange.get(context.state);
    const at = known?.blockers === blockers ? known.at : performance.now();
    if (known?.blockers !== blockers) logDeletedSecrets(holders, context.log);
    this.lastChange.set(context.state, { blockers, at });
    return Math.min(POLL.maxMs, Math.max(POLL.minMs, (performance.now() - at) * POLL.shareOfWait));
  }
}
