import { listSome, quote } from "../../formats/messages.ts";
import type { CreateRejected } from "../../runtime/managed/at-most-once.ts";
import { asRejection, hasReason } from "../../runtime/managed/errors.ts";
import type {
  ExternalClient,
  ExternalLocation,
  ExternalResource,
  OwnerLookup,
} from "../../runtime/managed/external-client.ts";
import { stalled } from "../../runtime/resource/conditions.ts";
import type { CustomObject } from "../../runtime/resource/definition.ts";
import { abandonCommand, isAbandoned } from "./abandon.ts";
import { Authorizations } from "./api/authorizations.ts";
import { Buckets } from "./api/buckets.ts";
import { someNamesIn } from "./api/lookup.ts";
import { Orgs } from "./api/orgs.ts";
import type { Org } from "./api/replies.ts";
import { takeOverByName } from "./compat/take-over.ts";
import { waitForDependents } from "./dependents.ts";
import * as named from "./name-lookup.ts";
import { EVENT_KEYS, type InfluxScope } from "./scope.ts";
import { creatorUidIn } from "./token/descriptions.ts";
import { type InfluxResourceStatus, Organization, type OrganizationSpec, Token } from "./types.ts";

type ExternalOrg = Org & ExternalResource;

/** What users create in an organization, beside buckets and tokens. */
const CONTENTS = [
  "tasks",
  "dashboards",
  "checks",
  "notificationEndpoints",
  "telegrafs",
  "variables",
];

export class OrganizationClient implements ExternalClient<ExternalOrg> {
  readonly usesOperatorCredentials = false;
  private readonly orgs: Orgs;
  private lookup: Promise<Org | undefined> | undefined;

  constructor(private readonly scope: InfluxScope<OrganizationSpec, InfluxResourceStatus>) {
    this.orgs = new Orgs(scope.session);
  }

  get location(): ExternalLocation {
    return this.scope.location;
  }

  mayBeHeldBy(org: ExternalOrg, other: CustomObject): boolean {
    return this.scope.mayBeHeldBy(org, other);
  }

  takeOver(): Promise<void> {
    return takeOverByName(this.scope, () => this.findByName());
  }

  async get(id: string): Promise<ExternalOrg | undefined> {
    const org = await this.orgs.get(id);
    return org && this.scope.confirm(org) ? named.asExternalResource(org) : undefined;
  }

  findByOwner(): Promise<OwnerLookup> {
    return named.findByName(this.scope.resource, () => this.findByName());
  }

  async prepareCreate(): Promise<() => Promise<ExternalOrg | CreateRejected>> {
    const { resource, shared } = this.scope;
    this.scope.refuseIfConfigIsGoing();
    named.refuseIfTaken("organization", await this.findByName());
    const description = named.ownerTag(resource.metadata, shared.policy.clusterName);
    return async () => {
      await this.scope.beforeCreate();
      return this.orgs
        .create(named.remoteNameOf(resource), description)
        .then(named.asExternalResource, asRejection);
    };
  }

  async reconcile(org: ExternalOrg): Promise<void> {
    const { resource, shared } = this.scope;
    this.scope.confirm(org);
    if (resource.status.orgId !== org.id) shared.signals.notify(EVENT_KEYS.org(org.name));
    resource.status.orgId = org.id;
    await this.scope.holdCredentials();
    named.reportDrift(resource, named.nameDrift(resource, org));
  }

  prepareDelete(): Promise<void> {
    return waitForDependents(Organization, this.scope.resource.metadata, this.scope.context);
  }

  /** Deleting an organization deletes all that is in it, except its tokens, which keep working. */
  async delete({ id, name }: ExternalOrg): Promise<void> {
    const { resource, context, session, shared } = this.scope;
    await named.refuseIfShared(resource, context);
    this.scope.watch(EVENT_KEYS.anyBucket(id));
    const buckets = (await new Buckets(session).someIn(id)).map((bucket) => quote(bucket.name));
    if (buckets.length > 0) {
      const cause = `The organization has buckets that would be deleted with it: ${listSome(buckets, 10)}.`;
      throw stalled("NotEmpty", `${cause} Delete them first.`);
    }
    await this.refuseIfInUse(id);
    await this.orgs.delete(id);
    shared.signals.notify(EVENT_KEYS.org(name));
  }

  private async refuseIfInUse(orgId: string): Promise<void> {
    const { resource, context, session } = this.scope;
    for (const type of CONTENTS) {
      const names = (await someNamesIn(session, orgId, type).catch(unlessUnreadable)) ?? [];
      if (names.length === 0) continue;
      const cause = `The organization has ${type} that would be deleted with it: ${listSome(names.map(quote), 10)}.`;
      throw stalled("NotEmpty", `${cause} Delete them first.`);
    }

    const listing = await new Authorizations(session)
      .allIn(orgId, () => true)
      .catch(unlessUnreadable);
    // A Token object can still revoke its token afterwards.
    const objects = await context.listAllNamespaces(Token);
    const held = new Set(objects.flatMap(({ metadata, status }) => [metadata.uid, status.id]));
    const tokens = (listing?.tokens ?? []).filter(
      ({ id, description }) =>
        !held.has(id) && !held.has(creatorUidIn(description) ?? id) && !isAbandoned(resource, id),
    );
    if (tokens.length === 0) return;
    const cause = `The organization has tokens that would keep working: ${listSome(
      tokens.map(({ id }) => id),
      10,
    )}.`;
    const fix = `Revoke them first, or to leave them: ${abandonCommand(resource, tokens)}`;
    throw stalled("NotEmpty", `${cause} ${fix}`);
  }

  private findByName(): Promise<Org | undefined> {
    const name = named.remoteNameOf(this.scope.resource);
    this.scope.watch(EVENT_KEYS.org(name));
    this.lookup ??= this.orgs.named(name);
    return this.lookup;
  }
}

/** A Config's token need not be able to read these, and not every edition of InfluxDB has them. */
function unlessUnreadable(error: unknown): undefined {
  if (!hasReason(error, "MissingPermission", "NotInfluxDB2", "Rejected")) throw error;
  return undefined;
}
