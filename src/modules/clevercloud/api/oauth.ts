import { createHmac, randomUUID } from "node:crypto";
import { percentEncode } from "../../../formats/percent-encoding.ts";
import type { Credentials, OAuthCredentials } from "../config/credentials.ts";

export function authorization(credentials: Credentials, method: string, url: URL): string {
  if ("bearer" in credentials) return `Bearer ${credentials.bearer}`;
  return oauthHeader(credentials, method, url, randomUUID(), Math.floor(Date.now() / 1000));
}

/** OAuth 1.0a with HMAC-SHA512, so that neither secret travels. A JSON body is not signed. */
export function oauthHeader(
  { token, secret, consumerKey, consumerSecret }: OAuthCredentials,
  method: string,
  url: URL,
  nonce: string,
  timestamp: number,
): string {
  const parameters: [string, string][] = [
    ["oauth_consumer_key", consumerKey],
    ["oauth_nonce", nonce],
    ["oauth_signature_method", "HMAC-SHA512"],
    ["oauth_timestamp", String(timestamp)],
    ["oauth_token", token],
    ["oauth_version", "1.0"],
  ];
  const pairs = [...parameters, ...url.searchParams].map((pair) =>
    pair.map(percentEncode).join("="),
  );
  const base = [method, url.origin + url.pathname, pairs.sort().join("&")]
    .map(percentEncode)
    .join("&");
  const key = [consumerSecret, secret].map(percentEncode).join("&");
  parameters.push(["oauth_signature", createHmac("sha512", key).update(base).digest("base64")]);

  const fields = parameters.map(([name, value]) => `${name}="${percentEncode(value)}"`);
  return `OAuth ${fields.sort().join(", ")}`;
}
