// Who may still hold the value that some keys of a Secret had before their last change.
import * as z from "zod";
import { own } from "../../formats/json.ts";
import { Secret } from "../../kube/builtin.ts";
import type { Client } from "../../kube/client.ts";
import { ClusterReader, FORBIDDEN } from "../../kube/cluster-reader.ts";
import { hasStatus } from "../../kube/errors.ts";
import type { Kind } from "../../kube/kind.ts";
import { type KubeObject, keyOf, Metadata, type ObjectName } from "../../kube/object.ts";
import { WORKLOAD_RESOURCES } from "../../kube/workloads.ts";
import { type Ref, refTo } from "../cli-hooks/inspector.ts";
import { isGranted, sharedNamespaces } from "../secrets/grants.ts";
import { matcherFor, type NameMatcher } from "../secrets/name-patterns.ts";
import { type Carrier, type DerivedSecret, derivedCarrier } from "./carriers.ts";
import { CopyFinder } from "./copies.ts";
import type { SecretDeriver } from "./derivation.ts";
import { type DataChange, hasReadSince, lastChangeOrRemoval, writeLogOf } from "./freshness.ts";
import { fixForPod, fixForSecret } from "./holder-fixes.ts";
import { ignoredSources, namesSource } from "./pod-refs.ts";
import { ConsumerPod, type PodInput } from "./pods.ts";

export interface HolderQuery {
  readonly secret: ObjectName;
  readonly keys: readonly string[];
  /**
   * The `changes` of an earlier answer about the same change. A later write to another key moves the
   * time in managedFields, and would make pods that have the new value look old again.
   */
  readonly changes?: Readonly<Record<string, DataChange>>;
  /**
   * Secrets of the same namespace that had the value and get no new one, whether or not they still
   * exist. Every pod that uses one holds the old value. `secret` may be among them.
   */
  readonly retired?: readonly string[];
  /** The namespaces and patterns that `secret` was shared with. One that was deleted and made again no longer says so. */
  readonly sharedWith?: readonly string[];
  /** From a `PodWatcher`. */
  createdVersion?(pod: KubeObject): string | undefined;
}

export interface Holder {
  /** A Secret that lacks the new value, a workload, a Job or a bare pod. */
  readonly ref: Ref;
  /** The names of its pods that may hold the old value. */
  readonly pods: readonly string[];
  /** What makes it drop the old value. */
  readonly fix: string;
}

/** Nobody holds the old value only if both `holders` and `unknown` are empty. */
export interface Holders {
  readonly holders: readonly Holder[];
  /** What could not be looked at, and where. With no namespace, the whole cluster. */
  readonly unknown: readonly { readonly namespace?: string; readonly message: string }[];
  /** When each Secret that has the new value got it, by its uid. */
  readonly changes: Readonly<Record<string, DataChange>>;
  /** Where the Secret and those derived from it are. */
  readonly namespaces: readonly string[];
}

/** It reads from the API server and never from a cache, Secrets before pods. */
export function findHolders(
  query: HolderQuery,
  client: Client,
  deriver: SecretDeriver,
): Promise<Holders> {
  return new HolderSearch(query, client, deriver).run();
}

class HolderSearch {
  private readonly reader: ClusterReader;
  private readonly copies: CopyFinder;
  private readonly unknown: { namespace?: string; message: string }[] = [];
  private readonly derived = new Map<string, DerivedSecret>();
  private readonly existing = new Set<string>();
  private readonly listed = new Set<string | undefined>();

  constructor(
    private readonly query: HolderQuery,
    private readonly client: Client,
    private readonly deriver: SecretDeriver,
  ) {
    this.reader = new ClusterReader(client, query.secret.namespace);
    this.copies = new CopyFinder(client);
  }

  async run(): Promise<Holders> {
    const carriers = await this.carriers();
    const changes: Record<string, DataChange> = {};
    for (const { secret, keys, hasNewValue } of carriers) {
      const { uid } = secret.metadata;
      const change =
        hasNewValue && (own(this.query.changes ?? {}, uid) ?? (await this.changeOf(secret, keys)));
      if (change) changes[uid] = change;
    }

    const holders = carriers
      .filter(({ hasNewValue, isRetired }) => !hasNewValue && !isRetired)
      .map(outdatedSecret);
    const namespaces = [...new Set(carriers.map(({ secret }) => secret.metadata.namespace))];
    for (const namespace of namespaces) {
      const here = carriers.filter(({ secret }) => secret.metadata.namespace === namespace);
      holders.push(...(await this.podHolders(namespace, here, changes)));
    }
    return { holders, unknown: this.unknown, changes, namespaces };
  }

  /** The Secrets to which the value was written. */
  private async origins(): Promise<Carrier[]> {
    const { secret: current, retired = [] } = this.query;
    const { namespace } = current;
    const origins: Carrier[] = [];
    for (const name of new Set([current.name, ...retired])) {
      const isRetired = retired.includes(name);
      const found = await this.reader.get(Secret, { namespace, name });
      const secret = found ?? (isRetired ? deletedSecret({ namespace, name }) : undefined);
      if (secret && secret !== FORBIDDEN) {
        origins.push({
          secret,
          keys: new Set(this.query.keys),
          hasNewValue: !isRetired,
          isRetired,
        });
      } else {
        const message = `The Secret ${name} ${secret ? "cannot be read" : "does not exist"}.`;
        this.unknown.push({ namespace, message });
      }
    }
    return origins;
  }

  private async carriers(): Promise<Carrier[]> {
    const queue = await this.origins();
    const carriers = new Map(queue.map((origin) => [keyOf(origin.secret.metadata), origin]));
    // A Secret is visited again when the value reaches more of its keys, or a source of it lags.
    for (const source of queue) {
      await this.listReadersOf(source.secret);
      const mayRead = this.readersOf(source.secret);
      const derived = [...this.derived]
        .filter(([, { secret }]) => mayRead(secret.metadata.namespace))
        .flatMap(([id, target]) => derivedCarrier(source, target, carriers.get(id)) ?? []);
      for (const carrier of [...derived, ...(await this.copiesOf(source))]) {
        carriers.set(keyOf(carrier.secret.metadata), carrier);
        queue.push(carrier);
      }
    }
    return [...carriers.values()];
  }

  /** Anybody can name a source, and must not hold up its rotation by that. */
  private readersOf({ metadata }: Secret): NameMatcher {
    const wasShared = matcherFor(this.query.sharedWith ?? []);
    return (reader) =>
      isGranted(metadata.annotations, metadata.namespace, reader) || wasShared(reader);
  }

  private async copiesOf(source: Carrier): Promise<Carrier[]> {
    const copies = await this.copies.of(source.secret);
    if (!copies)
      this.unknown.push({
        message: "The RBAC permission to list secrets in all namespaces is missing.",
      });
    return (copies ?? []).flatMap((secret) => {
      const keys = [...source.keys].filter((key) => Object.hasOwn(secret.data, key));
      const isSame = keys.every((key) => own(secret.data, key) === own(source.secret.data, key));
      const hasNewValue = source.hasNewValue && isSame;
      return keys.length > 0 ? { secret, keys: new Set(keys), hasNewValue } : [];
    });
  }

  private async listReadersOf({ metadata }: Secret): Promise<void> {
    const others = sharedNamespaces(metadata.annotations);
    const former = (this.query.sharedWith ?? []).map((name) =>
      name.includes("*") ? undefined : name,
    );
    for (const namespace of [metadata.namespace, ...(others ?? [undefined]), ...former]) {
      if (this.listed.has(namespace) || this.listed.has(undefined)) continue;
      this.listed.add(namespace);
      const secrets = await this.list(Secret, namespace, (secret) => {
        this.existing.add(keyOf(secret.metadata));
        return this.deriver.selects(secret.metadata.annotations);
      });
      for (const secret of secrets) {
        const id = keyOf(secret.metadata);
        if (this.derived.has(id)) continue;
        const derivation = await this.deriver.derive(secret, (kind, at) =>
          this.reader.get(kind, at),
        );
        this.derived.set(id, { secret, ...derivation });
      }
    }
  }

  private async changeOf(
    { metadata }: Secret,
    keys: ReadonlySet<string>,
  ): Promise<DataChange | undefined> {
    const log = await this.reader.get(writeLogOf(Secret), metadata);
    return log && log !== FORBIDDEN ? lastChangeOrRemoval(log, [...keys]) : undefined;
  }

  private async podHolders(
    namespace: string,
    carriers: readonly Carrier[],
    changes: Holders["changes"],
  ): Promise<Holder[]> {
    const isOld = (pod: ConsumerPod, input: PodInput): boolean => {
      const { kind, name, key } = input.ref;
      const carrier = carriers.find(({ secret }) => secret.metadata.name === name);
      if (kind !== "Secret") return false;
      if (!carrier) return this.isFromDeletedSecret(pod, input, Object.values(changes)[0]);
      if (key && !carrier.keys.has(key)) return false;
      const change = own(changes, carrier.secret.metadata.uid);
      return !change || !hasReadSince(change, pod, input, this.query.createdVersion?.(pod));
    };
    const pods = await this.list(
      ConsumerPod,
      namespace,
      (pod) => pod.isLive && pod.inputs.some((input) => isOld(pod, input)),
    );

    const holders = new Map<string, Holder>();
    for (const pod of pods) {
      const annotations = await this.workloadAnnotations(pod);
      const held = pod.inputs.filter((input) => isOld(pod, input));
      if (held.every((input) => isReloaded(input, annotations))) continue;
      const { kind, name } = pod.owner;
      const ref = { kind, namespace, name };
      const names = [...(holders.get(`${kind}/${name}`)?.pods ?? []), pod.metadata.name];
      const retired = held.find(({ ref }) => this.isRetired({ namespace, name: ref.name }));
      const fix = fixForPod(pod, held, annotations, retired?.ref.name);
      holders.set(`${kind}/${name}`, { ref, pods: names, fix });
    }
    return [...holders.values()];
  }

  /** Whether this carrier will get no new value. None will once `secret` itself is retired. */
  private isRetired({ namespace, name }: ObjectName): boolean {
    const { secret, retired = [] } = this.query;
    return (
      retired.includes(secret.name) || (namespace === secret.namespace && retired.includes(name))
    );
  }

  /** Nothing says any more what a deleted Secret was composed from, so a pod that has read one is in doubt. */
  private isFromDeletedSecret(
    pod: ConsumerPod,
    input: PodInput,
    change: DataChange | undefined,
  ): boolean {
    const { name, isOptional } = input.ref;
    const hasRead = input.via === "env" && input.startedAt !== undefined && !isOptional;
    const isGone = !this.existing.has(keyOf({ namespace: pod.metadata.namespace, name }));
    return hasRead && isGone && !(change && hasReadSince(change, pod, input));
  }

  /** The pod's, and over them its workload's, where the operator may read that. */
  private async workloadAnnotations({
    metadata,
    owner,
  }: ConsumerPod): Promise<Metadata["annotations"]> {
    const resource = WORKLOAD_RESOURCES.find(({ kind }) => kind === owner.kind);
    const schema = z.object({ metadata: Metadata });
    const name = { namespace: metadata.namespace, name: owner.name };
    const workload = resource && (await this.reader.get({ ...resource, schema }, name));
    return {
      ...metadata.annotations,
      ...(workload !== FORBIDDEN && workload?.metadata.annotations),
    };
  }

  /** Streams the list, so that only what is selected stays in memory. */
  private async list<T>(
    kind: Kind<T>,
    namespace: string | undefined,
    selects: (object: T) => boolean,
  ): Promise<T[]> {
    const found: T[] = [];
    try {
      await this.client.list(kind, namespace, (object) => selects(object) && found.push(object));
    } catch (error) {
      if (!hasStatus(error, 403)) throw error;
      const place = namespace ? `in namespace ${namespace}` : "in all namespaces";
      const message = `The RBAC permission to list ${kind.plural} ${place} is missing.`;
      this.unknown.push({ namespace, message });
    }
    return found;
  }
}

/** Whether the application reads this input again by itself, as `restart-ignore` says. */
export function isReloaded({ ref, via }: PodInput, annotations: Metadata["annotations"]): boolean {
  return via === "volume" && ignoredSources(annotations).some((entry) => namesSource(entry, ref));
}

/** Pods and derived Secrets can still name it. */
function deletedSecret(name: ObjectName): Secret {
  return Secret.schema.parse({
    metadata: { ...name, uid: "", resourceVersion: "" },
    type: "Opaque",
  });
}

function outdatedSecret({ secret: { metadata } }: Carrier): Holder {
  return { ref: refTo(Secret, metadata), pods: [], fix: fixForSecret(metadata) };
}
