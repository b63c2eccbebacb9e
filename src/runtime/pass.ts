import { randomUUID } from "node:crypto";
import type { Client } from "../kube/client.ts";
import type { Kind, Resource } from "../kube/kind.ts";
import { type KubeObject, keyOf, type Metadata, type ObjectName } from "../kube/object.ts";
import type { Cache } from "./cache.ts";
import type { Dependencies } from "./dependencies.ts";
import type { Notice } from "./event-limiter.ts";
import type { EventRecorder } from "./events.ts";
import type { Logger } from "./log.ts";
import type { Metrics } from "./metrics.ts";
import type { Context, MergePatch } from "./reconciler.ts";

/** What all controllers share. */
export interface Services {
  readonly client: Client;
  readonly cache: Cache;
  readonly events: EventRecorder;
  readonly metrics: Metrics;
  readonly log: Logger;
  /** Throws unless this replica may write. */
  readonly assertLeading: () => void;
}

export interface Subject<Memory> {
  readonly kind: Resource;
  readonly metadata: Metadata;
  readonly memory: Memory;
  readonly dependencies: Dependencies;
}

/** The context of one reconcile. */
export class Pass<Memory> implements Context<Memory> {
  /** The version of the object that this pass was given, or that it wrote. */
  knownVersion: string;
  private ownLog: Logger | undefined;

  constructor(
    private readonly services: Services,
    private readonly subject: Subject<Memory>,
  ) {
    this.knownVersion = subject.metadata.resourceVersion;
  }

  get memory(): Memory {
    return this.subject.memory;
  }

  /** Made on demand, since most passes have nothing to say. */
  get log(): Logger {
    const { namespace, name } = this.subject.metadata;
    this.ownLog ??= this.services.log.child({ namespace, name, reconcileID: randomUUID() });
    return this.ownLog;
  }

  get<T extends KubeObject>(kind: Kind<T>, name: ObjectName): Promise<T | undefined> {
    const informer = this.services.cache.within(kind, name.namespace);
    this.subject.dependencies.use(informer.store, keyOf(name));
    return informer.read(name);
  }

  fetch<T>(kind: Kind<T>, name: ObjectName): Promise<T | undefined> {
    return this.services.client.get(kind, name);
  }

  async patch<T extends KubeObject>(kind: Kind<T>, object: T, patch: MergePatch): Promise<T> {
    const { client, cache, assertLeading } = this.services;
    const { namespace, name, resourceVersion } = object.metadata;
    const guarded = { ...patch, metadata: { ...patch.metadata, resourceVersion } };
    const written = await client.patch(kind, { namespace, name }, guarded, {
      guard: assertLeading,
    });
    if (written.metadata.uid === this.subject.metadata.uid) {
      this.knownVersion = written.metadata.resourceVersion;
    }
    return cache.within(kind, namespace).store.written(written);
  }

  event(notice: Notice): void {
    this.services.events.record(this.subject.kind, this.subject.metadata, notice);
  }
}
