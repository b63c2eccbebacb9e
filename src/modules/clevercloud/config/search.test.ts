import { expect, test } from "vitest";
import { scratch } from "../../../../test/support/scratch.ts";
import { overrideCredentials } from "./override.ts";
import { loadConfig, searchPaths } from "./search.ts";

function load(files, variables = {}, only = undefined) {
  const root = scratch(files);
  const env = { HOME: `${root}/home`, ...variables };
  return loadConfig(env, only && `${root}/${only}`, searchPaths(env, root, `${root}/work`));
}

const FILES = {
  "usr/share/clever-operator/config.json": '{"api": {"token": "share", "consumerKey": "share"}}',
  "etc/clever-kubernetes-operator/config.toml":
    '[api]\ntoken = "etc"\n[operator]\nlisten = "127.0.0.1:1"',
  "work/config.yaml": "api:\n  consumer-secret: work\n",
};
const VARIABLES = { CLEVER_OPERATOR_API_TOKEN: "env", CLEVER_OPERATOR_API_SECRET: "env\n" };

test("files merge by key over the variables, and the later wins", async () => {
  expect(await load(FILES, VARIABLES)).toMatchObject({
    credentials: { token: "etc", secret: "env", consumerKey: "share", consumerSecret: "work" },
    listen: "127.0.0.1:1",
  });
});

test("a named file is the only one read, and its empty value unsets a variable", async () => {
  const files = { ...FILES, "only.toml": '[api]\nsecret = ""' };
  expect((await load(files, VARIABLES, "only.toml")).credentials).toEqual({ bearer: "env" });
});

test.each([
  '{"token": "t", "secret": "s"}',
  '{"version": 1, "profiles": [{"token": "t", "secret": "s"}, {"token": "x", "secret": "x"}]}',
])("the command line's login is the last resort: %s", async (login) => {
  const files = { "home/.config/clever-cloud/clever-tools.json": login };
  expect((await load(files)).credentials).toMatchObject({
    token: "t",
    consumerKey: expect.stringMatching(/^T5n/),
  });
  expect((await load(files, VARIABLES)).credentials.token).toBe("env");
});

const TOML =
  '[api]\r\ntoken = "t"\r\nsecret = "s"\r\nconsumerKey = "k"\r\nconsumerSecret = "c"\r\n';
const override = (content, key = "config") =>
  overrideCredentials({
    metadata: { name: "n" },
    data: { [key]: Buffer.from(content).toString("base64") },
  });

test.each([
  ["plain", TOML],
  ["with a second layer of base64", `${btoa(TOML)}\n`],
  ["in UTF-16", Buffer.from(`\ufeff${TOML}`, "utf16le")],
  ["as YAML", "api: {token: ' t ', secret: s, consumer-key: k, consumer_secret: c}"],
])("a namespace's credentials are read %s", async (_, content) => {
  expect(await override(content)).toEqual({
    token: "t",
    secret: "s",
    consumerKey: "k",
    consumerSecret: "c",
  });
});

test.each([
  ["[api]\ntoken = hunter2", /key config:2/],
  ['[api]\ntoken = "hunter2"\nsecret = "s"\nconsumerKey = "k"', /both/],
  ['[api]\nusername = "u"\npassword = "hunter2"', /not supported/],
  [`${" ".repeat(20_000)}# hunter2`, /over 16 KiB/],
  ['token = "hunter2"', /\[api\] table/],
])("mistake %# is refused, and not quoted", async (content, message) => {
  const { message: said } = await override(content).catch((error) => error);
  expect(said).toMatch(message);
  expect(said).not.toContain("hunter2");
});
