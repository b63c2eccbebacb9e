import { type FindByName, remoteIdOf, remoteNameOf } from "../name-lookup.ts";
import type { InfluxScope } from "../scope.ts";
import type { InfluxResourceStatus, OrganizationSpec } from "../types.ts";
import { forgetLegacy, legacyPhase } from "./status.ts";

/** How far the server's clock may be behind the cluster's. */
const CLOCK_SKEW_MS = 60_000;

type NamedScope = Pick<
  InfluxScope<OrganizationSpec, InfluxResourceStatus>,
  "resource" | "context" | "mayBeHeldBy"
>;

/** Takes over the organization or bucket that influxdb-operator created. It recorded no id. */
export async function takeOverByName(scope: NamedScope, find: FindByName): Promise<void> {
  const { resource, context } = scope;
  const { status, metadata } = resource;
  const legacy = legacyPhase(status);
  if (legacy === "begun") status.creation = "Requested";
  if (legacy !== "made") return;

  // influxdb-operator had no spec.name. The name is looked up once: whatever takes it later is somebody else's.
  const found = remoteNameOf(resource) === metadata.name ? await find() : undefined;
  const holders = found
    ? (await context.findByIndex(resource.kind, remoteIdOf, found.id)).filter((object) =>
        scope.mayBeHeldBy(found, object),
      )
    : [];
  forgetLegacy(status);
  if (!found || holders.some((holder) => !holder.status.inherited)) return;

  status.inherited = true;
  // influxdb-operator also reported "created" for what it found. What is older than the object was found.
  const headStartMs = Date.parse(metadata.creationTimestamp ?? "") - Date.parse(found.createdAt);
  status.origin = headStartMs > CLOCK_SKEW_MS ? "Adopted" : "Created";
  status.id = found.id;
  status.orgId = found.orgID ?? found.id;
}
