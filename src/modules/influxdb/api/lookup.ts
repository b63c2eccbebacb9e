import { own } from "../../../formats/json.ts";
import { quote } from "../../../formats/messages.ts";
import { Buckets } from "./buckets.ts";
import { Orgs } from "./orgs.ts";
import { listUnder, Named } from "./replies.ts";
import type { Session } from "./session.ts";

const PAGE = 100;
const MAX_PAGES = 100;

/** The other types that have names, and the key of each one's list. */
const LISTED_UNDER: Readonly<Record<string, string>> = {
  checks: "checks",
  dashboards: "dashboards",
  labels: "labels",
  notificationEndpoints: "notificationEndpoints",
  notificationRules: "notificationRules",
  tasks: "tasks",
  telegrafs: "configurations",
  users: "users",
  variables: "variables",
};

export const NAMED_TYPES: readonly string[] = ["buckets", "orgs", ...Object.keys(LISTED_UNDER)];

/** The ids of the things of a type and a name that the session can see. */
export async function idsNamed(
  session: Session,
  orgID: string,
  type: string,
  name: string,
): Promise<string[]> {
  const key = own(LISTED_UNDER, type);
  if (!key) {
    const isOrg = type === "orgs";
    const found = await (isOrg
      ? new Orgs(session).named(name)
      : new Buckets(session).named(orgID, name));
    return found ? [found.id] : [];
  }

  // Some lists filter by name, some have pages, and some do neither.
  const seen = new Map<string, string>();
  for (let page = 0; page < MAX_PAGES; page++) {
    const items = await session.find({
      what: `look for ${quote(name)} among ${type}`,
      path: `/${type}`,
      query: { orgID, name, limit: String(PAGE), offset: String(page * PAGE) },
      reply: listUnder(key, Named),
    });
    const fresh = items?.filter(({ id }) => !seen.has(id)) ?? [];
    if (fresh.length === 0) break;
    for (const item of fresh) seen.set(item.id, item.name);
  }
  return [...seen].filter(([, found]) => found === name).map(([id]) => id);
}
