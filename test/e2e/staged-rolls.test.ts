import { describe, expect, test } from "vitest";
import { secretDeriver } from "../../src/operator/modules.ts";
import { findHolders } from "../../src/runtime/consumers/holders.ts";
import { chandler } from "../support/cli.ts";
import { composedFrom, useCluster } from "../support/cluster.ts";
import { faultProxy, refuse } from "../support/fault-proxy.ts";
import { usePods } from "../support/pods.ts";
import { env, envFrom, OPT_IN, TestWorkload } from "../support/workloads.ts";

const cluster = useCluster({ workloads: true });
const pods = usePods(cluster);
const MODULES = ["secrets", "rollout"];
const FLAGS = ["--modules=secrets,rollout", "--no-leader-elect", "--rollout-settle-seconds=1"];
const optIn = (more) => ({
  annotations: {
    ...OPT_IN,
    ...Object.fromEntries(
      Object.entries(more).map(([name, text]) => [`chandler.dev/${name}`, text]),
    ),
  },
});

/** A namespace with the Secret db, and an operator that has the Role which ships. */
async function started(...flags) {
  const ns = await cluster.namespace();
  await ns.create("db", { PW: "one" });
  ns.start = async () => {
    ns.operator = await ns.startOperator([...FLAGS, ...flags], await ns.account(MODULES));
  };
  ns.cli = async (...args) =>
    (await chandler([...args, "-n", ns.name, "--kubeconfig", cluster.plane.kubeconfig])).stdout;
  ns.deploy = (name, options, secret = "db") => pods.deploy(ns, name, secret, options);
  await ns.start();
  return ns;
}

/** The API server records the time of a write in whole seconds. */
async function nextSecond() {
  const now = Math.floor(Date.now() / 1000);
  await expect.poll(() => Math.floor(Date.now() / 1000)).toBeGreaterThan(now);
}

const phases = async (workloads) => (await Promise.all(workloads.map((one) => one.phase()))).sort();
const haltedAmong = async (workloads) => {
  const warnings = await Promise.all(workloads.map((one) => one.report("warning")));
  return workloads.filter((_, index) => warnings[index].includes("halted"));
};
const expectAllDone = (workloads) =>
  expect.poll(() => phases(workloads)).toEqual(workloads.map(() => "Done"));

describe("stages", () => {
  test("a bad value reaches one of ten, across a restart, and the fix reaches all", async () => {
    const ns = await started();
    await ns.create("composed", {}, composedFrom(["db"], { PW: "{PW}" }));
    await ns.expectData("composed", { PW: "one" });
    const all = await Promise.all(
      Array.from({ length: 10 }, (_, n) => ns.deploy(`app${n}`, {}, n % 2 ? "db" : "composed")),
    );
    await ns.set("db", { PW: "bad" });
    await expect.poll(() => haltedAmong(all)).toHaveLength(9);
    const [first] = pods.reached(ns, "bad");
    const [halted] = await haltedAmong(all);
    const status = await ns.cli("status");
    expect(status).toMatch(
      new RegExp(`Deployment/${first} +Stalled +RollFailed: .*CrashLoopBackOff`),
    );
    expect(status).toMatch(
      new RegExp(
        `Deployment/${halted.name} +Stalled +RollHalted: .*deployment/${first} .*Secret db`,
      ),
    );
    await ns.expectEvent(halted.name, { reason: "RollHalted" });
    expect(await ns.operator.metric(/^chandler_rolls.state="Halted"/)).toBe(9);

    await ns.operator.stop(0);
    await ns.start();
    await ns.operator.idleAfter(21);
    expect([pods.reached(ns, "bad"), await ns.operator.writes()]).toEqual([[first], 0]);
    for (const { name } of all) expect(pods.values(ns, name)).toContain("one");

    // An undo takes the failed workload's own record away, and no operator sees that.
    await ns.operator.stop(0);
    await ns.kubectl(["rollout", "undo", `deployment/${first}`]);
    await ns.start();
    const startedWithBad = () =>
      pods.history.filter(({ namespace, env }) => namespace === ns.name && env.PW === "bad");
    await expect.poll(() => startedWithBad().length).toBeGreaterThan(1);
    await expect.poll(() => haltedAmong(all)).toHaveLength(9);

    await ns.set("db", { PW: "two" });
    await expectAllDone(all);
    await expect
      .poll(() => all.flatMap(({ name }) => pods.values(ns, name)))
      .toEqual(all.map(() => "two"));
    expect([pods.reached(ns, "two")[0], pods.reached(ns, "bad")]).toEqual([first, [first]]);
    expect(await Promise.all(all.map((one) => one.report("warning")))).toEqual(all.map(() => ""));
  });

  test("a bad edit is tried by one workload, also when a good edit to another source follows it", async () => {
    const ns = await started("--rollout-settle-seconds=3");
    await ns.create("host", { HOST: "a" });
    await ns.create("url", {}, composedFrom(["db", "host"], { URL: "{PW}@{HOST}" }));
    await ns.expectData("url", { URL: "one@a" });
    const composed = await Promise.all(["a", "b", "c"].map((name) => ns.deploy(name, {}, "url")));
    await ns.deploy("direct", {}, "host");
    await nextSecond();
    await ns.set("db", { PW: "bad" });
    await nextSecond();
    await ns.set("host", { HOST: "b" });
    await expect.poll(() => haltedAmong(composed)).toHaveLength(2);
    expect(pods.reached(ns, "bad@b")).toHaveLength(1);
  });

  test("the rest wait for the first, then share the slots, and say so", async () => {
    const ns = await started("--rollout-max-concurrent=2");
    const all = await Promise.all(["a", "b", "c", "d"].map((name) => ns.deploy(name)));
    await ns.set("db", { PW: "slow" });
    await expect.poll(() => ns.operator.metric(/^chandler_rolls.state="Queued"/)).toBe(3);
    await expect.poll(() => pods.reached(ns, "slow")).toHaveLength(1);
    const [first] = pods.reached(ns, "slow");
    const status = await ns.cli("status");
    expect(status).toMatch(new RegExp(`/${first} +Waiting +Rolling: .* 0 of 1 `));
    expect(status.match(new RegExp(`RollQueued: .*deployment/${first}`, "g"))).toHaveLength(3);

    pods.release(ns, first);
    await expect.poll(() => phases(all)).toEqual(["Done", "Rolling", "Rolling", undefined]);
    await expect.poll(() => pods.reached(ns, "slow")).toHaveLength(3);
    const [, paused, deleted] = pods.reached(ns, "slow");
    await all.find(({ name }) => name === paused).patch({ spec: { paused: true } });
    await expect.poll(() => pods.reached(ns, "slow")).toHaveLength(4);
    await ns.kubectl(["delete", `deployment/${deleted}`, "--wait=false"]);
    const last = pods.reached(ns, "slow")[3];
    pods.release(ns, last);
    await ns.expectEvent(last, { reason: "Rolled" });
    expect(
      (await ns.events(last))
        .map(({ reason }) => reason)
        .filter((reason) => /^Roll/.test(reason))
        .sort(),
    ).toEqual(["RollQueued", "Rolled", "Rolling"]);
  });

  test("a halt spares what is down, unstaged or on another Secret, outlasts an undo, and ends on request", async () => {
    const ns = await started();
    await ns.create("other", { PW: "one" });
    const staged = await Promise.all(["a", "b", "c", "d"].map((name) => ns.deploy(name)));
    const unstaged = await ns.deploy("unstaged", optIn({ "restart-staged": "false" }));
    const unrelated = await ns.deploy("unrelated", {}, "other");
    await ns.set("db", { PW: "bad" });
    await expect.poll(() => haltedAmong(staged)).toHaveLength(3);
    await unstaged.expectPhase("Failed");
    await ns.set("other", { PW: "two" });
    await unrelated.expectPhase("Done");

    const [down, asked, left] = await haltedAmong(staged);
    const first = staged.find((one) => ![down, asked, left].includes(one));
    await ns.kubectl(["rollout", "undo", `deployment/${first.name}`]);
    await first.expectWarning('undone, most likely by the field manager "a-person" or by kubectl');
    await ns.kubectl(["delete", "pod", "-l", `app=${down.name}`, "--wait=false"]);
    await down.expectPhase("Failed");
    expect(await haltedAmong(staged)).toEqual([asked, left]);

    await asked.annotate({ "chandler.dev/reconcile-at": "now" });
    await asked.expectPhase("Failed");
    await left.expectWarning(`because deployment/${asked.name} failed`);
    expect(pods.reached(ns, "bad")).not.toContain(left.name);
  });

  /** Three workloads, of which one has failed on a bad value, and an operator behind a proxy. */
  async function halted() {
    const ns = await cluster.namespace();
    await ns.create("db", { PW: "one" });
    const proxy = await faultProxy(cluster, await ns.account(MODULES));
    const operator = await ns.startOperator(FLAGS, proxy.kubeconfig);
    const all = await Promise.all(["a", "b", "c"].map((name) => pods.deploy(ns, name, "db")));
    await ns.set("db", { PW: "bad" });
    await expect.poll(() => haltedAmong(all)).toHaveLength(2);
    const broken = all.find(({ name }) => name === pods.reached(ns, "bad")[0]);
    const patchesBroken = ({ method, url }) =>
      method === "PATCH" && url.includes(`/deployments/${broken.name}`);
    const others = all.filter((one) => one !== broken);
    return { ns, proxy, operator, broken, others, patchesBroken };
  }

  test.each([
    ["keeps its turn through a conflict", 1, true],
    ["gives up its turn if every patch conflicts", Number.POSITIVE_INFINITY, false],
  ])("the workload that is due first %s", async (_, conflicts, isFirst) => {
    const { ns, proxy, broken, patchesBroken } = await halted();
    let refused = 0;
    proxy.intercept = (request, response) =>
      patchesBroken(request) && refused++ < conflicts && refuse(response, 409);
    await ns.set("db", { PW: "two" });
    await expect.poll(() => pods.reached(ns, "two").length).toBeGreaterThan(0);
    expect(pods.reached(ns, "two")[0] === broken.name).toBe(isFirst);
    expect(refused).toBeGreaterThan(0);
  });

  test("a workload that is deleted during its patch has no turn", async () => {
    const { ns, proxy, operator, broken, others, patchesBroken } = await halted();
    const held = [];
    proxy.intercept = (request, response) => patchesBroken(request) && held.push(response) > 0;
    await ns.set("db", { PW: "two" });
    await expect.poll(() => held).toHaveLength(1);
    await ns.kubectl(["delete", "deployment", broken.name, "--cascade=foreground", "--wait=false"]);
    await expectAllDone(others);
    refuse(held[0], 409);
    await operator.idleAfter(0);
    expect(await operator.metric(/^chandler_rolls.state="Queued"/)).toBe(0);
  });

  test("a failed workload that loses all its annotations at once halts no other", async () => {
    const { ns, broken } = await halted();
    await broken.patch({ metadata: { annotations: null } });
    await expect.poll(() => pods.reached(ns, "bad")).toHaveLength(2);
  });

  test("a progress deadline is a failure, and a workload that is scaled to zero proves nothing", async () => {
    const ns = await started();
    const all = await Promise.all(["a", "b", "c"].map((name) => ns.deploy(name)));
    await ns.set("db", { PW: "slow" });
    for (const [count, spec] of [
      [1, { replicas: 0 }],
      [2, { progressDeadlineSeconds: 1 }],
    ]) {
      await expect.poll(() => pods.reached(ns, "slow")).toHaveLength(count);
      await all.find(({ name }) => name === pods.reached(ns, "slow").at(-1)).patch({ spec });
    }
    await expect.poll(() => haltedAmong(all)).toHaveLength(1);
    expect(await phases(all)).toEqual(["Done", "Failed", undefined]);
  });

  test("a partition and OnDelete hold no slot, and say which pods stay", async () => {
    const ns = await started("--rollout-max-concurrent=1");
    const strategies = {
      manual: { type: "OnDelete" },
      partial: { rollingUpdate: { partition: 1 } },
    };
    const [manual, partial] = await Promise.all(
      Object.entries(strategies).map(([name, updateStrategy]) =>
        ns.deploy(name, { kind: "StatefulSet", spec: { replicas: 2, updateStrategy } }),
      ),
    );
    const plain = await ns.deploy("plain");
    // "explain" cannot tell an edit in the second of the Secret's creation from its first value.
    await nextSecond();
    await ns.set("db", { PW: "two" });
    await expectAllDone([partial, plain]);
    await expect.poll(() => manual.mark()).toBeDefined();
    const tree = await ns.cli("explain", "secret/db");
    expect(tree).toMatch(
      /StatefulSet\/manual {2}Warning.*\n.*old value still in pods manual-0, manual-1\n/,
    );
    expect(tree).toMatch(/StatefulSet\/partial {2}Warning.*\n.*old value still in pod partial-0\n/);
    expect(tree).not.toContain("pod plain");
  });
});

test("pods that started after the change are not rolled, so one apply gives one rollout", async () => {
  const ns = await started();
  const web = await ns.deploy("web", { spec: { replicas: 2 } });
  const baseline = await web.report("restart-baseline");
  await ns.set("db", { PW: "slow", EXTRA: "1" });
  await web.patch({ spec: { template: { metadata: { annotations: { version: "2" } } } } });
  await ns.expectEvent("web", {
    reason: "RollQueued",
    message: expect.stringContaining("its own rollout"),
  });
  pods.release(ns, "web");
  await expect.poll(() => web.report("restart-baseline")).not.toBe(baseline);
  expect(await web.mark()).toBeUndefined();
  // A removal leaves no time in managedFields.
  await web.rolledBy(() => ns.set("db", { EXTRA: null }));
});

test("restart-after and restart-window hold a roll back, and their mistakes are reported", async () => {
  const ns = await started();
  const closed = `0 0 1 ${((new Date().getUTCMonth() + 6) % 12) + 1} * for 1h`;
  const api = await ns.deploy("api", optIn({ "restart-window": closed }));
  const web = await ns.deploy("web", optIn({ "restart-after": "deployment/api, sts/nope" }));
  await web.expectWarning('no workload "sts/nope"');
  await ns.set("db", { PW: "two" });
  await ns.expectEvent("api", {
    message: expect.stringContaining("its restart window, which opens at"),
  });
  await ns.expectEvent("web", { message: expect.stringContaining("waits for deployment/api") });

  await api.annotate({ "chandler.dev/restart-window": "* * * * * for 1h Europe/Pariss" });
  await api.expectWarning("is not a time zone");
  expect(pods.reached(ns, "two")).toEqual([]);
  await api.annotate({ "chandler.dev/restart-window": "* * * * * for 1h Europe/Paris" });
  await expectAllDone([api, web]);
  expect(pods.reached(ns, "two")).toEqual(["api", "web"]);

  await api.annotate({ "chandler.dev/restart-after": "deploy/web" });
  await web.expectWarning("deployment/web -> deployment/api -> deployment/web is a cycle");
});

test("with a Role that lacks pods, all are rolled at once, and the operator says what it lacks", async () => {
  const ns = await cluster.namespace();
  const kubeconfig = await ns.account(MODULES);
  const path = `/apis/rbac.authorization.k8s.io/v1/namespaces/${ns.name}/roles/chandler`;
  const { rules } = await cluster.call("GET", path);
  const isNew = ({ resources }) =>
    resources.some((name) => /^(pods|cronjobs|rollouts)$/.test(name));
  await cluster.call("PATCH", path, { rules: rules.filter((rule) => !isNew(rule)) });
  const operator = await ns.startOperator(FLAGS, kubeconfig);
  await ns.create("db", { PW: "one" });
  await Promise.all(["a", "b"].map((name) => pods.deploy(ns, name, "db")));
  await ns.set("db", { PW: "bad" });
  await expect.poll(() => pods.reached(ns, "bad")).toHaveLength(2);
  await ns.expectEvent("a", {
    reason: "RollNotWatched",
    message: expect.stringContaining("list and watch pods"),
  });
  expect((await operator.get("/readyz")).status).toBe(200);
});

test("an Argo Rollout is rolled, also through workloadRef, and a CronJob is told that it is not", async () => {
  const ns = await started();
  const rule = {
    apiGroups: ["argoproj.io"],
    resources: ["rollouts"],
    verbs: ["get", "list", "watch", "patch"],
  };
  const addRule = JSON.stringify([{ op: "add", path: "/rules/-", value: rule }]);
  await ns.kubectl(["patch", "role/chandler", "--type=json", "-p", addRule]);
  const schema = {
    openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true },
  };
  await cluster.call("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", {
    metadata: { name: "rollouts.argoproj.io" },
    spec: {
      group: "argoproj.io",
      scope: "Namespaced",
      names: { kind: "Rollout", plural: "rollouts" },
      versions: [
        { name: "v1alpha1", served: true, storage: true, schema, subresources: { status: {} } },
      ],
    },
  });
  const collection = `/apis/argoproj.io/v1alpha1/namespaces/${ns.name}/rollouts`;
  const rollout = async (name, spec, annotations) => {
    const object = {
      apiVersion: "argoproj.io/v1alpha1",
      kind: "Rollout",
      metadata: { name, annotations },
      spec,
    };
    await expect.poll(() => cluster.call("POST", collection, object)).toBeDefined();
    return Object.assign(new TestWorkload(ns, name), { path: `${collection}/${name}` }).followed();
  };
  // No Argo controller runs here, so the test reports in its place.
  const report = async (one, status) => {
    const observedGeneration = String((await one.get()).metadata.generation);
    const counts = { replicas: 1, updatedReplicas: 1, availableReplicas: 1 };
    await cluster.call("PATCH", `${one.path}/status`, {
      status: { observedGeneration, ...counts, ...status },
    });
  };
  const template = { spec: { containers: [{ name: "app", image: "app", ...envFrom("db") }] } };
  const inline = await rollout("inline", { template }, OPT_IN);
  const deployment = await new TestWorkload(ns, "template").create(envFrom("db"), {
    spec: { replicas: 0 },
  });
  const byRef = await rollout("by-ref", { workloadRef: { kind: "Deployment", name: "template" } });
  await report(inline, { phase: "Healthy" });
  await report(byRef, { phase: "Progressing", workloadObservedGeneration: "0" });

  await inline.rolledBy(() => ns.set("db", { PW: "two" }));
  await report(inline, { phase: "Degraded", abort: true });
  await byRef.expectWarning("because rollout/inline failed");
  await deployment.rolledBy(() => report(inline, { phase: "Healthy", abort: null }));
  await byRef.expectPhase("Rolling");
  const workloadObservedGeneration = String((await deployment.get()).metadata.generation);
  await report(byRef, { phase: "Healthy", workloadObservedGeneration });
  await byRef.expectPhase("Done");
  expect(await deployment.report("restart-baseline")).toBe("");

  template.spec.restartPolicy = "Never";
  await cluster.call("POST", `/apis/batch/v1/namespaces/${ns.name}/cronjobs`, {
    metadata: { name: "nightly", annotations: OPT_IN },
    spec: { schedule: "0 0 1 1 *", jobTemplate: { spec: { template } } },
  });
  await ns.expectEvent("nightly", { reason: "NeverRolled" });
  expect(await ns.cli("explain", "secret/db")).toContain("CronJob/nightly  Warning (NeverRolled)");
});

test("the holders of an old value are found through composed Secrets, in any namespace", async () => {
  const [home, team] = [await cluster.namespace(), await cluster.namespace()];
  const operator = cluster.spawnOperator(await cluster.wideAccount(["secrets"]), [
    "--modules=secrets",
    "--no-leader-elect",
  ]);
  await home.create("db", { PW: "one", HOST: "h" }, { "chandler.dev/share-with": team.name });
  await team.create("app", {}, composedFrom([`${home.name}/db`], { URL: "{PW}", HOST: "{HOST}" }));
  await team.expectData("app", { URL: "one", HOST: "h" });
  const reloads = { annotations: { "chandler.dev/restart-ignore": "app" } };
  const mounted = (more) => ({
    container: { volumeMounts: [{ name: "v", mountPath: "/v", ...more }] },
    pod: { volumes: [{ name: "v", secret: { secretName: "app" } }] },
  });
  const plain = { annotations: {} };
  await Promise.all([
    pods.deploy(team, "other-key", "app", { ...plain, container: env("app", "HOST") }),
    pods.deploy(team, "init", "app", {
      ...plain,
      container: {},
      pod: { initContainers: [{ name: "i", image: "i", ...env("app", "URL") }] },
    }),
    pods.deploy(team, "mounted", "app", { ...plain, ...mounted() }),
    pods.deploy(team, "reloads", "app", { ...reloads, ...mounted() }),
    pods.deploy(team, "sub-path", "app", { ...reloads, ...mounted({ subPath: "URL" }) }),
  ]);
  const spec = {
    restartPolicy: "Never",
    containers: [{ name: "app", image: "app", ...envFrom("db") }],
  };
  for (const name of ["bare", "restarted", "terminating", "finished"]) {
    const finalizers = name === "terminating" ? ["example.com/stuck"] : [];
    await cluster.call("POST", `${home.path}/pods`, { metadata: { name, finalizers }, spec });
  }
  await cluster.call("POST", `/apis/batch/v1/namespaces/${home.name}/jobs`, {
    metadata: { name: "job" },
    spec: { template: { spec } },
  });
  const running = async () =>
    (await cluster.call("GET", `${home.path}/pods`)).items.filter(
      ({ status }) => status.phase === "Running",
    );
  await expect.poll(running).toHaveLength(5);

  await operator.stop();
  // Times are whole seconds, and to explain, a value from the Secret's first second is its first value.
  const createdAt = Date.parse((await home.get("db")).metadata.creationTimestamp);
  await expect.poll(() => Date.now()).toBeGreaterThan(createdAt + 1000);
  await home.set("db", { PW: "two" });
  const setStatus = (name, status) =>
    cluster.call("PATCH", `${home.path}/pods/${name}/status`, { status });
  const state = { running: { startedAt: new Date(Date.now() + 10_000).toISOString() } };
  await setStatus("restarted", {
    containerStatuses: [
      { name: "app", image: "app", imageID: "", ready: true, restartCount: 1, state },
    ],
  });
  await setStatus("finished", { phase: "Succeeded" });
  await cluster.call("DELETE", `${home.path}/pods/terminating`);

  const query = { secret: { namespace: home.name, name: "db" }, keys: ["PW"] };
  const find = async (client) => findHolders(query, client, await secretDeriver());
  const { holders, unknown } = await find(cluster.client);
  expect([holders.map(({ ref }) => `${ref.kind}/${ref.name}`).sort(), unknown]).toEqual([
    [
      "Deployment/init",
      "Deployment/mounted",
      "Deployment/sub-path",
      "Job/job",
      "Pod/bare",
      "Pod/terminating",
      "Secret/app",
    ],
    [],
  ]);
  expect(
    (
      await chandler([
        "explain",
        "secret/db",
        "-n",
        home.name,
        "--kubeconfig",
        cluster.plane.kubeconfig,
      ])
    ).stdout,
  ).toMatch(
    /Job\/job .*\n.*old value still in pod job-.*\n.*Pod\/bare .*\n.*old value still in pod bare\n.*Pod\/restarted .*\n.*Pod\/terminating/,
  );

  await home.account(["clevercloud"]);
  const narrow = await find(
    cluster.client.with({ impersonate: `system:serviceaccount:${home.name}:chandler` }),
  );
  expect(narrow.unknown.map(({ message }) => message)).toEqual([
    expect.stringContaining(`list secrets in namespace ${team.name}`),
    expect.stringContaining(`list pods in namespace ${home.name}`),
  ]);
});

test.for([
  ["is given another source", "fancycrets.secretSource.1=next"],
  ["is given another template", "fancycrets.secretFormat.PW={other}"],
])(
  "a pod still holds a source's value if its Secret %s while the operator is down",
  async ([, edit]) => {
    const ns = await started();
    await ns.create("next", { PW: "two" });
    await ns.create("spare", { other: "two" });
    await ns.create("app", {}, composedFrom(["spare", "db"], { PW: "{PW}" }));
    await ns.create("host", {}, composedFrom(["spare", "db"], { PW: "{other}" }));
    await ns.expectData("app", { PW: "one" });
    await ns.expectData("host", { PW: "two" });
    await ns.deploy("web", { annotations: {} }, "app");
    await ns.deploy("unaffected", { annotations: {} }, "host");
    await ns.operator.stop();
    await ns.kubectl(["annotate", "--overwrite", "secret/app", edit]);
    await ns.start();
    await ns.expectData("app", { PW: "two" });

    const query = { secret: { namespace: ns.name, name: "db" }, keys: ["PW"], retired: ["db"] };
    const holders = async () =>
      (await findHolders(query, cluster.client, await secretDeriver())).holders.map(
        ({ ref }) => `${ref.kind}/${ref.name}`,
      );
    expect(await holders()).toEqual(["Deployment/web"]);
    // A pod that is made within a second of the change is in doubt too, so it may take several.
    const afterRestart = async () => {
      if (pods.values(ns, "web").length > 0) await ns.kubectl(["delete", "pod", "-l", "app=web"]);
      await expect.poll(() => pods.values(ns, "web")).toEqual(["two"]);
      return holders();
    };
    await expect.poll(afterRestart).toEqual([]);
  },
);

test("a pod holds a value through a key that has since been renamed", async () => {
  const ns = await started();
  await ns.create("app", {}, composedFrom(["db"], { BASE: "{PW}", OLD: "{BASE}", HOST: "x" }));
  await ns.expectData("app", { BASE: "one", OLD: "one", HOST: "x" });
  for (const key of ["OLD", "HOST"]) {
    const workload = new TestWorkload(ns, key.toLowerCase());
    await workload.create(env("app", key), { annotations: {} });
    await expect.poll(async () => (await workload.get()).status.readyReplicas).toBe(1);
  }
  const edits = ["fancycrets.secretFormat.OLD-", "fancycrets.secretFormat.NEW={BASE}"];
  await ns.kubectl(["annotate", "secret/app", ...edits]);
  await ns.set("db", { PW: "two" });
  await ns.expectData("app", { BASE: "two", NEW: "two", HOST: "x" });

  const query = { secret: { namespace: ns.name, name: "db" }, keys: ["PW"] };
  const { holders } = await findHolders(query, cluster.client, await secretDeriver());
  expect(holders.map(({ ref }) => ref.name)).toEqual(["old"]);
});

test.for([
  ["is deleted", undefined, /^Its Secret app was deleted/],
  ["gets no new value", ["app"], /^Its Secret app gets no new value/],
])("a pod holds the old value, even if it reloads a Secret that %s", async ([, retired, fix]) => {
  const ns = await cluster.namespace();
  await ns.create("db", { PW: "one" });
  await ns.create("app", { PW: "one" });
  const mounting = (secret, annotations = {}) => ({
    annotations,
    container: { volumeMounts: [{ name: "v", mountPath: "/v" }] },
    pod: { volumes: [{ name: "v", secret }] },
  });
  const reloads = { "chandler.dev/restart-ignore": "app" };
  await Promise.all([
    pods.deploy(ns, "variable", "app", { annotations: {} }),
    pods.deploy(ns, "mounted", "app", mounting({ secretName: "app" })),
    pods.deploy(ns, "reloads", "app", mounting({ secretName: "app" }, reloads)),
    pods.deploy(ns, "unmounted", "app", { ...mounting({ secretName: "absent" }), container: {} }),
    pods.deploy(ns, "optional", "app", mounting({ secretName: "absent", optional: true })),
  ]);
  if (!retired) await ns.kubectl(["delete", "secret/app"]);
  await ns.set("db", { PW: "two" });

  const query = { secret: { namespace: ns.name, name: "db" }, keys: ["PW"], retired };
  const { holders } = await findHolders(query, cluster.client, await secretDeriver());
  expect(holders.map(({ ref }) => ref.name).sort()).toEqual(["mounted", "reloads", "variable"]);
  for (const holder of holders) expect(holder.fix).toMatch(fix);
});

test.for([
  ["by its name", (team) => team],
  ["by a pattern", (team) => `${team}*`],
])("a pod of a deleted Secret counts in a namespace that is granted %s", async ([, grant]) => {
  const [home, team, other] = await Promise.all([1, 2, 3].map(() => cluster.namespace()));
  await home.create("db", { PW: "one" }, { "chandler.dev/share-with": grant(team.name) });
  // A pod that is newer than the change counts too, since its Secret may have lagged.
  await nextSecond();
  await nextSecond();
  for (const ns of [team, other]) {
    await ns.create("app", { PW: "one" });
    await pods.deploy(ns, "web", "app", { annotations: {} });
    await ns.kubectl(["delete", "secret/app"]);
  }

  const query = { secret: { namespace: home.name, name: "db" }, keys: ["PW"] };
  const holders = async () =>
    (await findHolders(query, cluster.client, await secretDeriver())).holders.map(({ ref }) => ref);
  expect(await holders()).toEqual([{ kind: "Deployment", namespace: team.name, name: "web" }]);
  // A deletion does not wait for a Secret that lags, so its pods must be known beside one.
  await home.create("lags", {}, composedFrom(["db"], { PW: "{PW}" }));
  expect((await holders()).map(({ name }) => name)).toEqual(["lags", "web"]);
  await home.kubectl(["annotate", "secret/db", "chandler.dev/share-keys=HOST"]);
  expect((await holders()).map(({ name }) => name)).toEqual(["lags"]);
});

test("a granted namespace that does not use the value needs no permission for pods", async () => {
  const [home, team] = [await cluster.namespace(), await cluster.namespace()];
  await home.create("db", { PW: "one" }, { "chandler.dev/share-with": team.name });
  await home.account(MODULES);
  await team.kubectl(["create", "role", "read", "--verb=get,list", "--resource=secrets"]);
  const account = `${home.name}:chandler`;
  await team.kubectl(["create", "rolebinding", "read", "--role=read", "--serviceaccount", account]);
  const client = cluster.client.with({ impersonate: `system:serviceaccount:${account}` });
  const query = { secret: { namespace: home.name, name: "db" }, keys: ["PW"] };
  await expect
    .poll(async () => (await findHolders(query, client, await secretDeriver())).unknown)
    .toEqual([]);
});

test("a pod that reloads a Secret does not hold a source which that Secret has left", async () => {
  const ns = await started();
  await ns.create("next", { PW: "two" });
  await ns.create("app", {}, composedFrom(["db"], { PW: "{PW}" }));
  await ns.expectData("app", { PW: "one" });
  await pods.deploy(ns, "web", "app", {
    annotations: { "chandler.dev/restart-ignore": "app" },
    container: { volumeMounts: [{ name: "v", mountPath: "/v" }] },
    pod: { volumes: [{ name: "v", secret: { secretName: "app" } }] },
  });
  await ns.kubectl(["annotate", "--overwrite", "secret/app", "fancycrets.secretSource.0=next"]);
  await ns.expectData("app", { PW: "two" });

  const query = { secret: { namespace: ns.name, name: "db" }, keys: ["PW"], retired: ["db"] };
  expect((await findHolders(query, cluster.client, await secretDeriver())).holders).toEqual([]);
});

test("a namespace with no grant cannot hold up a revocation by naming the source", async () => {
  const [home, other] = [await cluster.namespace(), await cluster.namespace()];
  await home.create("db", { PW: "one" }, { "chandler.dev/share-with": "team-*" });
  const claim = {
    ...composedFrom([`${home.name}/db`], { PW: "{PW}" }),
    "chandler.dev/composed-keys": "PW",
    "chandler.dev/composed-from": `${home.name}/db`,
  };
  await other.create("claim", { PW: "" }, claim);
  const holders = async (sharedWith) => {
    const query = { secret: { namespace: home.name, name: "db" }, keys: ["PW"], sharedWith };
    const found = await findHolders(query, cluster.client, await secretDeriver());
    return found.holders.map(({ ref }) => ref.name);
  };
  expect(await holders(["team-*"])).toEqual([]);
  expect(await holders([other.name])).toEqual(["claim"]);
});

test("Secrets that are derived from a retired one keep the old value, however far down", async () => {
  const ns = await cluster.namespace();
  const composed = (source) => ({
    ...composedFrom([source], { password: "{password}" }),
    "chandler.dev/composed-keys": "password",
  });
  await ns.create("a", { password: "old" });
  await ns.create("b", { password: "old" }, composed("a"));
  await ns.create("c", { password: "old" }, composed("b"));
  const query = { secret: { namespace: ns.name, name: "a" }, keys: ["password"], retired: ["a"] };
  const { holders, changes } = await findHolders(query, cluster.client, await secretDeriver());
  expect(holders.map(({ ref }) => ref.name)).toEqual(["b", "c"]);
  expect(changes).toEqual({});
});
