// What organizations and buckets have in common: a name is unique, but does not prove ownership.

import { quote } from "../../formats/messages.ts";
import type { Metadata } from "../../kube/object.ts";
import type { ReconcileContext } from "../../runtime/controller/reconciler.ts";
import type { ExternalResource, OwnerLookup } from "../../runtime/managed/external-client.ts";
import { qualifiedName } from "../../runtime/managed/ownership.ts";
import { stalled } from "../../runtime/resource/conditions.ts";
import type { CustomObject } from "../../runtime/resource/definition.ts";
import type { ResourceScope } from "../../runtime/resource/scope.ts";
import type { Org } from "./api/replies.ts";
import { mayBeSame, mayShareAddress } from "./identity.ts";
import type { InfluxResourceStatus, OrganizationSpec } from "./types.ts";

type NamedResourceScope = ResourceScope<OrganizationSpec, InfluxResourceStatus>;
export type FindByName = () => Promise<(Org & { readonly orgID?: string }) | undefined>;

export function remoteNameOf({ spec, metadata }: NamedResourceScope): string {
  return spec.name || metadata.name;
}

/** The description that a resource is created with, which identifies it if the response is lost. */
export function ownerTag(metadata: Metadata, cluster: string | undefined): string {
  return `Made by Chandler for ${qualifiedName(metadata, cluster)} (${metadata.uid})`;
}

export function asExternalResource<T extends Org>(found: T): T & ExternalResource {
  const [, creatorUid] = /^Made by Chandler for \S+ \(([-\w]+)\)$/.exec(found.description) ?? [];
  return { ...found, creatorUid };
}

/** Names are unique, so once the id is known there is nothing to look for. */
export async function findByName(
  { status, metadata }: NamedResourceScope,
  find: FindByName,
): Promise<OwnerLookup> {
  const found = status.id ? undefined : await find();
  const isOwn = found && asExternalResource(found).creatorUid === metadata.uid;
  return { ownedIds: isOwn ? [found.id] : [], sameNameIds: [] };
}

export function refuseIfTaken(noun: string, found: Org | undefined): void {
  if (!found) return;
  const cause = `The ${noun} ${quote(found.name)} exists already, and this object did not create it.`;
  const fix = `To take it over, set spec.adopt: "${found.id}". For another, set spec.name.`;
  throw stalled("AlreadyExists", `${cause} ${fix}`);
}

export function remoteIdOf({ status }: CustomObject): string | undefined {
  return typeof status.id === "string" ? status.id : undefined;
}

/** influxdb-operator let any number of objects, in any namespace, own one name. */
export async function refuseIfShared(
  resource: NamedResourceScope,
  context: ReconcileContext<unknown>,
): Promise<void> {
  const { kind, metadata, status } = resource;
  const other = (await context.findByIndex(kind, remoteIdOf, status.id ?? "")).find(
    (object) =>
      mayBeSame(object.status, status) &&
      // Only a take-over shares a resource across addresses. Otherwise one server is a restored copy.
      (mayShareAddress(object.status, status) || (status.inherited && object.status.inherited)) &&
      object.metadata.uid !== metadata.uid &&
      !object.metadata.deletionTimestamp,
  )?.metadata;
  if (!other) return;
  const who =
    other.namespace === metadata.namespace ? other.name : "an object in another namespace";
  throw stalled("AlreadyHeld", `${status.id} is also held by ${who}, so it is not deleted.`);
}

export function nameDrift(resource: NamedResourceScope, { name }: Org): string[] {
  const wanted = remoteNameOf(resource);
  if (name === wanted) return [];
  return [
    `Its name in InfluxDB is ${quote(name)}, not ${quote(wanted)}. Chandler renames nothing.`,
  ];
}

export function reportDrift(resource: NamedResourceScope, differences: readonly string[]): void {
  const message = differences.join(" ");
  resource.setCondition("Drifted", message ? { reason: "DiffersFromSpec", message } : undefined);
}
