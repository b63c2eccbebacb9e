import { describe, expect, inject, test } from "vitest";
import { useClusterWithCrds } from "../support/cluster.ts";
import { useInflux } from "../support/influx-client.ts";
import { permissions, site } from "../support/influxdb.ts";

const cluster = useClusterWithCrds("influxdb", { controllers: true });
const admin = useInflux(inject("influxd"));

/** An organization, a token in it, and a bucket that is made with that token. */
function chain(it) {
  const config = (name, orgName, tokenSecretName) => [
    it.config(name),
    { addr: it.url, orgName, tokenSecretName },
  ];
  const granted = permissions("read orgs", "read buckets", "write buckets");
  return [
    config("for-orgs", "influxdata", "admin"),
    [it.organization(), { configName: "for-orgs" }],
    config("for-tokens", it.ns.name, "admin"),
    [it.token("owner"), { configName: "for-tokens", secretName: "owner", permissions: granted }],
    config("default", it.ns.name, "owner"),
    [it.bucket(), {}],
    [
      it.token(),
      {
        configName: "for-tokens",
        secretName: "writer",
        permissions: permissions("write buckets metrics"),
      },
    ],
  ];
}

async function converged(order) {
  const it = await site(cluster, admin, { bare: true });
  await it.ns.create("admin", { token: admin.token });
  await it.start();
  await it.operator.ready();
  const links = order(chain(it));
  for (const [object, spec] of links) await object.create(spec);
  for (const [object] of links) await object.expectReason("Available");

  it.org = await admin.orgNamed(it.ns.name);
  const tokens = [await it.storedToken("owner"), await it.storedToken()];
  expect(await admin.as(tokens[1]).write(it.org, "metrics")).toBe(204);
  const expectNothingLeft = async () => {
    for (const [object] of links) await object.expectGone();
    expect(await admin.orgNamed(it.ns.name)).toBeUndefined();
    expect(await Promise.all(tokens.map((token) => admin.knows(token)))).toEqual([false, false]);
    // Each went by its own delete, and none with the organization.
    const deletes = [...new Set(it.requests)].filter((request) => request.startsWith("DELETE"));
    expect(deletes.map((request) => request.split("/")[3]).slice(-2)).toEqual([
      "authorizations",
      "orgs",
    ]);
    expect(deletes).toHaveLength(4);
  };
  return { it, links, expectNothingLeft };
}

describe.each([
  ["in order", (links) => links],
  ["in reverse", (links) => links.toReversed()],
  ["shuffled", (links) => [6, 1, 5, 2, 4, 0, 3].map((index) => links[index])],
])("the chain, applied %s", (_, order) => {
  test("converges with no retry, and unwinds when it is deleted at once", async () => {
    const { it, links, expectNothingLeft } = await converged(order);
    expect(await it.operator.metric(/^controller_runtime_reconcile_errors_total/)).toBe(0);
    await it.ns.delete("admin");
    for (const [object] of links) await object.delete();
    await expectNothingLeft();
    await expect.poll(() => it.ns.get("admin").catch(({ status }) => status)).toBe(404);
  });
});

test("the chain unwinds when its namespace is deleted, credentials and all", async () => {
  const { it, expectNothingLeft } = await converged((links) => links);
  // The operator's own account and Role must outlive the namespace.
  await it.operator.stop();
  await it.start([], await cluster.wideAccount(["influxdb"]));
  await cluster.call("DELETE", it.ns.path);
  await expectNothingLeft();
  await expect.poll(() => cluster.call("GET", it.ns.path).catch(({ status }) => status)).toBe(404);
});

test("a Token that others sign in with is not deleted before them", async () => {
  const { it } = await converged((links) => links);
  await it.token("owner").delete();
  await it.token("owner").expectReason("InUse", "Delete Bucket/metrics.");
  await it.bucket().edit({ description: "still works" });
  await it.bucket().expectReason("Available");
});

test("the example gives an application all that it needs to write a point", async () => {
  const it = await site(cluster, admin);
  await it.ns.account(["secrets", "influxdb"]);
  await it.start(["--modules=secrets"]);
  await it.ns.kubectl(["apply", "-f", "examples/influxdb"]);
  await expect.poll(() => it.ns.data("sensors")).toHaveProperty("WRITE_URL");
  const { WRITE_URL, AUTHORIZATION: authorization } = await it.ns.data("sensors");
  const reply = await fetch(WRITE_URL, {
    method: "POST",
    headers: { authorization },
    body: "t v=1",
  });
  expect(reply.status).toBe(204);
});

test("nor before those who sign in with a copy of its Secret, even once that Secret has gone", async () => {
  const { it } = await converged((links) => links);
  await it.ns.create("copy", { token: await it.storedToken("owner") });
  await it.config().edit({ tokenSecretName: "copy" });
  await expect.poll(async () => (await it.config().status()).copyOf).toBe("owner");
  await it.token("owner").delete();
  await it.ns.delete("owner");
  await it.config().recheck();
  await it.token("owner").recheck();
  await it.token("owner").expectReason("InUse", "Delete Bucket/metrics.");
});
