import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { composedFrom, useCluster } from "../support/cluster.ts";
import { faultProxy } from "../support/fault-proxy.ts";
import { env, envFrom, OPT_IN, TestWorkload } from "../support/workloads.ts";

const cluster = useCluster();

/** A namespace whose operator has only the Role that ships, and whose rolls are counted. */
async function site() {
  const ns = await cluster.namespace();
  const proxy = await faultProxy(cluster, await ns.account(["secrets", "rollout"]));
  const it = { ns, proxy, workload: (name, kind) => new TestWorkload(ns, name, kind) };
  it.start = async (...more) => {
    const flags = ["--modules=secrets,rollout", "--rollout-settle-seconds=1", "--no-leader-elect"];
    it.operator = cluster.spawnOperator(proxy.kubeconfig, [...flags, "-n", ns.name, ...more]);
    await it.operator.ready();
  };
  it.rolls = () =>
    it.operator.lines
      .filter((line) => line.includes('"Rolled"'))
      .map((line) => JSON.parse(line).name)
      .sort();
  /** A later change has had its roll, so any that was due before has too. */
  it.settled = async () => {
    const name = `clock-${crypto.randomUUID()}`;
    await ns.create(name, { a: "1" });
    const clock = await (await it.workload(name).create(envFrom(name))).followed();
    await clock.rolledBy(() => ns.set(name, { a: "2" }));
    return it.rolls().filter((one) => !one.startsWith("clock"));
  };
  return it;
}

test("each way of using data rolls, with one write that touches only annotations (Reloader#627)", async () => {
  const it = await site();
  const { ns } = it;
  await it.start();
  await ns.create("db", { used: "1", other: "1" });
  await ns.kubectl(["create", "configmap", "conf", "--from-literal=used=1"]);
  const items = [{ key: "used", path: "a" }];
  const volume = (fields) => ({ pod: { volumes: [{ name: "v", ...fields }] } });
  const init = { name: "init", image: "app", envFrom: [{ configMapRef: { name: "conf" } }] };
  const all = await Promise.all([
    it.workload("env").create(env("db", "used")),
    it.workload("whole", "StatefulSet").create(envFrom("db")),
    it.workload("volume", "DaemonSet").create({}, volume({ secret: { secretName: "db", items } })),
    it
      .workload("projected")
      .create({}, volume({ projected: { sources: [{ configMap: { name: "conf" } }] } })),
    it.workload("init").create({}, { pod: { initContainers: [init] } }),
    it.workload("unrelated").create(env("db", "other")),
    it
      .workload("ignoring")
      .create(envFrom("db"), { annotations: { ...OPT_IN, "chandler.dev/restart-ignore": "db" } }),
  ]);
  await Promise.all(all.map((workload) => workload.followed()));
  const [{ spec }, writes] = [await all[0].get(), it.proxy.count(/^PATCH .*\/env$/)];

  await ns.set("db", { used: "2" });
  await cluster.call("PATCH", `${ns.path}/configmaps/conf`, { data: { used: "2" } });
  expect(await it.settled()).toEqual(["env", "init", "projected", "volume", "whole"]);
  expect(it.proxy.count(/^PATCH .*\/env$/)).toBe(writes + 1);
  spec.template.metadata.annotations = { "chandler.dev/restarted-for": expect.any(String) };
  expect((await all[0].get()).spec).toEqual(spec);
});

test("opting in, metadata, a new use, a lost key and a restart roll nothing (Reloader#166)", async () => {
  const it = await site();
  const { ns } = it;
  await ns.create("db", { a: "1", b: "1" });
  const web = await it.workload("web").create(env("db", "a"), { annotations: {} });
  await it.start();
  await web.annotate(OPT_IN);
  await web.followed();
  const baselines = [await web.report("restart-baseline")];
  const expectNewBaseline = async () => {
    await expect
      .poll(async () => baselines.includes(await web.report("restart-baseline")))
      .toBe(false);
    baselines.push(await web.report("restart-baseline"));
  };

  await ns.annotate("db", { note: "edited" });
  const containers = [{ name: "app", image: "app", ...env("db", "a", "b") }];
  await web.patch({ spec: { template: { spec: { containers } } } });
  await expectNewBaseline();
  await ns.delete("chandler-key");
  await expectNewBaseline();
  await web.annotate({ "chandler.dev/restart-on-change": "false" });
  await expectNewBaseline();
  await ns.set("db", { a: "changed while opted out" });
  await web.annotate(OPT_IN);
  await web.followed();
  expect(await it.settled()).toEqual([]);

  await it.operator.stop();
  await it.start();
  await it.operator.idleAfter(2);
  expect([await it.operator.writes(), await web.mark()]).toEqual([0, undefined]);
});

test("a change while it was down rolls (Reloader#814), as does the first fill of a Secret", async () => {
  const it = await site();
  const { ns } = it;
  await ns.create("db", { a: "1" });
  await ns.create("filled", {}, composedFrom([], { A: "1" }));
  await ns.create("late", {}, composedFrom(["absent"], { A: "{a}" }));
  await it.start();
  await ns.expectData("filled", { A: "1" });
  for (const name of ["db", "filled", "late"]) {
    await (await it.workload(name).create(envFrom(name))).followed();
  }
  await it.operator.stop(0);

  await ns.set("db", { a: "2" });
  await ns.create("absent", { a: "1" });
  await ns.create("together", {}, composedFrom([], { A: "1" }));
  await it.workload("together").create(envFrom("together"));
  // So that the fill comes before the workload is first looked at.
  const composer = await ns.startOperator();
  await ns.expectData("together", { A: "1" });
  await composer.stop();
  await it.start();
  expect(await it.settled()).toEqual(["db", "late", "together"]);
});

test("a burst is one roll, a change that is undone is none, and a lost reply makes no second", async () => {
  const it = await site();
  const { ns } = it;
  await it.start("--rollout-settle-seconds=3");
  await ns.create("db", { a: "hunter2" });
  await ns.create("undone", { a: "1" });
  const web = await (await it.workload("web").create(envFrom("db"))).followed();
  const twin = await (await it.workload("twin").create(envFrom("db"))).followed();
  await (await it.workload("undone").create(envFrom("undone"))).followed();
  const digestOn = async (one) => (await one.report("restart-baseline")).split(":")[1];
  expect(await digestOn(web)).not.toBe(await digestOn(twin));
  expect(createHash("sha256").update("hunter2").digest("hex")).not.toContain(await digestOn(web));

  it.proxy.intercept = (request, response) => {
    if (request.method !== "PATCH" || !request.url.endsWith("/twin")) return false;
    void it.proxy.carryOut(request).then(() => response.destroy());
    return true;
  };
  const { generation } = (await twin.get()).metadata;
  for (const value of ["2", "3", "4", "1"]) {
    await Promise.all([ns.set("db", { a: value }), ns.set("undone", { a: value })]);
  }
  expect(await it.settled()).toEqual(["web"]);
  expect((await twin.get()).metadata.generation).toBe(generation + 1);
});

test("a deleted source holds the roll until it is back with new data (Reloader#600)", async () => {
  const it = await site();
  await it.start();
  await it.ns.create("db", { a: "1" });
  const web = await (await it.workload("web").create(envFrom("db"))).followed();
  const first = await web.report("restart-baseline");
  await it.ns.delete("db");
  await web.expectWarning("Secret db does not exist");
  expect(await web.mark()).toBeUndefined();

  await it.operator.stop();
  const writes = it.proxy.count(/^PATCH .*\/web$/);
  await it.start();
  await it.settled();
  expect(it.proxy.count(/^PATCH .*\/web$/), "writes after a restart").toBe(writes);

  await web.rolledBy(() => it.ns.create("db", { a: "2" }));
  expect(await web.report("warning")).toBe("");

  // As kubectl rollout undo does.
  await web.annotate({ "chandler.dev/restart-baseline": first });
  await expect.poll(() => web.report("restart-baseline")).not.toBe(first);
  expect(await it.settled()).toEqual(["web"]);
});

test("pods are not rolled onto a placeholder, and a paused Deployment keeps its first fill", async () => {
  const it = await site();
  const { ns } = it;
  await ns.create("db", { a: "1" });
  await ns.create("web", { A: "" }, composedFrom(["db"], { A: "{a}" }));
  const web = await it.workload("web").create(envFrom("web"), { spec: { paused: true } });
  const composer = await ns.startOperator();
  await ns.expectData("web", { A: "1" });
  await composer.stop();
  await it.start();
  await web.expectWarning("paused");
  await it.operator.stop();
  await web.rolledBy(() => web.patch({ spec: { paused: false } }).then(() => it.start()));

  await ns.delete("db");
  await ns.set("web", { A: "" });
  await web.expectWarning("until Secret web has its composed keys");
  expect(it.rolls()).toEqual(["web"]);
});

test("one that is paused, OnDelete or mistyped says so", async () => {
  const it = await site();
  await it.start();
  await it.ns.create("db", { a: "1" });
  const paused = await it.workload("paused").create(envFrom("db"), { spec: { paused: true } });
  const manual = await it
    .workload("manual", "StatefulSet")
    .create(envFrom("db"), { spec: { updateStrategy: { type: "OnDelete" } } });
  const typo = await it
    .workload("slip")
    .create({}, { annotations: { "chandler.dev/restart-on-chnage": "true" } });
  await paused.expectWarning("It is paused");
  await manual.expectWarning("OnDelete");
  await typo.expectWarning('Did you mean "chandler.dev/restart-on-change"?');
  await it.ns.expectEvent("paused", { type: "Warning", reason: "CannotRoll" });

  await it.ns.set("db", { a: "2" });
  expect(await it.settled()).toEqual(["manual"]);
  await paused.rolledBy(() => paused.patch({ spec: { paused: false } }));
  await typo.annotate({ "chandler.dev/restart-on-chnage": null });
  await expect.poll(() => typo.report("warning")).toBe("");
});

test("Reloader's annotations count only with the setting", async () => {
  const it = await site();
  const { ns } = it;
  const R = "reloader.stakater.com";
  await ns.create("plain", { a: "1" });
  await ns.create("matched", { a: "1" }, { [`${R}/match`]: "true" });
  await ns.create("ignored", { a: "1" }, { [`${R}/ignore`]: "true" });
  const cases = [
    ["auto", "plain", { [`${R}/auto`]: "true" }],
    ["search-hit", "matched", { [`${R}/search`]: "true" }],
    ["named", "none", { [`secret.${R}/reload`]: "gone, plain" }],
    ["pattern", "none", { [`secret.${R}/reload`]: "match.*" }],
    ["anchored", "none", { [`secret.${R}/reload`]: "atch.*" }],
    ["search-miss", "plain", { [`${R}/search`]: "true" }],
    ["other-kind", "plain", { [`configmap.${R}/auto`]: "true" }],
    ["ignored", "ignored", { [`${R}/auto`]: "true" }],
    ["excluded", "plain", { [`${R}/auto`]: "true", [`secrets.exclude.${R}/reload`]: "plain" }],
  ];
  const all = await Promise.all(
    cases.map(([name, source, annotations]) =>
      it.workload(name).create(envFrom(source, { optional: true }), { annotations }),
    ),
  );
  await it.start();
  await (await it.workload("ours").create({})).followed();
  await it.operator.idleAfter(1);
  expect(await all[0].report("restart-baseline")).toBe("");
  await it.operator.stop();

  await it.start("--reloader-annotations");
  await Promise.all(all.map((workload) => workload.followed()));
  await ns.delete("matched");
  await it.operator.idleAfter(all.length + 2);
  await ns.create("matched", { a: "2" }, { [`${R}/match`]: "true" });
  for (const name of ["plain", "ignored"]) await ns.set(name, { a: "2" });
  expect(await it.settled()).toEqual(["auto", "named", "pattern", "search-hit"]);
});
