// Who may still hold the value that some keys of a Secret had before their last change.
import * as z from "zod";
import { own } from "../../formats/json.ts";
import { Secret } from "../../kube/builtin.ts";
import type { Client } from "../../kube/client.ts";
import { ClusterReader, FORBIDDEN } from "../../kube/cluster-reader.ts";
import { hasStatus } from "../../kube/errors.ts";
import type { Kind } from "../../kube/kind.ts";
import { keyOf, Metadata, type ObjectName } from "../../kube/object.ts";
import { WORKLOAD_RESOURCES } from "../../kube/workloads.ts";
import { refTo } from "../cli-hooks/inspector.ts";
import { isGranted, sharedKeys, sharedNamespaces } from "../secrets/grants.ts";
import { matcherFor, type NameMatcher } from "../secrets/name-patterns.ts";
import { type Carrier, type DerivedSecret, derivedCarrier } from "./carriers.ts";
import { CopyFinder } from "./copies.ts";
import type { SecretDeriver } from "./derivation.ts";
import { type DataChange, hasReadSince, lastChangeOrRemoval, writeLogOf } from "./freshness.ts";
import { fixForPod, fixForSecret, type StaleSecret } from "./holder-fixes.ts";
import type { Holder, HolderQuery, Holders } from "./holder-query.ts";
import { ignoredSources, namesSource } from "./pod-refs.ts";
import { ConsumerPod, hasRead, type PodInput } from "./pods.ts";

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
  /** For each namespace whose Secrets were requested, whether the list was allowed. Undefined is all namespaces. */
  private readonly listings = new Map<string | undefined, boolean>();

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
    // This can list every pod of the cluster, so it is left until no other pod holds the value.
    if (holders.every(({ pods }) => pods.length === 0)) {
      for (const namespace of await this.namespacesWithDeletedSecrets(carriers))
        holders.push(...(await this.podHolders(namespace, [], changes)));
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
      const secret = found ?? (isRetired ? emptySecret({ namespace, name }) : undefined);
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
      if (this.listings.has(namespace) || this.listings.has(undefined)) continue;
      const secrets = await this.list(Secret, namespace, (secret) => {
        this.existing.add(keyOf(secret.metadata));
        return this.deriver.selects(secret.metadata.annotations);
      });
      this.listings.set(namespace, secrets !== undefined);
      for (const secret of secrets ?? []) {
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
    const carrierOf = ({ ref }: PodInput): Carrier | undefined =>
      carriers.find(({ secret }) => secret.metadata.name === ref.name);
    const isOld = (pod: ConsumerPod, input: PodInput): boolean => {
      const { kind, key } = input.ref;
      const carrier = carrierOf(input);
      if (kind !== "Secret") return false;
      if (!carrier) return this.isFromDeletedSecret(pod, input);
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
    for (const pod of pods ?? []) {
      const annotations = await this.workloadAnnotations(pod);
      const held = pod.inputs.filter((input) => isOld(pod, input));
      const [stale] = held.flatMap((input) => this.staleSecret(input, carrierOf(input)) ?? []);
      if (!stale && held.every((input) => isReloaded(input, annotations))) continue;
      const { kind, name } = pod.owner;
      const ref = { kind, namespace, name };
      const names = [...(holders.get(`${kind}/${name}`)?.pods ?? []), pod.metadata.name];
      const fix = fixForPod(pod, held, annotations, stale);
      const deletedSecret = stale?.cause === "deleted" ? stale.name : undefined;
      holders.set(`${kind}/${name}`, { ref, pods: names, fix, deletedSecret });
    }
    return [...holders.values()];
  }

  /** For an input that holds the old value. Only a deleted Secret has no carrier. */
  private staleSecret({ ref: { name } }: PodInput, carrier?: Carrier): StaleSecret | undefined {
    if (!carrier) return { name, cause: "deleted" };
    const { secret, retired = [] } = this.query;
    const isRetired = carrier.isRetired || (retired.includes(secret.name) && !carrier.hasNewValue);
    return isRetired ? { name, cause: "retired" } : undefined;
  }

  /** Nothing says any more what a deleted Secret was composed from, or when, so a pod that has read one is in doubt. */
  private isFromDeletedSecret(pod: ConsumerPod, input: PodInput): boolean {
    const { namespace } = pod.metadata;
    const { kind, name } = input.ref;
    const isListed = this.listings.get(namespace) || this.listings.get(undefined);
    const isGone = isListed === true && !this.existing.has(keyOf({ namespace, name }));
    return kind === "Secret" && isGone && hasRead(pod, input);
  }

  /** In a namespace with a grant, a deleted Secret may have been the only carrier. */
  private async namespacesWithDeletedSecrets(carriers: readonly Carrier[]): Promise<Set<string>> {
    const grants = carriers.filter(sharesValue).map(({ secret }) => this.readersOf(secret));
    const found = new Set<string>();
    const check = (pod: ConsumerPod): void => {
      const { namespace } = pod.metadata;
      const isInDoubt = pod.isLive && pod.inputs.some((one) => this.isFromDeletedSecret(pod, one));
      if (isInDoubt && grants.some((mayRead) => mayRead(namespace))) found.add(namespace);
    };
    for (const namespace of grants.length > 0 ? this.listings.keys() : []) {
      if (carriers.some(({ secret }) => secret.metadata.namespace === namespace)) continue;
      try {
        await this.client.list(ConsumerPod, namespace, check);
      } catch (error) {
        // The Role for a namespace in --source-namespaces has no pods, and nothing there is known to use the value.
        if (!hasStatus(error, 403)) throw error;
      }
    }
    return found;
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

  /** Streams the list, so that only what is selected stays in memory. Undefined if it is refused. */
  private async list<T>(
    kind: Kind<T>,
    namespace: string | undefined,
    selects: (object: T) => boolean,
  ): Promise<T[] | undefined> {
    const found: T[] = [];
    try {
      await this.client.list(kind, namespace, (object) => selects(object) && found.push(object));
      return found;
    } catch (error) {
      if (!hasStatus(error, 403)) throw error;
      const place = namespace ? `in namespace ${namespace}` : "in all namespaces";
      const message = `The RBAC permission to list ${kind.plural} ${place} is missing.`;
      this.unknown.push({ namespace, message });
      return undefined;
    }
  }
}

/** Whether the application reads this input again by itself, as `restart-ignore` says. */
export function isReloaded({ ref, via }: PodInput, annotations: Metadata["annotations"]): boolean {
  return via === "volume" && ignoredSources(annotations).some((entry) => namesSource(entry, ref));
}

function sharesValue({ secret, keys }: Carrier): boolean {
  const isShared = sharedKeys(secret.metadata.annotations);
  return !isShared || [...keys].some(isShared);
}

/** Stands for a deleted Secret, which pods and derived Secrets can still name. */
function emptySecret(name: ObjectName): Secret {
  return Secret.schema.parse({
    metadata: { ...name, uid: "", resourceVersion: "" },
    type: "Opaque",
  });
}

function outdatedSecret({ secret: { metadata } }: Carrier): Holder {
  return { ref: refTo(Secret, metadata), pods: [], fix: fixForSecret(metadata) };
}
