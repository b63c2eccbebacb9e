import { expect, test } from "vitest";
import { composedFrom, useCluster } from "../support/cluster.ts";
import { faultProxy } from "../support/fault-proxy.ts";

const cluster = useCluster();

const SHORT = ["--lease-name=lead", "--lease-seconds=5"];
const leases = (ns) => `/apis/coordination.k8s.io/v1/namespaces/${ns.name}/leases`;
const leaseOf = async (ns) => (await cluster.call("GET", `${leases(ns)}/lead`)).spec;
const leads = async (operator) => (await operator.status()).leader;
const leaseReads = (operator) => operator.metric(/^rest_client_requests_total.*"GET"/);

async function pair(args = SHORT) {
  const ns = await cluster.namespace();
  return { ns, leader: await ns.startOperator(args), standby: await ns.startOperator(args) };
}

test("a standby is ready and writes nothing, until the leader steps down", async () => {
  // It could not expire within the test, so only a release explains the take-over.
  const { ns, leader, standby } = await pair(["--lease-name=lead", "--lease-seconds=3600"]);
  await ns.create("web", {}, composedFrom([], { A: "1" }));
  await ns.expectData("web", { A: "1" });
  expect([await leads(leader), await leads(standby), await standby.writes()]).toEqual([
    true,
    false,
    0,
  ]);

  // An edit since its last renewal must not keep it from letting go.
  await cluster.call("PATCH", `${leases(ns)}/lead`, { metadata: { labels: { edited: "yes" } } });
  expect(await leader.stop()).toBe(0);
  await ns.annotate("web", composedFrom([], { A: "2" }));
  await ns.expectData("web", { A: "2" });
  expect(await leaseOf(ns)).toMatchObject({ leaseTransitions: 1 });
});

test("a killed leader is replaced", async () => {
  const { ns, leader } = await pair();
  leader.signal("SIGKILL");
  await ns.create("web", {}, composedFrom([], { A: "1" }));
  await ns.expectData("web", { A: "1" });
  expect(await leaseOf(ns)).toMatchObject({ leaseTransitions: 1 });
});

test("a leader that was paused past its Lease writes nothing more, and exits", async () => {
  const ns = await cluster.namespace();
  const proxy = await faultProxy(cluster, await ns.account());
  const leader = await ns.startOperator(SHORT, proxy.kubeconfig);
  const standby = await ns.startOperator(SHORT);

  leader.signal("SIGSTOP");
  await ns.create("web", {}, composedFrom([], { A: "1" }));
  await expect.poll(() => leads(standby)).toBe(true);
  leader.signal("SIGCONT");
  expect(await leader.exited).toBe(1);
  expect(leader.lines.at(-1)).toContain("Lost the Lease");
  expect(proxy.count(/^PATCH .*secrets/)).toBe(0);
});

test("a leader that cannot reach the server exits", async () => {
  const ns = await cluster.namespace();
  const proxy = await faultProxy(cluster, await ns.account());
  const leader = await ns.startOperator(SHORT, proxy.kubeconfig);
  proxy.intercept = () => true;
  expect(await leader.exited).toBe(1);
  expect(leader.lines.at(-1)).toContain("Lost the Lease");
});

test("the holder's clock plays no part: only whether the record changes", async () => {
  const ns = await cluster.namespace();
  const spec = {
    holderIdentity: "other",
    leaseDurationSeconds: 3600,
    renewTime: "2000-01-01T00:00:00.000000Z",
  };
  await cluster.call("POST", leases(ns), { metadata: { name: "lead" }, spec });
  const operator = await ns.startOperator(SHORT);
  const reads = await leaseReads(operator);
  await expect.poll(() => leaseReads(operator)).toBeGreaterThan(reads + 1);
  expect(await leads(operator)).toBe(false);

  const future = { leaseDurationSeconds: 1, renewTime: "2999-01-01T00:00:00.000000Z" };
  await cluster.call("PATCH", `${leases(ns)}/lead`, { spec: future });
  await expect.poll(() => leads(operator)).toBe(true);
});

test("a renewal is one request, so that it is in time when the API server is slow", async () => {
  const ns = await cluster.namespace();
  const proxy = await faultProxy(cluster, await ns.account());
  await ns.startOperator(SHORT, proxy.kubeconfig);
  await expect.poll(() => proxy.count(/^PATCH .*\/leases\//)).toBeGreaterThan(2);
  expect(proxy.count(/^GET .*\/leases\//)).toBe(1);
});

test("deleting the Lease does not make a second leader", async () => {
  const { ns, leader, standby } = await pair(["--lease-name=lead", "--lease-seconds=3600"]);
  leader.signal("SIGSTOP");
  await cluster.call("DELETE", `${leases(ns)}/lead`);
  await expect.poll(() => standby.metric(/^rest_client_requests_total.*"404"/)).toBeGreaterThan(1);
  expect(await leads(standby)).toBe(false);
});
