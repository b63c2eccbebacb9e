import { randomUUID } from "node:crypto";
import type { Index } from "../../formats/indexed-map.ts";
import type { Client } from "../../kube/client.ts";
import { isCrdTerminating } from "../../kube/discovery.ts";
import type { ApiResource, Kind } from "../../kube/kind.ts";
import { type KubeObject, keyOf, type Metadata, type ObjectName } from "../../kube/object.ts";
import type { Cache } from "../cache/cache.ts";
import type { CrdAvailability } from "../cache/crd-availability.ts";
import { listKey, type Store } from "../cache/store.ts";
import type { PodWatcher } from "../consumers/pod-watcher.ts";
import type { EventInput } from "../events/correlator.ts";
import type { EventRecorder } from "../events/recorder.ts";
import type { Logger } from "../log.ts";
import type { Metrics } from "../metrics.ts";
import type { SecretClaims } from "../secrets/name-claims.ts";
import type { DependencyTracker } from "./dependency-tracker.ts";
import type { EventSource } from "./event-source.ts";
import type { MergePatch, ReconcileContext } from "./reconciler.ts";

/** What all controllers share. */
export interface ManagerDeps {
  /** Refuses every write unless this replica leads. */
  readonly client: Client;
  readonly cache: Cache;
  readonly kinds: CrdAvailability;
  readonly pods: PodWatcher;
  readonly events: EventRecorder;
  readonly metrics: Metrics;
  readonly secretClaims: SecretClaims;
  readonly log: Logger;
  /** Throws unless this replica leads. It guards the writes to services outside the cluster. */
  readonly assertLeading: () => void;
}

export interface ReconcileRequest<ObjectState> {
  readonly kind: ApiResource;
  readonly metadata: Metadata;
  readonly state: ObjectState;
  readonly dependencies: DependencyTracker;
}

/** The context of one reconcile. */
export class DefaultReconcileContext<ObjectState> implements ReconcileContext<ObjectState> {
  /** The version of the object that this reconcile was given, or that it wrote. */
  knownVersion: string;
  private ownLog: Logger | undefined;

  constructor(
    private readonly deps: ManagerDeps,
    private readonly request: ReconcileRequest<ObjectState>,
  ) {
    this.knownVersion = request.metadata.resourceVersion;
  }

  get state(): ObjectState {
    return this.request.state;
  }

  get secretClaims(): SecretClaims {
    return this.deps.secretClaims;
  }

  /** Made on demand, since most reconciles log nothing. */
  get log(): Logger {
    const { namespace, name } = this.request.metadata;
    this.ownLog ??= this.deps.log.child({ namespace, name, reconcileID: randomUUID() });
    return this.ownLog;
  }

  get<T extends KubeObject>(kind: Kind<T>, name: ObjectName): Promise<T | undefined> {
    const { cache } = this.deps;
    const { dependencies, metadata } = this.request;
    if (!cache.serves(name.namespace))
      return cache.crossNamespace.read(kind, name, metadata.namespace, dependencies);
    const informer = cache.informerFor(kind, name.namespace);
    dependencies.use(informer.store, keyOf(name));
    return informer.read(name);
  }

  getUncached<T>(kind: Kind<T>, name: ObjectName): Promise<T | undefined> {
    return this.deps.client.get(kind, name);
  }

  async getSelfUncached<T extends KubeObject>(kind: Kind<T>): Promise<T | undefined> {
    const { namespace, name, uid } = this.request.metadata;
    const found: T[] = [];
    // A list of one, since a controller's Role may list its kind and need not get it.
    await this.deps.client.list(kind, namespace, (object) => found.push(object), { name });
    return found.find(({ metadata }) => metadata.uid === uid);
  }

  isCrdTerminating(kind: ApiResource): Promise<boolean> {
    return isCrdTerminating(this.deps.client, kind);
  }

  async listUncached<T>(kind: Kind<T>, namespace: string, labelSelector: string): Promise<T[]> {
    const found: T[] = [];
    await this.deps.client.list(kind, namespace, (object) => found.push(object), {
      labelSelector,
    });
    return found;
  }

  async list<T extends KubeObject>(kind: Kind<T>, namespace: string): Promise<T[]> {
    const informer = this.deps.cache.informerFor(kind, namespace);
    this.request.dependencies.use(informer.store, listKey(namespace));
    if (await this.deps.kinds.isMissing(kind)) return [];
    await informer.synced();
    return informer.store.listIn(namespace);
  }

  async listAllNamespaces<T extends KubeObject>(kind: Kind<T>, namespace?: string): Promise<T[]> {
    const stores = await this.syncedStores(kind, namespace);
    return stores.flatMap((store) => (namespace ? store.listIn(namespace) : store.list()));
  }

  async findByIndex<T extends KubeObject>(
    kind: Kind<T>,
    index: Index<T>,
    text: string,
    namespace?: string,
  ): Promise<T[]> {
    const stores = await this.syncedStores(kind, namespace);
    const found = stores.flatMap((store) => store.find(index, text));
    return found.filter(({ metadata }) => !namespace || metadata.namespace === namespace);
  }

  private async syncedStores<T extends KubeObject>(
    kind: Kind<T>,
    namespace: string | undefined,
  ): Promise<Store<T>[]> {
    if (await this.deps.kinds.isMissing(kind)) return [];
    const { cache } = this.deps;
    const informers = namespace ? [cache.informerFor(kind, namespace)] : cache.informersFor(kind);
    await Promise.all(informers.map((informer) => informer.synced()));
    return informers.map(({ store }) => store);
  }

  serves(namespace: string): boolean {
    return this.deps.cache.serves(namespace);
  }

  watch(source: EventSource, key = ""): void {
    this.request.dependencies.use(source, key);
  }

  async patch<T extends KubeObject>(
    kind: Kind<T>,
    object: T,
    patch: MergePatch,
    subresource?: "status",
  ): Promise<T> {
    const { client, cache } = this.deps;
    const { namespace, name, resourceVersion } = object.metadata;
    const { known } = cache.informerFor(kind, namespace).store;
    const guarded = { ...patch, metadata: { ...patch.metadata, resourceVersion } };
    return this.cacheWritten(
      kind,
      await client.patch(kind, { namespace, name, subresource }, guarded, { known }),
    );
  }

  async create<T extends KubeObject>(kind: Kind<T>, namespace: string, object: object): Promise<T> {
    const { client } = this.deps;
    return this.cacheWritten(kind, await client.create(kind, { namespace }, object));
  }

  dryRunCreate<T>(kind: Kind<T>, namespace: string, object: object): Promise<void> {
    return this.deps.client.dryRunCreate(kind, { namespace }, object);
  }

  delete<T extends KubeObject>(kind: Kind<T>, { metadata }: T): Promise<void> {
    const { client } = this.deps;
    return client.delete(kind, metadata);
  }

  deleteIfUnchanged<T extends KubeObject>(kind: Kind<T>, { metadata }: T): Promise<void> {
    return this.deps.client.delete(kind, metadata, { resourceVersion: metadata.resourceVersion });
  }

  readonly assertLeading = (): void => this.deps.assertLeading();

  event(input: EventInput): void {
    this.deps.events.record(this.request.kind, this.request.metadata, input);
  }

  private cacheWritten<T extends KubeObject>(kind: Kind<T>, object: T): T {
    const { uid, namespace, resourceVersion } = object.metadata;
    if (uid === this.request.metadata.uid) this.knownVersion = resourceVersion;
    return this.deps.cache.informerFor(kind, namespace).store.written(object);
  }
}
