import { type Index, IndexedMap } from "../../../formats/indexed-map.ts";
import type { Metadata } from "../../../kube/object.ts";
import { SingleFlightCache } from "../../../net/single-flight.ts";
import { SpooledList } from "../../../net/spooled-list.ts";
import { Authorizations } from "../api/authorizations.ts";
import type { InfluxClient } from "../api/client.ts";
import { TokenSummary } from "../api/replies.ts";
import type { Session } from "../api/session.ts";
import { creatorUidIn, descriptionOf, withoutUid } from "./descriptions.ts";

/** The tokens that were made for objects. The server cannot search them, so one list serves many. */
export class TokenList {
  private readonly read: SingleFlightCache<{
    listed: SpooledList<TokenSummary>;
    doubt: Error | undefined;
  }>;
  /** Made since the last list began. */
  private readonly created = new IndexedMap<TokenSummary>((token) => token);

  constructor(
    readonly credential: string,
    authorizations: Authorizations,
    orgId: string,
  ) {
    this.read = new SingleFlightCache(async () => {
      const known = [...this.created.keys()];
      const { tokens, doubt } = await authorizations.allIn(
        orgId,
        (description) => creatorUidIn(description) !== undefined,
      );
      for (const id of known) this.created.delete(id);
      return { listed: new SpooledList(tokens, TokenSummary), doubt };
    });
  }

  /** The tokens that were made for an object of this cluster, namespace and name, whatever its uid. Some may have been revoked since. */
  async idsFor(
    metadata: Metadata,
    cluster: string | undefined,
    { since, mustBeComplete }: { readonly since: number; readonly mustBeComplete: boolean },
  ): Promise<string[]> {
    const { listed, doubt } = await this.read.since(since);
    if (doubt && mustBeComplete) throw doubt;
    const find = (index: Index<TokenSummary>, text: string): TokenSummary[] => [
      ...listed.find(index, text),
      ...this.created.find(index, text),
    ];
    const name = withoutUid(descriptionOf(metadata, cluster));
    const all = [...find(byCreatorUid, metadata.uid), ...find(byCreatorName, name)];
    return [...new Set(all.map(({ id }) => id))];
  }

  add({ id, description }: TokenSummary): void {
    this.created.set(id, { id, description });
  }
}

function byCreatorUid({ description }: TokenSummary): string | undefined {
  return creatorUidIn(description);
}

function byCreatorName({ description }: TokenSummary): string {
  return withoutUid(description);
}

/** By server, so that they go when its Config changes. */
export class TokenListCache {
  private readonly lists = new WeakMap<InfluxClient, Map<string, TokenList>>();

  of(session: Session, orgId: string): TokenList {
    const { server, credential } = session;
    const byOrg = this.lists.get(server) ?? new Map<string, TokenList>();
    const known = byOrg.get(orgId);
    if (known?.credential === credential.token) return known;

    const list = new TokenList(credential.token, new Authorizations(session), orgId);
    this.lists.set(server, byOrg.set(orgId, list));
    return list;
  }
}
