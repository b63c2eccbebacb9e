import type { ReconcileContext } from "../../../runtime/controller/reconciler.ts";
import { waiting } from "../../../runtime/resource/conditions.ts";
import { isOriginAllowed } from "../../../runtime/secrets/grants.ts";
import { Authorizations } from "../api/authorizations.ts";
import type { Authorization } from "../api/replies.ts";
import { creatorUidIn, descriptionOf, isFor } from "./descriptions.ts";
import type { TokenListCache } from "./list-cache.ts";
import type { TokenRequest, TokenScope } from "./permissions.ts";
import type { StoredToken } from "./secret.ts";

const POLL_MS = 3000;

/** It names the server, since a restored copy of that server would still accept the token. */
export function announceRevoked(
  context: ReconcileContext<unknown>,
  id: string,
  addr: string,
  why: string,
): void {
  context.log.info({ id }, "Revoked a token");
  context.event({
    type: "Normal",
    reason: "Revoked",
    message: `Revoked the token ${id} at ${addr}. ${why}`,
  });
}

/**
 * The tokens that exist for one object. Each is the current one, a replaced one that the status
 * lists, or an untracked one: it was created and never stored, so no pod can hold it.
 */
export class IssuedTokens {
  readonly api: Authorizations;

  constructor(
    private readonly scope: TokenScope,
    private readonly lists: TokenListCache,
  ) {
    this.api = new Authorizations(scope.session);
  }

  isOwn({ description }: Authorization): boolean {
    return creatorUidIn(description) === this.scope.resource.metadata.uid;
  }

  isForSameName(description: string): boolean {
    return isFor(description, this.scope.resource.metadata, this.scope.shared.policy.clusterName);
  }

  /** The tokens for an object of this name that the status does not name, oldest first. */
  async listUntracked(orgId: string, since: number): Promise<Authorization[]> {
    const { resource, session, shared } = this.scope;
    const { id, previous = [], orphaned = [], creation, minting } = resource.status;
    const recorded = [id, ...[...previous, ...orphaned].map((token) => token.id)];
    const mustBeComplete = creation === "Requested" || minting !== undefined;
    const ids = await this.lists
      .of(session, orgId)
      .idsFor(resource.metadata, shared.policy.clusterName, { since, mustBeComplete });
    const found = await Promise.all(
      ids.filter((id) => !recorded.includes(id)).map((id) => this.api.get(id)),
    );
    return found.filter((token) => token !== undefined);
  }

  /** Whether the server knows what is stored. One that may not be sent there is taken on trust. */
  async works({ token, secret }: StoredToken): Promise<boolean> {
    const { session } = this.scope;
    return !isOriginAllowed(secret, session.server.origin) || session.knows(token);
  }

  async issue({ orgID, permissions }: TokenRequest): Promise<Authorization> {
    const { resource, session, shared } = this.scope;
    const description = descriptionOf(resource.metadata, shared.policy.clusterName);
    const token = await this.api.create(orgID, description, permissions);
    this.lists.of(session, orgID).add(token);
    return token;
  }

  /**
   * Revokes untracked tokens, which ends an interrupted rotation. Waits while the request of that
   * rotation may still be in flight.
   */
  async revokeUntracked(): Promise<void> {
    const { resource, context, shared } = this.scope;
    const { minting, orgId } = resource.status;
    const now = performance.now();
    const graceMs = minting ? context.state.endsAt("rotate") - now : 0;
    const since = minting || resource.isRetryRequested ? now : now - shared.policy.pollIntervalMs;

    const found = orgId ? await this.listUntracked(minting?.orgId ?? orgId, since) : [];
    const untracked = found.filter((token) => this.isOwn(token));
    for (const { id } of untracked) await this.revoke(id, "It was never stored.");
    if (untracked.length === 0 && graceMs > 0) {
      const message = `Looking for a token for ${shared.policy.creationGracePeriodMs / 1000} s, in case it was created.`;
      throw waiting("Rotating", message, Math.min(POLL_MS, graceMs));
    }
    resource.status.minting = undefined;
    context.state.clear("rotate");
  }

  /** At once. A token outlives its organization, and then only a delete can find it. */
  async revokePrevious(why: string): Promise<void> {
    const { status } = this.scope.resource;
    for (const { id } of status.previous ?? []) await this.revoke(id, why);
    status.previous = undefined;
  }

  async revoke(id: string, why: string): Promise<void> {
    const { context, session } = this.scope;
    if (await this.api.revoke(id)) announceRevoked(context, id, session.server.url, why);
  }
}
