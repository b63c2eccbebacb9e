import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../../test/support/scratch.ts";
import { loadSettings } from "./load-settings.ts";
import { SETTINGS } from "./settings.ts";

const config = (name, content) => join(scratch({ [name]: content }), name);

test("a flag beats a variable, which beats the file, which beats the default", async () => {
  const CHANDLER_CONFIG = config("c.yaml", "logLevel: warn\ncontext: file\nleaderElect: false\n");
  const env = {
    CHANDLER_CONFIG,
    CHANDLER_LOG_LEVEL: "debug",
    CHANDLER_CONTEXT: "env",
    CHANDLER_LEADER_ELECT: "",
  };
  const settings = await loadSettings({ logLevel: "ERROR " }, env);
  const { logLevel, context, leaderElect, leaseSeconds } = SETTINGS;
  expect([logLevel, context, leaderElect, leaseSeconds].map(settings.get)).toEqual([
    "error",
    "env",
    false,
    15,
  ]);
});

test.each([
  ["c.toml", '\ufeffnamespace = ["a", "b"]\r\n'],
  ["c.json", '{"namespace": "a, b,a"}'],
  ["c.yml", Buffer.from("\ufeff---\r\nnamespace: [a, b]\r\ncontext:\r\n---\r\n", "utf16le")],
])("%s is read as people save it", async (name, content) => {
  const settings = await loadSettings({ config: config(name, content) }, {});
  expect(settings.get(SETTINGS.namespace)).toEqual(["a", "b"]);
});

test.each([
  [{ modules: ["secret"] }, {}, /^--modules: .*Did you mean "secrets"/],
  [{ namespace: [""] }, {}, /^--namespace: it is empty/],
  [{}, { CHANDLER_NAMESPACE: "a/b" }, /^CHANDLER_NAMESPACE: "a\/b" is not a namespace/],
  [{}, { CHANDLER_LEADER_ELECT: "maybe" }, /^CHANDLER_LEADER_ELECT: expected true or false/],
  [{ listen: "7080" }, {}, /^--listen: expected HOST:PORT/],
])("%j with %j is refused by name", async (flags, env, message) => {
  await expect(loadSettings(flags, env)).rejects.toThrow(message);
});

test("a file's mistakes are named, and its text is not quoted", async () => {
  const load = (name, content) => loadSettings({ config: config(name, content) }, {});
  await expect(load("c.yaml", "log-level: info")).rejects.toThrow('Did you mean "logLevel"');
  await expect(load("c.toml", "\ncontext = hunter2")).rejects.toThrow(
    /^(?!.*hunter2).*c.toml:2: /s,
  );
});
