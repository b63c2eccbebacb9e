import { listSome, quote } from "../../formats/messages.ts";
import { stalled } from "../../runtime/conditions.ts";
import type { Live, Refusal, Remote, Survey } from "../../runtime/managed/remote.ts";
import { asRefusal } from "../../runtime/managed/remote-error.ts";
import { Buckets } from "./api/buckets.ts";
import { Orgs } from "./api/orgs.ts";
import type { Org } from "./api/replies.ts";
import { waitForDependents } from "./dependents.ts";
import { Organization } from "./kinds.ts";
import * as named from "./named.ts";
import type { OrganizationSpec } from "./specs.ts";
import type { MemberStatus } from "./statuses.ts";
import { NEWS, type Visit } from "./visit.ts";

type LiveOrg = Org & Live;

export class OrganizationRemote implements Remote<LiveOrg> {
  readonly usesOperatorCredentials = false;
  private readonly orgs: Orgs;
  private namesake: Promise<Org | undefined> | undefined;

  constructor(private readonly visit: Visit<OrganizationSpec, MemberStatus>) {
    this.orgs = new Orgs(visit.session);
  }

  inherit(): Promise<void> {
    return named.inheritByName(this.visit.draft, this.visit.context, () => this.findByName());
  }

  async get(id: string): Promise<LiveOrg | undefined> {
    const org = await this.orgs.get(id);
    return org && named.asLive(org);
  }

  survey(): Promise<Survey> {
    return named.surveyByName(this.visit.draft, () => this.findByName());
  }

  async prepareCreate(): Promise<() => Promise<LiveOrg | Refusal>> {
    const { draft, shared } = this.visit;
    this.visit.refuseIfConfigIsGoing();
    named.refuseIfTaken("organization", await this.findByName());
    const mark = named.markOf(draft.metadata, shared.policy.clusterName);
    return async () => {
      await this.visit.holdCredentials();
      return this.orgs.create(named.remoteNameOf(draft), mark).then(named.asLive, asRefusal);
    };
  }

  async sync(org: LiveOrg): Promise<void> {
    const { draft, shared } = this.visit;
    if (draft.status.orgId !== org.id) shared.signals.raise(NEWS.org(org.name));
    draft.status.orgId = org.id;
    await this.visit.holdCredentials();
    named.reportDrift(draft, named.nameDrift(draft, org));
  }

  prepareDelete(): Promise<void> {
    return waitForDependents(Organization, this.visit.draft.metadata, this.visit.context);
  }

  /** Deleting an organization deletes every bucket in it. */
  async delete({ id, name }: LiveOrg): Promise<void> {
    const { draft, context, session, shared } = this.visit;
    named.refuseIfShared(draft, await context.snapshot(Organization));
    this.visit.listenFor(NEWS.anyBucket(id));
    const buckets = (await new Buckets(session).someIn(id)).map((bucket) => quote(bucket.name));
    if (buckets.length > 0) {
      const cause = `The organization has buckets that would go with it: ${listSome(buckets, 10)}.`;
      throw stalled("NotEmpty", `${cause} Delete them first.`);
    }
    await this.orgs.delete(id);
    shared.signals.raise(NEWS.org(name));
  }

  private findByName(): Promise<Org | undefined> {
    const name = named.remoteNameOf(this.visit.draft);
    this.visit.listenFor(NEWS.org(name));
    this.namesake ??= this.orgs.named(name);
    return this.namesake;
  }
}
