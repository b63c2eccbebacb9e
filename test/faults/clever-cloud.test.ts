import { expect, test } from "vitest";
import { POSTGRES, shop } from "../support/clever-cloud.ts";
import { useClusterWithCrds } from "../support/cluster.ts";
import { faultProxy } from "../support/fault-proxy.ts";

const cluster = useClusterWithCrds("clevercloud");

const CREATES = /^POST .*addons$/;
const error = (status, id, message = "no") => ({ status, body: { id, message, type: "error" } });

test.each([
  ["Unauthorized", error(401, 2001)],
  ["Unauthorized", error(403, 1504)],
  ["Forbidden", error(403, 10300)],
  ["RateLimited", error(403, 403)],
  [
    "RateLimited",
    { status: 429, body: { code: "c", error: "e" }, headers: { "retry-after": "1" } },
  ],
  ["ServiceUnavailable", error(503, -500)],
  ["UnexpectedReply", { status: 404, body: "<html>Not found</html>" }],
  ["UnexpectedReply", { status: 200, body: "<html>Sign in</html>" }],
  ["UnexpectedReply", { status: 404, body: { code: "gateway.no-route", error: "e" } }],
  ["NotFound", { status: 404, body: { apiRequestId: "r", code: "c", context: {}, error: "e" } }],
  // What credentials of another account may get for the whole organisation.
  ["NotFound", error(404, 6200)],
  ["Unreachable", undefined],
])("%s from %j is not taken for gone, blanks nothing, and passes", async (reason, reply) => {
  const it = await (await shop(cluster)).start(["--drift-seconds=1"]);
  const db = await it.ready();
  const secret = await it.ns.get("db-secrets");
  it.fault = () => reply;
  await db.expectReason(reason);

  await db.delete();
  await db.expectReason(reason, "deletionPolicy: Retain");
  expect(await it.ns.get("db-secrets")).toEqual(secret);
  it.fault = (_, serve) => serve();
  await db.expectGone();
  expect([it.addons(), it.count(CREATES)]).toEqual([[], 1]);
});

test.for([
  ["Delete", 0],
  ["Retain", 1],
])(
  "an object with %s that goes despite its finalizer, during the create, leaves %i add-ons",
  async ([deletionPolicy, left]) => {
    const it = await (await shop(cluster)).start();
    const db = it.object();
    it.fault = async (request, serve) => {
      if (CREATES.test(request) && it.count(CREATES) === 1) {
        // As when the API server had read the object for a delete before the finalizer was added.
        await cluster.call("PATCH", db.path, { metadata: { finalizers: null } });
        await db.delete();
      }
      return serve();
    };
    await db.create({ ...POSTGRES, deletionPolicy });
    await it.operator.waitForLine(/Created the external resource/);
    await it.ready({}, "later");
    await expect.poll(() => it.addons()).toHaveLength(left + 1);
  },
);

test("variables that come back empty or in part blank nothing", async () => {
  const it = await (await shop(cluster)).start(["--drift-seconds=1"]);
  const db = await it.ready();
  const [addon] = it.addons();
  const { variables } = addon;
  addon.variables = {};
  await db.expectReason("NoVariables");
  addon.variables = { POSTGRESQL_ADDON_PASSWORD: "", POSTGRESQL_ADDON_HOST: "new" };
  await it.ns.expectData("db-secrets", { ...variables, POSTGRESQL_ADDON_HOST: "new" });
});

test("a reply past the limit is refused, and buys nothing", async () => {
  const it = await (await shop(cluster)).start();
  it.fault = () => ({ status: 200, body: `[${" ".repeat(64 * 2 ** 20)}]` });
  await it.object().create(POSTGRES);
  await it.object().expectReason("Unreachable", "the reply is over");
  expect(it.count(CREATES)).toBe(0);
});

test("402 stalls with the fix, and the object can be deleted with no more requests", async () => {
  const it = await (await shop(cluster)).start();
  it.account.canPay = false;
  const [db, other] = [it.object(), it.object("other")];
  for (const object of [db, other]) {
    await object.create(POSTGRES);
    await object.expectReason("PaymentRequired", "payment method", "Stalled");
  }
  const asked = it.requests.length;
  await other.delete();
  await other.expectGone();
  expect(it.requests).toHaveLength(asked);

  it.account.canPay = true;
  await db.annotate("reconcile-at");
  await db.expectReason("Available");
});

test("a 503 that did create is found once the list catches up, and its cause shows meanwhile", async () => {
  const it = await (await shop(cluster)).start(["--list-lag-seconds=3600"]);
  it.simulator.api.delays.listLagMs = 3_000_000;
  it.fault = (request, serve) => {
    const reply = serve();
    return CREATES.test(request) ? error(503, -500, `no capacity for ${it.account.token}`) : reply;
  };
  const db = it.object();
  await db.create(POSTGRES);
  await db.expectReason("ServiceUnavailable", "in case it was created");
  expect((await db.condition()).message).toContain("(no capacity for …)");
  await expect.poll(() => it.count(/^GET .*addons$/)).toBeGreaterThanOrEqual(2);

  it.simulator.api.delays.listLagMs = 0;
  await db.expectReason("Available");
  expect(it.count(CREATES)).toBe(1);
});

test("a hung create is given up after its deadline, holds up no other, and is not repeated", async () => {
  const it = await (await shop(cluster)).start();
  it.fault = (request, serve) => {
    const reply = serve();
    return CREATES.test(request) && it.count(CREATES) === 1 ? new Promise(() => {}) : reply;
  };
  const db = it.object();
  await db.create(POSTGRES);
  await expect.poll(() => it.count(CREATES)).toBe(1);
  await it.ready({}, "other");

  await db.expectReason("Available");
  await it.ns.expectEvent("db", {
    reason: "Unreachable",
    message: expect.stringContaining("no reply within"),
  });
  expect(it.addons()).toHaveLength(2);
});

test("a rate limit slows all objects, and one list and one catalogue serve them all", async () => {
  const it = await shop(cluster);
  const objects = Array.from({ length: 20 }, (_, n) => it.object(`db-${n}`));
  await Promise.all(objects.map((object) => object.create(POSTGRES)));
  let refusals = 0;
  it.fault = (request, serve) => {
    it.simulator.requestsPerSecond = CREATES.test(request) && refusals === 0 ? 0 : Infinity;
    const reply = serve();
    if (reply.status === 429) refusals++;
    return reply;
  };
  await it.start(["--list-lag-seconds=3600"]);

  for (const object of objects) await object.expectReason("Available");
  // One request was refused, and the others were held back without being sent.
  const { items } = await cluster.call("GET", `${it.ns.path}/events`);
  expect(items.map(({ message }) => message)).toContainEqual(expect.stringContaining(" yet: "));
  expect([it.addons().length, it.count(/^GET .*addons$/), it.count(/addonproviders/)]).toEqual([
    20, 1, 1,
  ]);
});

test("two operators with no election between them still create once", async () => {
  const it = await shop(cluster);
  // One may stop the other between its intent and its request, and then both wait out the lag.
  await it.start(["--list-lag-seconds=10"]);
  await it.start(["--list-lag-seconds=10"]);
  const objects = Array.from({ length: 10 }, (_, n) => it.object(`db-${n}`));
  await Promise.all(objects.map((object) => object.create(POSTGRES)));
  for (const object of objects) await object.expectReason("Available");
  expect(it.count(CREATES)).toBe(10);
});

test("a delete that is interrupted does not go on to a duplicate", async () => {
  const it = await shop(cluster);
  const db = it.object();
  const { uid } = (await db.create(POSTGRES, { finalizers: ["api.clever-cloud.com/postgresql"] }))
    .metadata;
  const [used, duplicate] = [1, 2].map(() => it.existing(`kubernetes::PostgreSql::${uid}`));
  await db.setStatus({ addon: used.id });
  await db.delete();
  it.fault = async (request, serve) => {
    if (request.startsWith("DELETE")) await db.annotate("reconcile-at");
    return serve();
  };
  await it.start();
  await db.expectGone();
  expect(it.addons()).toEqual([duplicate]);
});

test("a Retain that the cache has not heard of still stops a delete that is being retried", async () => {
  const it = await shop(cluster);
  const proxy = await faultProxy(cluster, await it.kubeconfig());
  const db = await (await it.start([], proxy.kubeconfig)).ready();
  it.fault = (request, serve) => (request.startsWith("DELETE") ? error(500, 0) : serve());
  await db.delete();
  await expect.poll(() => it.count(/^DELETE/)).toBeGreaterThan(1);
  await it.operator.idleAfter(1);

  proxy.stallWatches();
  await db.edit({ deletionPolicy: "Retain" });
  it.fault = (_request, serve) => serve();
  await db.expectGone();
  expect(it.addons()).toHaveLength(1);
});

test("a finalizer that is stripped comes back, even while Clever Cloud refuses everything", async () => {
  const it = await (await shop(cluster)).start();
  const db = await it.ready();
  it.fault = () => error(401, 2001);
  await cluster.call("PATCH", db.path, { metadata: { finalizers: null } });
  await db.expectReason("Unauthorized");
  await expect.poll(async () => (await db.get()).metadata.finalizers).toHaveLength(1);
});

test("a replacement is not Ready on the strength of the old add-on's address", async () => {
  const it = await (await shop(cluster)).start();
  const keycloak = it.object("id", "Keycloak");
  await keycloak.create({ instance: { region: "par", plan: "base" } });
  await keycloak.expectReason("Available");
  const [old] = it.addons();
  old.deletedAt = Date.now();
  it.fault = (request, serve) => (request.includes("/v4/") ? error(404, 11001) : serve());
  await keycloak.annotate("create-despite", old.id);
  await keycloak.expectReason("NoVariables");
  expect((await keycloak.status()).url).toBeUndefined();
});
