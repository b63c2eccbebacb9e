import { type Index, IndexedMap } from "../../formats/indexed-map.ts";
import type { KnownVersion } from "../../kube/known-version.ts";
import { isNewer, type KubeObject, keyOf, type ObjectName } from "../../kube/object.ts";
import type { ListTransaction } from "../../kube/reflector.ts";
import { type EventHandler, Notifier } from "../controller/event-source.ts";

export interface StoreChange<T> {
  readonly key: string;
  readonly before: T | undefined;
  readonly after: T | undefined;
  /** It comes from the first list, so nothing is known to have changed. */
  readonly isInitial: boolean;
}

/** Is notified of changes to the objects that it selects. */
export interface Subscriber<T> {
  selects(object: T): boolean;
  /** Called when an object was selected before the change, or is after it. */
  notify(change: StoreChange<T>): void;
}

/** Is called for every listed or watched object, whether or not the store keeps it. */
export type Observer = (name: ObjectName, exists: boolean) => void;

/** What is known of a key. An absent object is remembered only while its key has a handler. */
export interface StoreEntry<T> {
  readonly object: T | undefined;
  readonly version: string;
}

/**
 * The objects of one kind that a subscriber selects or whose key has a handler. Others are not kept.
 *
 * It is updated by the watch, and also by replies to reads and writes, which can be ahead of the
 * watch or behind it. Versions decide, so a reconciler never sees a state older than its own write.
 */
export class Store<T extends KubeObject> {
  private readonly entries = new IndexedMap<StoreEntry<T>, T>(({ object }) => object);
  private readonly subscribers: Subscriber<T>[] = [];
  private readonly observers: Observer[] = [];
  readonly handlers = new Notifier();
  /** How far the watch has come. Undefined until the first list. */
  private position: string | undefined;
  /** Keys that replies have set during a list, of which the list may know less. */
  private setDuringList: Set<string> | undefined;

  get isSynced(): boolean {
    return this.position !== undefined;
  }

  get size(): number {
    return this.entries.size;
  }

  /** Undefined means unknown, not absent. */
  get(key: string): StoreEntry<T> | undefined {
    return this.entries.get(key);
  }

  readonly known: KnownVersion<T> = (name, version) => {
    const entry = this.entries.get(keyOf(name));
    return entry?.version === version ? entry.object : undefined;
  };

  /** The objects that are kept. A handler on a namespace's `listKey` is called when any object in it changes. */
  list(): T[] {
    return this.entries.items();
  }

  listIn(namespace: string): T[] {
    return this.find(namespaceOf, namespace);
  }

  find(index: Index<T>, text: string): T[] {
    return this.entries.find(index, text);
  }

  /** Must come before the first list. */
  subscribe(subscriber: Subscriber<T>): void {
    this.subscribers.push(subscriber);
  }

  /** Must come before the first list. A deletion that falls between two watches is not observed. */
  observe(observer: Observer): void {
    this.observers.push(observer);
  }

  addHandler(key: string, handler: EventHandler): void {
    this.handlers.addHandler(key, handler);
  }

  removeHandler(key: string, handler: EventHandler): void {
    this.handlers.removeHandler(key, handler);
    if (!this.wants(key, this.entries.get(key)?.object)) this.entries.delete(key);
  }

  /** From the watch. */
  put(object: T): void {
    this.position = object.metadata.resourceVersion;
    for (const observer of this.observers) observer(object.metadata, true);
    this.advance(keyOf(object.metadata), entryOf(object));
  }

  /** From the watch. */
  remove({ metadata }: T): void {
    this.position = metadata.resourceVersion;
    for (const observer of this.observers) observer(metadata, false);
    this.advance(keyOf(metadata), { object: undefined, version: metadata.resourceVersion });
  }

  /** From the reply to a write. Returns the store's copy if it has one, so that no second is kept. */
  written(object: T): T {
    const key = keyOf(object.metadata);
    const version = object.metadata.resourceVersion;
    // Once the watch has passed this version, the object may even have been deleted since.
    if (this.position && isNewer(version, this.position)) {
      this.setDuringList?.add(key);
      this.advance(key, entryOf(object));
    }
    const entry = this.entries.get(key);
    return (entry?.version === version && entry.object) || object;
  }

  /** From a read of a key that has a handler. An update that arrived meanwhile wins. */
  fetched(key: string, object: T | undefined): void {
    if (this.entries.has(key) || !this.handlers.hasHandler(key)) return;
    this.setDuringList?.add(key);
    this.entries.set(key, object ? entryOf(object) : { object, version: this.position ?? "" });
    // A selected object was unknown only because the watch is behind. Its event will not count as a change.
    if (this.tellSubscribers({ key, before: undefined, after: object, isInitial: false })) {
      this.handlers.notify(listKeyOf(key));
    }
  }

  /** Forgets every object. The next list is a first one. */
  clear(): void {
    this.entries.clear();
    this.position = undefined;
  }

  beginList(): ListTransaction<T> {
    const listed = new Map<string, StoreEntry<T>>();
    this.setDuringList = new Set();
    return {
      add: (object) => {
        for (const observer of this.observers) observer(object.metadata, true);
        const key = keyOf(object.metadata);
        // A stored key may get a handler before the list ends, and must not look absent then.
        if (this.entries.has(key) || this.wants(key, object)) listed.set(key, entryOf(object));
      },
      commit: (version) => this.commit(listed, version),
    };
  }

  private commit(listed: ReadonlyMap<string, StoreEntry<T>>, version: string): void {
    const isInitial = !this.isSynced;
    const replied = this.setDuringList;
    this.position = version;
    this.setDuringList = undefined;

    for (const key of new Set([...listed.keys(), ...this.entries.keys()])) {
      const entry = listed.get(key);
      if (replied?.has(key)) {
        if (entry) this.advance(key, entry);
      } else {
        // Even if it is older than what we hold: etcd may have been restored from a backup.
        this.set(key, entry ?? { object: undefined, version }, isInitial);
      }
    }
  }

  private advance(key: string, entry: StoreEntry<T>): void {
    const known = this.entries.get(key);
    if (!known || isNewer(entry.version, known.version)) this.set(key, entry, false);
  }

  private set(key: string, entry: StoreEntry<T>, isInitial: boolean): void {
    const known = this.entries.get(key);
    const before = known?.object;
    const after = entry.object;
    if (before && after && known.version === entry.version) return;

    if (this.wants(key, after)) this.entries.set(key, entry);
    else this.entries.delete(key);
    if (known && !before && !after) return;

    this.tellSubscribers({ key, before, after, isInitial });
    this.handlers.notify(key);
    this.handlers.notify(listKeyOf(key));
  }

  /** Returns whether it concerned any. */
  private tellSubscribers(change: StoreChange<T>): boolean {
    const { before, after } = change;
    const concerned = this.subscribers.filter(
      (subscriber) =>
        (after && subscriber.selects(after)) || (before && subscriber.selects(before)),
    );
    for (const subscriber of concerned) subscriber.notify(change);
    return concerned.length > 0;
  }

  private wants(key: string, object: T | undefined): boolean {
    if (this.handlers.hasHandler(key)) return true;
    return !!object && this.subscribers.some((subscriber) => subscriber.selects(object));
  }
}

/** The key whose handlers are called for every key of a namespace. */
export function listKey(namespace: string): string {
  return `${namespace}/`;
}

function namespaceOf({ metadata }: KubeObject): string {
  return metadata.namespace;
}

function listKeyOf(key: string): string {
  return listKey(key.slice(0, key.indexOf("/")));
}

function entryOf<T extends KubeObject>(object: T): StoreEntry<T> {
  return { object, version: object.metadata.resourceVersion };
}
