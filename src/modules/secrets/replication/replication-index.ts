import { isDeepStrictEqual } from "node:util";
import { Namespace } from "../../../kube/builtin.ts";
import type { Kind } from "../../../kube/kind.ts";
import { keyOf } from "../../../kube/object.ts";
import type { Cache } from "../../../runtime/cache/cache.ts";
import type { Informer } from "../../../runtime/cache/informer.ts";
import { listKey, type Store } from "../../../runtime/cache/store.ts";
import { CONFIG_KINDS, type ConfigObject, kindOf } from "../../../runtime/consumers/pod-refs.ts";
import { Notifier } from "../../../runtime/controller/event-source.ts";
import type { ReconcileContext } from "../../../runtime/controller/reconciler.ts";
import {
  asksForCopies,
  REPLICATE_TO,
  REPLICATE_TO_MATCHING,
  sourceOf,
} from "../../../runtime/secrets/copies.ts";
import { DATA_KINDS, type DataKind } from "../data-object.ts";
import type { Obstacle } from "./obstacles.ts";
import { type ReplicationSource, replicationSourceOf } from "./source.ts";

/** Namespaces as an optional kind, so that the operator stays ready without the permission to watch them. */
export const WatchedNamespace: Kind<Namespace> = {
  ...Namespace,
  isOptional: true,
  isClusterScoped: true,
};

const SOURCES_KEY = "sources";

type Watcher = Pick<ReconcileContext<unknown>, "watch">;

/** By the source's id. Undefined for a copy that is as it should be. */
export type Outcomes = ReadonlyMap<string, Obstacle | undefined>;

/** Where to look an object up. The store alone knows whether it is still there. */
interface Entry {
  readonly store: Store<ConfigObject>;
  readonly key: string;
}

/** Finds sources and copies in the cache, and carries each namespace's outcomes to the sources' reports. */
export class ReplicationIndex {
  readonly namespaces: Informer<Namespace>;
  private readonly informers: Informer<ConfigObject>[] = [];
  private readonly sourceEntries = new Map<string, Entry>();
  private readonly copyEntries = new Map<string, Map<string, Entry>>();
  private readonly parsed = new WeakMap<ConfigObject, ReplicationSource>();
  private readonly outcomes = new Map<string, Outcomes>();
  private readonly changes = new Notifier();
  /** The ids of the copies that are being patched. */
  private readonly patching = new Set<string>();

  constructor(private readonly cache: Cache) {
    this.namespaces = cache.informerFor(WatchedNamespace, "");
    this.namespaces.store.subscribe({
      selects: () => true,
      notify: ({ before, after }) => {
        if (before && before.metadata.uid !== after?.metadata.uid)
          this.outcomes.delete(before.metadata.name);
      },
    });
    for (const kind of DATA_KINDS)
      for (const informer of cache.informersFor(CONFIG_KINDS[kind])) this.follow(kind, informer);
  }

  serves(namespace: string): boolean {
    return this.cache.serves(namespace);
  }

  /** Until then, an object that is not in the index may still exist. */
  async synced(): Promise<void> {
    for (const informer of this.informers) if (!informer.store.isSynced) await informer.synced();
  }

  /** Undefined if the operator may not watch them. Any change enqueues the caller. */
  async allNamespaces(context: Watcher): Promise<Namespace[] | undefined> {
    context.watch(this.namespaces.store, listKey(""));
    await this.namespaces.synced();
    return this.namespaces.isUnavailable ? undefined : this.namespaces.store.list();
  }

  isCurrent(namespace: Namespace): boolean {
    return this.namespaces.store.get(keyOf(namespace.metadata))?.object === namespace;
  }

  /** The caller is enqueued when a source comes, goes, or names other namespaces. */
  sources(context: Watcher): ReplicationSource[] {
    context.watch(this.changes, SOURCES_KEY);
    return objectsOf(this.sourceEntries).map((object) => this.sourceFrom(object));
  }

  sourceFrom(object: ConfigObject): ReplicationSource {
    const source = this.parsed.get(object) ?? replicationSourceOf(object);
    this.parsed.set(object, source);
    return source;
  }

  /** The objects that claim to be copies. The caller is enqueued when one comes, changes or goes. */
  copiesIn(namespace: string, context: Watcher): ConfigObject[] {
    context.watch(this.changes, copiesKey(namespace));
    return objectsOf(this.copyEntries.get(namespace));
  }

  /** Chandler's own patch does not enqueue the copy's namespace, which would double the reconciles of a change. */
  async whilePatching(
    copy: ConfigObject,
    patch: () => Promise<ConfigObject>,
  ): Promise<ConfigObject> {
    const { namespace } = copy.metadata;
    const id = `${kindOf(copy)}/${keyOf(copy.metadata)}`;
    let known = copy;
    this.patching.add(id);
    try {
      known = await patch();
      return known;
    } finally {
      this.patching.delete(id);
      const entry = this.copyEntries.get(namespace)?.get(id);
      if (entry?.store.get(entry.key)?.version !== known.metadata.resourceVersion)
        this.changes.notify(copiesKey(namespace));
    }
  }

  /** Undefined until the namespace has been reconciled. */
  outcomesIn(namespace: string): Outcomes | undefined {
    return this.outcomes.get(namespace);
  }

  watchOutcomes({ id }: ReplicationSource, context: Watcher): void {
    context.watch(this.changes, id);
  }

  record(namespace: string, outcomes: Outcomes): void {
    const before = this.outcomes.get(namespace);
    this.outcomes.set(namespace, outcomes);
    for (const id of new Set([...outcomes.keys(), ...(before?.keys() ?? [])]))
      if (!isDeepStrictEqual(before?.get(id), outcomes.get(id))) this.changes.notify(id);
  }

  private follow(kind: DataKind, informer: Informer<ConfigObject>): void {
    const { store } = informer;
    this.informers.push(informer);
    store.subscribe({
      selects: isSource,
      notify: ({ key, before, after }) => {
        if (after && isSource(after)) this.sourceEntries.set(`${kind}/${key}`, { store, key });
        else this.sourceEntries.delete(`${kind}/${key}`);
        if (!isDeepStrictEqual(targetAnnotationsOf(before), targetAnnotationsOf(after)))
          this.changes.notify(SOURCES_KEY);
        // Namespaces are watched only where something is pushed.
        void this.namespaces.start();
      },
    });
    store.subscribe({
      selects: isCopy,
      notify: ({ before, after }) => {
        const { metadata } = after ?? before ?? {};
        if (metadata)
          this.indexCopy(kind, metadata.namespace, { store, key: keyOf(metadata) }, after);
        void this.namespaces.start();
      },
    });
  }

  private indexCopy(kind: DataKind, namespace: string, entry: Entry, now?: ConfigObject): void {
    const entries = this.copyEntries.get(namespace) ?? new Map<string, Entry>();
    const id = `${kind}/${entry.key}`;
    if (now && isCopy(now)) entries.set(id, entry);
    else entries.delete(id);
    if (entries.size > 0) this.copyEntries.set(namespace, entries);
    else this.copyEntries.delete(namespace);
    if (!this.patching.has(id)) this.changes.notify(copiesKey(namespace));
  }
}

function isSource({ metadata }: ConfigObject): boolean {
  return asksForCopies(metadata.annotations);
}

function isCopy({ metadata }: ConfigObject): boolean {
  return sourceOf(metadata) !== undefined;
}

function targetAnnotationsOf(object: ConfigObject | undefined): (string | undefined)[] {
  return [REPLICATE_TO, REPLICATE_TO_MATCHING].map((name) => object?.metadata.annotations[name]);
}

function objectsOf(entries: ReadonlyMap<string, Entry> | undefined): ConfigObject[] {
  return [...(entries?.values() ?? [])].flatMap(({ store, key }) => store.get(key)?.object ?? []);
}

function copiesKey(namespace: string): string {
  return `copies/${namespace}`;
}
