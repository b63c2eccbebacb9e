import fc from "fast-check";
import { expect, test } from "vitest";
import { seed } from "../../../test/support/seed.ts";
import { dependentsOf } from "./deletion-order.ts";

/** Deletes whatever waits for nothing, until nothing does. Returns the names, and what is stuck. */
function unwind(parts) {
  const order = [];
  let left = parts;
  for (;;) {
    const free = left.filter((part) => dependentsOf(part, left).length === 0);
    if (free.length === 0) return { order, stuck: left };
    order.push(free.map(({ name }) => name));
    left = left.filter((part) => !free.includes(part));
  }
}

test("an organization that is managed with a token inside it goes before that token", () => {
  const parts = [
    { kind: "Config", name: "admin" },
    { kind: "Config", name: "own", secretName: "s" },
    { kind: "Token", name: "token", configName: "admin", secretName: "s", orgId: "1" },
    { kind: "Organization", name: "org", configName: "own", orgId: "1" },
    { kind: "Bucket", name: "bucket", configName: "own", orgId: "1" },
  ];
  expect(unwind(parts).order).toEqual([["bucket"], ["org"], ["own", "token"], ["admin"]]);
});

test("no arrangement waits in a circle", () => {
  const digit = fc.constantFrom("0", "1", "2");
  const kind = fc.constantFrom("Token", "Organization", "Bucket");
  const members = fc.array(fc.record({ kind, configName: digit, secretName: digit, orgId: digit }));
  const property = fc.property(fc.tuple(digit, digit, digit), members, (secrets, rest) => {
    const configs = secrets.map((secretName, index) => ({
      kind: "Config",
      name: `${index}`,
      secretName,
    }));
    expect(unwind([...configs, ...rest]).stuck).toEqual([]);
  });
  fc.assert(property, { seed, numRuns: 1000 });
});
