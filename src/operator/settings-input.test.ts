import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { forAll, outcomeOf, textOf } from "../../test/support/properties.ts";
import { scratch } from "../../test/support/scratch.ts";
import { loadSettings } from "./load-settings.ts";
import { ALL_SETTINGS, SETTINGS } from "./settings.ts";

const load = (name, content) =>
  loadSettings({ config: join(scratch({ [name]: content }), name) }, {});

test("a list may have an entry on each line", async () => {
  const settings = await load("c.yaml", "namespace: |\r\n  a\r\n  b, c\r\n");
  expect(settings.get(SETTINGS.namespace)).toEqual(["a", "b", "c"]);
});

test.each([
  ["c.yaml", "driftSeconds: on", "driftSeconds: expected a whole number"],
  ["c.yaml", "namespace: [se, no]", "in quotes"],
  ["c.yaml", "leaderElect: {toString: 1}", "expected true or false"],
  ["c.toml", "[leaderElect]", "expected true or false"],
])("%s with %j is refused", async (name, content, message) => {
  await expect(load(name, content)).rejects.toThrow(message);
});

test("every setting takes any value, or refuses it by name", async () => {
  const text = textOf([..."a1,:/*=[]. \n-", "true", "0x", "192.0.2.1", "org_"], 6);
  const anything = fc.anything({ withBigInt: true, withNullPrototype: true, withDate: true });
  const key = fc.constantFrom(...ALL_SETTINGS.map((setting) => setting.key));
  await forAll(500, key, fc.oneof(text, fc.array(text), anything), async (name, value) => {
    const { refusal = "--" } = await outcomeOf(() => loadSettings({ [name]: value }, {}));
    expect(refusal).toMatch(/^--/);
  });
});
