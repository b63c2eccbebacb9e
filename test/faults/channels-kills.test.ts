import { join } from "node:path";
import { expect, test } from "vitest";
import { STORED_FOR } from "../../src/modules/channels/artifact/storage.ts";
import { configMap, Site } from "../support/channels.ts";
import {
  asHook,
  chartFiles,
  chartRepository,
  job,
  KEPT_PASSWORD,
  withRenderers,
} from "../support/charts.ts";
import { useClusterWithCrds } from "../support/cluster.ts";
import { atEachStep, injectFaults } from "../support/fault-injection.ts";
import { faultProxy } from "../support/fault-proxy.ts";
import { helm } from "../support/helm.ts";
import { scratch } from "../support/scratch.ts";

const cluster = useClusterWithCrds("channels");

async function setUp(mode, chosen) {
  const ns = await cluster.namespace();
  const site = await new Site(cluster).open({ namespace: ns.name });
  const it = { cluster, kubeconfig: () => ns.account(["channels"]) };
  it.start = async (_, kubeconfig) => {
    const flags = ["--modules=channels", "--no-leader-elect", `--namespace=${ns.name}`];
    it.operator = cluster.spawnOperator(kubeconfig, flags, undefined, withRenderers());
  };
  const { steps, arm, settle } = await injectFaults(it, mode, chosen);
  const names = async (plural) =>
    (await cluster.call("GET", `${ns.path}/${plural}`)).items.map(({ metadata }) => metadata.name);
  const where = () => `${mode} at ${steps[chosen - 1]}`;
  return { ns, site, steps, arm, settle, names, where };
}

async function lifetime(mode, chosen) {
  const { site, steps, arm, settle, names, where } = await setUp(mode, chosen);
  arm();
  await site.install(site.entry("a", "1.0.0", [configMap("kept"), configMap("old")]));
  const { uid } = (await site.get(configMap("kept"))).metadata;
  await site.set(site.entry("a", "1.1.0", [configMap("kept", { a: "2" }), configMap("new")]));
  await site.nop.expectReason("Installed", "1.1.0");
  expect(await names("configmaps"), where()).toEqual(["kept", "new"]);
  expect(await site.get(configMap("kept"))).toMatchObject({ metadata: { uid }, data: { a: "2" } });

  await site.nop.delete();
  await site.nop.expectGone();
  await settle();
  expect([await names("configmaps"), await names("secrets")], where()).toEqual([[], []]);
  return steps;
}

test("nothing is orphaned or made again, with the operator killed after each write", async () => {
  await atEachStep(lifetime, "killed after", /^PATCH .*configmaps\/new/);
}, 240_000);

/** Completes each Job as it appears, and lists them by name, once for each time that one was created. */
function completeJobs(site) {
  const created = new Map();
  const path = `/apis/batch/v1/namespaces/${site.name}/jobs`;
  const pass = async () => {
    for (const { metadata, status } of (await cluster.call("GET", path)).items) {
      created.set(metadata.uid, metadata.name);
      if (!status.conditions) await site.finishJob(metadata.name);
    }
  };
  let running = Promise.resolve();
  const timer = setInterval(() => {
    running = running.then(pass);
  }, 200);
  return async () => {
    clearInterval(timer);
    await running;
    return [...created.values()];
  };
}

async function adoptionWithHooks(mode, chosen) {
  const { ns, site, steps, arm, settle, names, where } = await setUp(mode, chosen);
  const hook = (name, events) => asHook(job(name), events, { "delete-policy": "hook-succeeded" });
  const files = (...objects) => ({
    "templates/login.yaml": KEPT_PASSWORD,
    "templates/all.yaml": objects,
  });
  const old = scratch(chartFiles("1.0.0", files(configMap("old"))));
  const { kubeconfig } = cluster.plane;
  await helm(["install", "app", join(old, "app"), "-n", ns.name], { kubeconfig, group: "render" });
  const login = await ns.get("login");
  const hooks = [
    hook("seed", "pre-install"),
    hook("migrate", "pre-upgrade"),
    hook("check", "post-upgrade"),
    hook("wipe", "pre-delete"),
  ];
  const entry = chartRepository(site).publish("1.1.0", files(configMap("new"), ...hooks));
  const jobsRun = completeJobs(site);

  arm();
  await site.nop.create({ operators: [{ ...entry, adopt: true }], deletionPolicy: "Delete" });
  await site.nop.expectReason("Installed");
  expect(await ns.get("login"), where()).toMatchObject({
    metadata: { uid: login.metadata.uid },
    data: login.data,
  });
  expect(await names("configmaps"), where()).toEqual(["new"]);
  expect((await ns.get("sh.helm.release.v1.app.v1")).metadata.labels.owner).toBe("chandler");

  await site.nop.delete();
  await site.nop.expectGone();
  await settle();
  expect(await jobsRun(), where()).toEqual(["migrate", "check", "wipe"]);
  return steps;
}

test("a Helm release is adopted whole and each hook runs once, with the operator killed after each write", async () => {
  // The scenario is long, so only "make test-kills" breaks the other steps.
  const among = process.env.CHANDLER_TEST_STRIDE === "1" ? /./ : /jobs|sh\.helm\.release/;
  await atEachStep(adoptionWithHooks, "killed after", /^DELETE .*jobs\/migrate/, among);
}, 900_000);

test("a standby whose watch was behind does not act on the status that it last saw", async () => {
  const ns = await cluster.namespace();
  const site = await new Site(cluster).open({ namespace: ns.name });
  const account = await ns.account(["channels"]);
  const proxy = await faultProxy(cluster, account);
  const start = async (kubeconfig) => {
    const flags = ["--modules=channels", "--lease-seconds=5", `--namespace=${ns.name}`];
    const operator = cluster.spawnOperator(kubeconfig, flags);
    await operator.ready();
    return operator;
  };
  const leader = await start(account);
  await site.install(site.entry("a", "1.0.0", [configMap("old")]));
  const standby = await start(proxy.kubeconfig);

  proxy.stallWatches("nopoperators");
  await site.set(site.entry("a", "1.1.0", [configMap("new")]));
  await site.nop.expectReason("Installed", "1.1.0");
  // The old release's stored copy is deleted after that status, and would be left to the standby.
  const stored = () => cluster.call("GET", `${ns.path}/secrets?labelSelector=${STORED_FOR}`);
  await expect.poll(async () => (await stored()).items).toHaveLength(1);
  await leader.stop();
  await standby.idleAfter(2);
  expect(proxy.requests.filter((line) => /^(?!GET)(?!.*(leases|reviews))/.test(line))).toEqual([]);
});
