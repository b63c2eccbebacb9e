import { expect, test } from "vitest";
import { chandler } from "../support/cli.ts";
import { decode, useCluster } from "../support/cluster.ts";

const cluster = useCluster();

const targets = (items) =>
  Object.fromEntries(
    items
      .filter(({ metadata }) => metadata.annotations?.["fancycrets.secretSource.0"])
      .map(({ metadata, data }) => [metadata.name, decode(data)]),
  );

const live = async (ns) => targets((await cluster.call("GET", `${ns.path}/secrets`)).items);

async function rendered(args) {
  const { code, stdout, stderr } = await chandler(["render", "--show-values", "-ojson", ...args]);
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  return targets(JSON.parse(stdout).items);
}

test("10 apps × 3 environments × 30 keys converge, and follow a rotation with one write each", async () => {
  const ns = await cluster.namespace();
  await ns.kubectl(["apply", "-f", "examples/ten-apps"]);
  const operator = await ns.startOperator();

  const expected = await rendered(["examples/ten-apps"]);
  expect(Object.values(expected).flatMap(Object.keys)).toHaveLength(900);
  expect(expected["cart-prod"].DATABASE_URL).toBe(
    "postgres://apps_prod:prod%2Fp%40ssword@db.prod.internal:5432/cart",
  );
  await expect.poll(() => live(ns)).toEqual(expected);
  await operator.idleAfter(30);
  expect(await operator.writes()).toBe(30);

  await ns.set("prod", { dbPassword: "rotated" });
  const rotated = async () =>
    Object.entries(await live(ns)).filter(([, data]) => data.DATABASE_URL.includes(":rotated@"));
  await expect.poll(rotated).toHaveLength(10);
  expect((await rotated()).every(([name]) => name.endsWith("-prod"))).toBe(true);
  await operator.idleAfter(40);
  expect(await operator.writes()).toBe(40);
});
