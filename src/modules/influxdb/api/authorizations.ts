import { missingPermission } from "./errors.ts";
import { Authorization, listUnder, type Permission } from "./replies.ts";
import { pathTo, type Session } from "./session.ts";

const Minted = Authorization.refine(({ token }) => token !== "" && token !== "redacted");

export class Authorizations {
  constructor(private readonly session: Session) {}

  /** One whose organization was deleted is not found, although it still works. */
  get(id: string): Promise<Authorization | undefined> {
    const path = pathTo("authorizations", id);
    return this.session.find({ what: "read the token", path, reply: Authorization });
  }

  /** Throws unless the list is sure to have every token that this session could have made. */
  async allIn(orgID: string): Promise<Authorization[]> {
    const what = "list the organization's tokens";
    const reply = listUnder("authorizations", Authorization);
    const list = (query: Record<string, string>): Promise<Authorization[]> =>
      this.session.read({ what, path: "/authorizations", query, reply });

    // The server hides a token unless both it and its user may be read.
    const me = await this.session.me(what);
    const tokens = await list({ orgID });
    if (tokens.length > 0) return tokens;

    // So the session's own token is hidden too, or else it is in another organization.
    const mine = await list({ userID: me.id });
    if (mine.some(({ permissions }) => permissions.some(readsEveryToken))) return [];
    const permission = `read:orgs/${orgID}/authorizations`;
    throw missingPermission(what, this.session.credential.holder, permission);
  }

  /** It never conflicts: a second request makes a second token. */
  create(
    orgID: string,
    description: string,
    permissions: readonly Permission[],
  ): Promise<Authorization> {
    const body = { orgID, description, permissions };
    return this.session.write("POST", {
      what: "create a token",
      path: "/authorizations",
      body,
      reply: Minted,
    });
  }

  revoke(id: string): Promise<void> {
    return this.session.delete({
      what: `revoke the token ${id}`,
      path: pathTo("authorizations", id),
    });
  }
}

function readsEveryToken({ action, resource: { type, id, orgID } }: Permission): boolean {
  return action === "read" && /^(authorizations|instance)$/.test(type) && !id && !orgID;
}
