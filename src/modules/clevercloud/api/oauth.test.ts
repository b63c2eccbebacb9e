import { expect, test } from "vitest";
import { oauthHeader } from "./oauth.ts";

test("signs the known vector, and sends neither secret", () => {
  const credentials = { consumerKey: "ck", consumerSecret: "cs", token: "tk", secret: "ts" };
  const url = new URL("https://api.clever-cloud.com/v2/self");
  const signature =
    "GR9eDoebYHbIVm7lpwF3VoXHajc9N/Q3c31Pn/NJ6nI07frlgPpv7ZUiGMy6MaO1eFg5cwZCVXTiM/oWMpwGNA==";
  expect(oauthHeader(credentials, "GET", url, "n", 1_700_000_000)).toBe(
    `OAuth oauth_consumer_key="ck", oauth_nonce="n", oauth_signature="${encodeURIComponent(signature)}", ` +
      'oauth_signature_method="HMAC-SHA512", oauth_timestamp="1700000000", oauth_token="tk", oauth_version="1.0"',
  );
});
