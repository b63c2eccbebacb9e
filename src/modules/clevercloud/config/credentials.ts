import * as z from "zod";
import { describeIssues } from "../../../formats/json.ts";
import { UserError } from "../../../formats/user-error.ts";

/** The consumer of Clever Cloud's own command line, which publishes these for anyone to use. */
const PUBLIC_CONSUMER = {
  consumerKey: "T5nFjKeHH4AIlEveuGhB5S3xg8T19e",
  consumerSecret: "MgVMqTr6fWlf2M0tkC2MXOnhfqBWDT",
};

export interface OAuthCredentials {
  readonly token: string;
  readonly secret: string;
  readonly consumerKey: string;
  readonly consumerSecret: string;
}

export type Credentials = OAuthCredentials | { readonly bearer: string };

/** The `api` table, under one spelling. An empty value is kept, since it overrides an earlier one. */
export type ApiTable = Partial<Record<keyof OAuthCredentials | "endpoint" | "username", string>>;

const Value = z.string("expected text; put it in quotes").trim().optional().nullable();
const Table = z.object({
  token: Value,
  secret: Value,
  consumerkey: Value,
  consumersecret: Value,
  endpoint: Value,
  username: Value,
});

/** Takes `consumer-key`, `consumerKey` and `consumer_key` alike, as each is in use. */
export function parseApiTable(table: unknown, origin: string): ApiTable {
  const entries = Object.entries(z.record(z.string(), z.unknown()).safeParse(table).data ?? {});
  const spelled = entries.map(([key, value]) => [key.replace(/[-_]/g, "").toLowerCase(), value]);
  const parsed = Table.safeParse(Object.fromEntries(spelled));
  if (!parsed.success) throw new UserError(`${origin}: api.${describeIssues(parsed.error)}.`);

  const { consumerkey: consumerKey, consumersecret: consumerSecret, ...rest } = parsed.data;
  const given = Object.entries({ ...rest, consumerKey, consumerSecret });
  return Object.fromEntries(given.filter(([, value]) => typeof value === "string"));
}

/** Undefined if the table has no credentials at all. */
export function credentialsFrom(table: ApiTable, origin: string): Credentials | undefined {
  const { token, secret, consumerKey, consumerSecret, username } = table;
  const fault = (problem: string): UserError => new UserError(`${origin}: ${problem}`);
  if (!token) {
    if (username) throw fault("a username and password are not supported. Give api.token.");
    if (secret) throw fault("api.token is missing.");
    return undefined;
  }
  if (/[^!-~]/.test(token)) throw fault("api.token has spaces or other stray characters in it.");
  if (!secret) return { bearer: token };
  if (consumerKey && consumerSecret) return { token, secret, consumerKey, consumerSecret };
  if (consumerKey || consumerSecret) {
    throw fault("give both api.consumer-key and api.consumer-secret, or neither.");
  }
  return { token, secret, ...PUBLIC_CONSUMER };
}
