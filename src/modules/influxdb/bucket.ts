import { quote } from "../../formats/messages.ts";
import type { CreateRejected } from "../../runtime/managed/at-most-once.ts";
import { asRejection } from "../../runtime/managed/errors.ts";
import type {
  ExternalClient,
  ExternalLocation,
  ExternalResource,
  OwnerLookup,
} from "../../runtime/managed/external-client.ts";
import { stalled } from "../../runtime/resource/conditions.ts";
import type { CustomObject } from "../../runtime/resource/definition.ts";
import { Buckets } from "./api/buckets.ts";
import { Dbrps } from "./api/dbrps.ts";
import type { BucketInfo } from "./api/replies.ts";
import { takeOverByName } from "./compat/take-over.ts";
import { reconcileDbrp } from "./dbrp.ts";
import * as named from "./name-lookup.ts";
import { describeRetention, FOR_EVER, isShorter, nextRule, ruleFor } from "./retention.ts";
import { EVENT_KEYS, type InfluxScope } from "./scope.ts";
import {
  type BucketSpec,
  type BucketStatus,
  RETENTION_RULE,
  SHORTEST_RETENTION_SECONDS,
} from "./types.ts";

type ExternalBucket = BucketInfo & ExternalResource;

export class BucketClient implements ExternalClient<ExternalBucket> {
  readonly usesOperatorCredentials = false;
  private readonly buckets: Buckets;
  private lookup: Promise<BucketInfo | undefined> | undefined;

  constructor(private readonly scope: InfluxScope<BucketSpec, BucketStatus>) {
    this.buckets = new Buckets(scope.session);
  }

  get location(): ExternalLocation {
    return this.scope.location;
  }

  mayBeHeldBy(current: ExternalBucket, other: CustomObject): boolean {
    return this.scope.mayBeHeldBy(current, other);
  }

  takeOver(): Promise<void> {
    return takeOverByName(this.scope, () => this.findByName());
  }

  async get(id: string): Promise<ExternalBucket | undefined> {
    const bucket = await this.buckets.get(id);
    if (!bucket || !this.scope.confirm(bucket)) return undefined;
    // The server refuses to delete one, but only after it has dropped the data.
    if (bucket.type === "system") {
      throw stalled(
        "AdoptionNotAllowed",
        `${id} is InfluxDB's own bucket ${quote(bucket.name)}. Fix spec.adopt.`,
      );
    }
    if (id !== this.scope.resource.status.id)
      await this.scope.refuseAdoptionOutside(bucket.orgID, id);
    return named.asExternalResource(bucket);
  }

  findByOwner(): Promise<OwnerLookup> {
    return named.findByName(this.scope.resource, () => this.findByName());
  }

  async prepareCreate(): Promise<() => Promise<ExternalBucket | CreateRejected>> {
    const { resource, shared } = this.scope;
    const name = named.remoteNameOf(resource);
    if (/^_|"/.test(name)) {
      throw stalled(
        "InvalidSpec",
        "A bucket's name cannot begin with _ or contain \". Fix spec.name.",
      );
    }
    const retention = ruleFor(this.wantedSeconds());
    this.scope.refuseIfConfigIsGoing();
    const org = await this.scope.requireOrg();
    named.refuseIfTaken("bucket", await this.findByName());

    resource.status.orgId = org.id;
    const description = named.ownerTag(resource.metadata, shared.policy.clusterName);
    return async () => {
      await this.scope.beforeCreate();
      resource.status.secondsTtl = retention.everySeconds;
      return this.buckets
        .create(org.id, name, { description, retention })
        .then(named.asExternalResource, asRejection);
    };
  }

  async reconcile(bucket: ExternalBucket): Promise<void> {
    const { resource, session, shared } = this.scope;
    this.scope.confirm(bucket);
    resource.status.orgId = bucket.orgID;
    if (resource.status.phase !== "ready")
      shared.signals.notify(EVENT_KEYS.bucket(bucket.orgID, bucket.name));
    await this.scope.holdCredentials();

    const differences = [...(await this.update(bucket)), ...named.nameDrift(resource, bucket)];
    differences.push(...(await reconcileDbrp(resource, new Dbrps(session, bucket))));
    if ((await this.scope.findOrg())?.id !== bucket.orgID) {
      const wanted = quote(this.scope.config.spec.orgName);
      differences.push(`It is not in its Config's organization ${wanted}, and cannot be moved.`);
    }
    named.reportDrift(resource, differences);
  }

  async delete({ id, orgID, name }: ExternalBucket): Promise<void> {
    const { resource, context, shared } = this.scope;
    await named.refuseIfShared(resource, context);
    await this.buckets.delete(id).finally(() => {
      shared.signals.notify(EVENT_KEYS.bucket(orgID, name));
      shared.signals.notify(EVENT_KEYS.anyBucket(orgID));
    });
  }

  /** Sets the description and the retention, and returns what it had to leave different. */
  private async update(bucket: ExternalBucket): Promise<string[]> {
    const { resource, context } = this.scope;
    const { spec, status, metadata } = resource;
    const seconds = this.wantedSeconds();
    const isLowered = isShorter(seconds, status.secondsTtl ?? seconds);
    const current = bucket.retentionRules?.[0] ?? FOR_EVER;
    // A field that has left the spec is undone only if the bucket still has what Chandler set.
    const isManaged =
      spec.secondsTtl !== undefined ||
      spec.enforceRetention ||
      status.secondsTtl === current.everySeconds;
    const mayShorten = isLowered || spec.enforceRetention === true;
    const retention = isManaged ? nextRule(current, seconds, mayShorten) : current;
    const { description, isOwn } = this.descriptionFor(bucket);

    if (retention !== current || description !== bucket.description) {
      // The description is the only proof of ownership until the id is persisted.
      if (bucket.creatorUid === metadata.uid) await resource.patchStatus();
      await this.buckets.update(bucket.id, { description, retention });
    }
    if (retention !== current) {
      const message = `Data is now kept ${describeRetention(seconds)}; it was ${describeRetention(current.everySeconds)}.`;
      context.event({ type: "Normal", reason: "RetentionChanged", message });
    }
    status.secondsTtl = seconds;
    status.description = isOwn ? spec.description : undefined;

    if (retention.everySeconds === seconds) return [];
    const fix = isManaged
      ? "Shortening that destroys data, so it needs a lower spec.secondsTtl, or spec.enforceRetention: true."
      : "Set spec.secondsTtl to that, or to 0 to keep data for ever.";
    return [
      `InfluxDB keeps its data ${describeRetention(current.everySeconds)}, not ${describeRetention(seconds)}. ${fix}`,
    ];
  }

  /** The description that the bucket is to have, and whether Chandler is then its author. */
  private descriptionFor(bucket: ExternalBucket): { description: string; isOwn: boolean } {
    const { spec, status, metadata } = this.scope.resource;
    const wasOwn = bucket.creatorUid === metadata.uid || bucket.description === status.description;
    const description = spec.description ?? (wasOwn ? "" : bucket.description);
    const isOwn = wasOwn || description !== bucket.description || status.origin === "Created";
    return { description, isOwn };
  }

  private wantedSeconds(): number {
    const { secondsTtl = 0 } = this.scope.resource.spec;
    if (secondsTtl === 0 || secondsTtl >= SHORTEST_RETENTION_SECONDS) return secondsTtl;
    throw stalled("InvalidRetention", `spec.${RETENTION_RULE}.`);
  }

  private findByName(): Promise<BucketInfo | undefined> {
    const name = named.remoteNameOf(this.scope.resource);
    this.lookup ??= this.scope.orgIdToSearch().then((orgId) => {
      if (!orgId) return undefined;
      this.scope.watch(EVENT_KEYS.bucket(orgId, name));
      return this.buckets.named(orgId, name);
    });
    return this.lookup;
  }
}
