import { expect, test } from "vitest";
import { PUBLISHED_KEYS, secretValues } from "./user-secret.ts";

test("render stubs every key that a user's Secret can have", () => {
  const server = { config: { sslMode: "verify-full", ca: "PEM" } };
  const login = { host: "db", port: 5432, database: "shop", user: "shop", password: "pw" };
  expect([...PUBLISHED_KEYS].sort()).toEqual(Object.keys(secretValues(server, login)).sort());
});
