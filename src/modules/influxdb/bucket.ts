import { quote } from "../../formats/messages.ts";
import { stalled } from "../../runtime/conditions.ts";
import type { Live, Refusal, Remote, Survey } from "../../runtime/managed/remote.ts";
import { asRefusal } from "../../runtime/managed/remote-error.ts";
import { Buckets } from "./api/buckets.ts";
import { Dbrps } from "./api/dbrps.ts";
import type { Bucket } from "./api/replies.ts";
import { syncMappings } from "./mappings.ts";
import * as named from "./named.ts";
import { describeRetention, FOR_EVER, isShorter, nextRule, ruleFor } from "./retention.ts";
import { type BucketSpec, RETENTION_RULE, SHORTEST_RETENTION_SECONDS } from "./specs.ts";
import type { BucketStatus } from "./statuses.ts";
import { NEWS, type Visit } from "./visit.ts";

type LiveBucket = Bucket & Live;

export class BucketRemote implements Remote<LiveBucket> {
  readonly usesOperatorCredentials = false;
  private readonly buckets: Buckets;
  private namesake: Promise<Bucket | undefined> | undefined;

  constructor(private readonly visit: Visit<BucketSpec, BucketStatus>) {
    this.buckets = new Buckets(visit.session);
  }

  inherit(): Promise<void> {
    return named.inheritByName(this.visit.draft, this.visit.context, () => this.findByName());
  }

  async get(id: string): Promise<LiveBucket | undefined> {
    const bucket = await this.buckets.get(id);
    if (!bucket) return undefined;
    // The server refuses to delete one, but only after it has dropped the data.
    if (bucket.type === "system") {
      throw stalled(
        "AdoptionNotAllowed",
        `${id} is InfluxDB's own bucket ${quote(bucket.name)}. Mend spec.adopt.`,
      );
    }
    if (id !== this.visit.draft.status.id) await this.visit.refuseAdoptionOutside(bucket.orgID, id);
    return named.asLive(bucket);
  }

  survey(): Promise<Survey> {
    return named.surveyByName(this.visit.draft, () => this.findByName());
  }

  async prepareCreate(): Promise<() => Promise<LiveBucket | Refusal>> {
    const { draft, shared } = this.visit;
    const name = named.remoteNameOf(draft);
    if (/^_|"/.test(name)) {
      throw stalled(
        "InvalidSpec",
        "A bucket's name cannot begin with _ or contain \". Mend spec.name.",
      );
    }
    const retention = ruleFor(this.wantedSeconds());
    this.visit.refuseIfConfigIsGoing();
    const org = await this.visit.requireOrg();
    named.refuseIfTaken("bucket", await this.findByName());

    draft.status.orgId = org.id;
    draft.status.secondsTtl = retention.everySeconds;
    const description = named.markOf(draft.metadata, shared.policy.clusterName);
    return async () => {
      await this.visit.holdCredentials();
      return this.buckets
        .create(org.id, name, { description, retention })
        .then(named.asLive, asRefusal);
    };
  }

  async sync(bucket: LiveBucket): Promise<void> {
    const { draft, session, shared } = this.visit;
    draft.status.orgId = bucket.orgID;
    if (draft.status.phase !== "ready")
      shared.signals.raise(NEWS.bucket(bucket.orgID, bucket.name));
    await this.visit.holdCredentials();

    const differences = [...(await this.update(bucket)), ...named.nameDrift(draft, bucket)];
    differences.push(...(await syncMappings(draft, new Dbrps(session, bucket))));
    if ((await this.visit.findOrg())?.id !== bucket.orgID) {
      const wanted = quote(this.visit.config.spec.orgName);
      differences.push(`It is not in its Config's organization ${wanted}, and cannot be moved.`);
    }
    named.reportDrift(draft, differences);
  }

  async delete({ id, orgID, name }: LiveBucket): Promise<void> {
    const { draft, context, shared } = this.visit;
    named.refuseIfShared(draft, await context.snapshot(draft.kind));
    await this.buckets.delete(id).finally(() => {
      shared.signals.raise(NEWS.bucket(orgID, name));
      shared.signals.raise(NEWS.anyBucket(orgID));
    });
  }

  /** Sets the description and the retention, and returns what it had to leave different. */
  private async update(bucket: LiveBucket): Promise<string[]> {
    const { draft, context } = this.visit;
    const { spec, status, metadata } = draft;
    const seconds = this.wantedSeconds();
    const isLowered = isShorter(seconds, status.secondsTtl ?? seconds);
    const live = bucket.retentionRules?.[0] ?? FOR_EVER;
    const retention = nextRule(live, seconds, isLowered || spec.enforceRetention === true);
    const description = spec.description ?? (status.origin === "Adopted" ? bucket.description : "");

    if (retention !== live || description !== bucket.description) {
      // The description is the only proof of ownership until the id is on record.
      if (bucket.creatorUid === metadata.uid) await draft.saveStatus();
      await this.buckets.update(bucket.id, { description, retention });
    }
    if (retention !== live) {
      const message = `Data is now kept ${describeRetention(seconds)}; it was ${describeRetention(live.everySeconds)}.`;
      context.event({ type: "Normal", reason: "RetentionChanged", message });
    }
    status.secondsTtl = seconds;

    if (retention.everySeconds === seconds) return [];
    return [
      `InfluxDB keeps its data ${describeRetention(live.everySeconds)}, not ${describeRetention(seconds)}. ` +
        "Shortening that destroys data, so it takes a lower spec.secondsTtl, or spec.enforceRetention: true.",
    ];
  }

  private wantedSeconds(): number {
    const { secondsTtl = 0 } = this.visit.draft.spec;
    if (secondsTtl === 0 || secondsTtl >= SHORTEST_RETENTION_SECONDS) return secondsTtl;
    throw stalled("InvalidRetention", `spec.${RETENTION_RULE}.`);
  }

  private findByName(): Promise<Bucket | undefined> {
    const name = named.remoteNameOf(this.visit.draft);
    this.namesake ??= this.visit.orgIdToSearch().then((orgId) => {
      if (!orgId) return undefined;
      this.visit.listenFor(NEWS.bucket(orgId, name));
      return this.buckets.named(orgId, name);
    });
    return this.namesake;
  }
}
