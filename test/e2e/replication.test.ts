import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { Process } from "../../src/dev/process.ts";
import { chandler, executable } from "../support/cli.ts";
import { composedFrom, decode, encode, useCluster } from "../support/cluster.ts";
import { faultProxy } from "../support/fault-proxy.ts";
import { envFrom, TestWorkload } from "../support/workloads.ts";

const cluster = useCluster();
const TO = "chandler.dev/replicate-to";
const MATCHING = "chandler.dev/replicate-to-matching";
const ACCEPT = "chandler.dev/accept-from";
const GENERATE = "chandler.dev/generate.";
const world = {};
const stops = [];

async function start() {
  const flags = ["--modules=secrets,rollout", "--no-leader-elect", "--rollout-settle-seconds=1"];
  const trust = `--replicate-from=${world.trusted.name}`;
  world.operator = cluster.spawnOperator(world.kubeconfig, [...flags, trust], (stop) =>
    stops.push(stop),
  );
  await world.operator.ready();
}

beforeAll(async () => {
  world.trusted = await cluster.namespace();
  world.kubeconfig = await cluster.wideAccount(["secrets", "rollout"]);
  await start();
});
afterAll(() => Promise.all(stops.map((stop) => stop({ task: {} }))));

const mark = (ns, metadata) => cluster.call("PATCH", ns.path, { metadata });
const names = (...namespaces) => namespaces.map(({ name }) => name).join(", ");
const find = (ns, name, plural = "secrets") =>
  cluster.call("GET", `${ns.path}/${plural}/${name}`).catch((error) => {
    if (error.status !== 404) throw error;
  });
const warning = (ns, name) => expect.poll(() => ns.report(name, "replication-warning"));
const cli = (...args) => chandler(args, { env: { KUBECONFIG: cluster.plane.kubeconfig } });

/** A namespace for sources, and some that accept its copies. */
async function platformWith(count) {
  const platform = await cluster.namespace();
  const teams = await Promise.all(Array.from({ length: count }, () => cluster.namespace()));
  for (const team of teams) await mark(team, { annotations: { [ACCEPT]: platform.name } });
  return [platform, ...teams];
}

/** No controller runs here, so the pod stays until the returned function is called. */
async function runPod(ns, spec, container = {}) {
  await cluster.call("POST", `${ns.path}/serviceaccounts`, { metadata: { name: "app" } });
  const containers = [{ name: "app", image: "app", ...container }];
  await cluster.call("POST", `${ns.path}/pods`, {
    metadata: { name: "app" },
    spec: { serviceAccountName: "app", nodeName: "node", containers, ...spec },
  });
  return () => cluster.call("DELETE", `${ns.path}/pods/app?gracePeriodSeconds=0`);
}

describe("copies", () => {
  test("go where both sides agree, now and later, and follow their source", async () => {
    const [platform, named, labelled] = await platformWith(2);
    const silent = await cluster.namespace();
    const config = (auth) => ({ ".dockerconfigjson": JSON.stringify({ auths: { r: { auth } } }) });
    const annotations = {
      [TO]: `${named.name.slice(0, -1)}*, ${silent.name}`,
      [MATCHING]: `tier in (${platform.name})`,
      "chandler.dev/replicate-labels": "a=1, b=2",
      "chandler.dev/replicate-annotations": "note=x, y\n",
    };
    const type = "kubernetes.io/dockerconfigjson";
    await platform.create("pull", config("1"), annotations, { type });
    await named.expectData("pull", config("1"));
    await warning(platform, "pull").toContain(
      `In ${silent.name}: copies from ${platform.name} are not`,
    );
    expect(await find(silent, "pull")).toBeUndefined();
    expect(await find(labelled, "pull")).toBeUndefined();
    const copy = await named.get("pull");
    expect(copy).toMatchObject({ type, metadata: { labels: { a: "1", b: "2" } } });
    expect(copy.metadata.annotations).toMatchObject({
      note: "x, y",
      "chandler.dev/replicated-from": `${platform.name}/pull`,
    });
    expect(copy.metadata.annotations).not.toHaveProperty([TO]);

    await mark(labelled, { labels: { tier: platform.name } });
    await mark(silent, { annotations: { [ACCEPT]: "test-*" } });
    await warning(platform, "pull").toBe("");
    await platform.set("pull", config("2"));
    for (const ns of [named, labelled, silent]) await ns.expectData("pull", config("2"));

    const edit = { metadata: { labels: { a: "9", mine: "1" } }, data: encode({ extra: "x" }) };
    await cluster.call("PATCH", `${named.path}/secrets/pull`, edit);
    await named.expectEvent("pull", { reason: "Repaired" });
    await platform.annotate("pull", { "chandler.dev/replicate-labels": "a=1" });
    await expect
      .poll(async () => (await named.get("pull")).metadata.labels)
      .toEqual({ a: "1", mine: "1", "chandler.dev/source-namespace": platform.name });
    await labelled.delete("pull");
    for (const ns of [named, labelled]) await ns.expectData("pull", config("2"));
  });

  test("of a ConfigMap need no consent from a trusted namespace, and are not pushed on", async () => {
    const [team, further] = await platformWith(1);
    const content = { data: { a: "1" }, binaryData: { b: "/w==" } };
    await cluster.call("POST", `${world.trusted.path}/configmaps`, {
      metadata: { name: "ca", annotations: { [TO]: team.name } },
      ...content,
    });
    await expect.poll(() => find(team, "ca", "configmaps")).toMatchObject(content);
    const onward = { metadata: { annotations: { [TO]: further.name } } };
    await cluster.call("PATCH", `${team.path}/configmaps/ca`, onward);
    await team.expectEvent("ca", { message: expect.stringContaining("not pushed on") });
    expect(await find(further, "ca", "configmaps")).toBeUndefined();
  });

  test("lose the keys that share-keys withholds, and with them a type that needs those", async () => {
    const [platform, team] = await platformWith(1);
    const values = { "tls.crt": "crt", "tls.key": "key", "ca.crt": "ca" };
    await platform.create("tls", values, { [TO]: team.name }, { type: "kubernetes.io/tls" });
    await team.expectData("tls", values);
    await platform.annotate("tls", { "chandler.dev/share-keys": "ca.crt" });
    await team.expectData("tls", { "ca.crt": "ca" });
    expect((await team.get("tls")).type).toBe("Opaque");
  });

  test("go when they are unnamed or unwanted, but not from under a pod", async () => {
    const [platform, idle, busy, closing, composing] = await platformWith(4);
    await platform.create("pull", { a: "1" }, { [TO]: names(idle, busy, closing, composing) });
    for (const ns of [idle, busy, closing]) await ns.expectData("pull", { a: "1" });
    await composing.create("url", {}, composedFrom(["pull"], { URL: "{a}" }));
    await composing.create("env", {}, { "chandler.dev/copy-from": "url" });
    await composing.expectData("env", { URL: "1" });
    await runPod(composing, {}, envFrom("env"));
    await runPod(idle, {}, envFrom("other"));
    const stop = await runPod(busy, { imagePullSecrets: [{ name: "pull" }] });

    await mark(closing, { annotations: { [ACCEPT]: null } });
    await platform.annotate("pull", { [TO]: closing.name });
    for (const ns of [idle, closing]) await expect.poll(() => find(ns, "pull")).toBeUndefined();
    for (const ns of [busy, composing]) await warning(ns, "pull").toContain("in use by Pod/app");
    await composing.annotate("url", composedFrom([null], { URL: "2" }));
    await expect.poll(() => find(composing, "pull")).toBeUndefined();
    await warning(platform, "pull").toContain(`In ${busy.name}: the copy is no longer wanted`);
    await platform.annotate("pull", { [TO]: null });
    await warning(platform, "pull").toBe("");
    await stop();
    await expect.poll(() => find(busy, "pull")).toBeUndefined();
  });

  test.for([
    ["is missing", (ns) => ns.delete("db"), "missing or cannot be read"],
    ["has a bad pattern", (ns) => ns.annotate("db", { [TO]: "test-.*" }), "invalid annotation"],
    ["has a bad selector", (ns) => ns.annotate("db", { [TO]: null, [MATCHING]: "a b" }), "invalid"],
    [
      "has a typo",
      (ns) => ns.annotate("db", { [TO]: null, [`${TO}o`]: "*" }),
      "invalid annotation",
    ],
  ])("stay as they are while their source %s", async ([, damage, words]) => {
    const [platform, team] = await platformWith(1);
    await platform.create("db", { a: "1" }, { [TO]: team.name });
    await team.expectData("db", { a: "1" });
    const { uid } = (await team.get("db")).metadata;
    await damage(platform);
    await warning(team, "db").toContain(words);

    await platform.delete("db").catch(() => {});
    await platform.create("db", {}, { [TO]: team.name });
    await warning(platform, "db").toContain("no value to copy");
    expect(await team.data("db")).toEqual({ a: "1" });
    await platform.set("db", { a: "2" });
    await team.expectData("db", { a: "2" });
    await warning(team, "db").toBe("");
    expect((await team.get("db")).metadata.uid).toBe(uid);
  });

  test("replace nothing that is another's, and what one namespace refuses holds up no other", async () => {
    const [platform, own, full, frozen, leaving, fine] = await platformWith(5);
    const rival = await cluster.namespace();
    await mark(fine, { annotations: { [ACCEPT]: "*" } });
    await own.create("db", { mine: "1" });
    const hard = { secrets: "0" };
    const quota = { metadata: { name: "none" }, spec: { hard } };
    await cluster.call("POST", `${full.path}/resourcequotas`, quota);
    const status = { hard, used: hard };
    await cluster.call("PATCH", `${full.path}/resourcequotas/none/status`, { status });
    const probe = () =>
      cluster.call("POST", `${full.path}/secrets?dryRun=All`, { metadata: { name: "probe" } });
    await expect.poll(() => probe().catch(String)).toContain("exceeded quota");
    await cluster.call("DELETE", leaving.path);

    await platform.create("db", { a: "1" }, { [TO]: names(own, full, frozen, leaving, fine) });
    for (const ns of [frozen, fine]) await ns.expectData("db", { a: "1" });
    await rival.create("db", { a: "rival" }, { [TO]: fine.name });
    await cluster.call("PATCH", `${frozen.path}/secrets/db`, { immutable: true });
    await platform.set("db", { a: "2" });
    await warning(rival, "db").toContain("is not this one's copy");
    await fine.expectData("db", { a: "2" });
    await warning(platform, "db").toContain("immutable");
    const events = async () =>
      (await platform.events("db")).map(({ reason, count }) => `${reason} ${count}`).sort();
    await expect
      .poll(events)
      .toEqual(["CopyConflict 1", "CopyRefused 1", "Immutable 1", "NamespaceTerminating 1"]);
    expect(await own.data("db")).toEqual({ mine: "1" });

    await cluster.call("DELETE", `${full.path}/resourcequotas/none`);
    await mark(full, { labels: { touched: "1" } });
    await own.annotate("db", { "chandler.dev/replicated-from": `${platform.name}/db` });
    for (const ns of [full, own]) await ns.expectData("db", { a: "2" });
  });

  test("count in rolls, in explain and among the holders of a value", async () => {
    const [platform, team] = await platformWith(1);
    await platform.create("key", {}, { [TO]: team.name, [`${GENERATE}KEY`]: "hex" });
    await expect.poll(() => team.data("key")).toHaveProperty("KEY");
    const web = await (await new TestWorkload(team, "web").create(envFrom("key"))).followed();
    await runPod(team, {}, envFrom("key"));
    const explained = await cli("explain", "-n", platform.name, "secret/key");
    expect(explained.stdout).toContain(`Secret/key in ${team.name}`);
    expect(explained.stdout).toContain(`Deployment/web in ${team.name}`);

    await web.rolledBy(async () => {
      const args = [executable, "rotate", "-n", platform.name, "secret/key", "--wait"];
      const env = { KUBECONFIG: cluster.plane.kubeconfig };
      const rotating = new Process(process.execPath, args, { env });
      onTestFinished(() => rotating.stop(0));
      await expect
        .poll(() => rotating.lines.join("\n"))
        .toContain(`Pod/app in ${team.name} holds the old value`);
    });
  });
});

describe("generated values", () => {
  /** As if the operator had been down for a year. */
  async function age(ns, name) {
    const record = await ns.report(`${name}-generated`, "generation-record");
    const longAgo = new Date(Date.now() - 365 * 86_400_000).toISOString();
    await ns.annotate(`${name}-generated`, {
      "chandler.dev/generation-record": record.replace(/(?<="madeAt":")[^"]+/, longAgo),
    });
  }

  test("rotate once when they are overdue, keep the previous, and wait for pods on the one before", async () => {
    const ns = await cluster.namespace();
    const annotations = {
      [`${GENERATE}KEY`]: "ed25519 every=720h",
      ...composedFrom([], { OLD: "{@previous.KEY}" }),
    };
    await ns.create("web", {}, annotations);
    await expect.poll(() => ns.data("web")).toHaveProperty("KEY");
    const first = (await ns.data("web")).KEY;
    expect((await ns.data("web")).OLD).toBe(first);
    const stop = await runPod(ns, {}, envFrom("web"));

    await age(ns, "web");
    await expect.poll(async () => (await ns.data("web")).KEY).not.toBe(first);
    await expect.poll(() => ns.report("web-generated", "generation-record")).toContain("changes");
    const second = await ns.data("web");
    expect(second.OLD).toBe(first);

    await age(ns, "web");
    await expect.poll(() => ns.report("web", "warning")).toContain("It is held by Pod/app.");
    expect(await ns.data("web")).toEqual(second);
    await stop();
    await expect.poll(async () => (await ns.data("web")).OLD).toBe(second.KEY);
    expect(await ns.report("web", "warning")).toBe("");
  });

  test("a hash changes with its input alone, also along a chain and when its record is lost", async () => {
    const ns = await cluster.namespace();
    await ns.create("login", { password: "one", user: "a" });
    await ns.create(
      "auth",
      {},
      composedFrom(["login"], { htpasswd: "{user}:{password|bcrypt=4}" }),
    );
    await ns.create("mirror", {}, { "chandler.dev/copy-from": "auth" });
    await expect.poll(() => ns.data("auth")).toHaveProperty("htpasswd");
    const hash = (await ns.data("auth")).htpasswd.slice(2);
    expect(hash).toMatch(/^\$2a\$04\$.{53}$/);

    await ns.delete("auth-generated");
    await ns.set("login", { user: "b" });
    for (const name of ["auth", "mirror"]) await ns.expectData(name, { htpasswd: `b:${hash}` });
    await ns.set("login", { password: "two" });
    await expect.poll(() => ns.data("auth")).not.toEqual({ htpasswd: `b:${hash}` });
    await ns.expectData("mirror", await ns.data("auth"));
    expect(await ns.events("mirror")).toEqual([]);
  });

  test("a ConfigMap is composed from ConfigMaps, and never from a Secret", async () => {
    const ns = await cluster.namespace();
    const path = `${ns.path}/configmaps`;
    const source = { metadata: { name: "env" }, data: { a: "1" }, binaryData: { b: "/w==" } };
    await cluster.call("POST", path, source);
    await ns.create("env", { a: "secret" });
    const annotations = composedFrom(["configmap:env"], { A: "<{a}>", B: "{b}", C: "{a}" });
    await cluster.call("POST", path, {
      metadata: { name: "web", annotations },
      data: { own: "x" },
    });
    const web = () => find(ns, "web", "configmaps");
    await expect.poll(web).toMatchObject({ data: { A: "<1>" }, binaryData: { B: "/w==" } });

    const edit = (changes) =>
      cluster.call("PATCH", `${path}/web`, { metadata: { annotations: changes } });
    await edit(composedFrom([], { B: "{a}", C: null }));
    await expect.poll(async () => (await web()).data).toEqual({ A: "<1>", B: "1", own: "x" });
    await edit(composedFrom(["env"], {}));
    await ns.expectEvent("web", { message: expect.stringContaining("no secret may land") });
    expect((await web()).data.A).toBe("<1>");
  });
});

test("after all that, a restart writes nothing", async () => {
  const stored = async () => {
    const lists = ["secrets", "configmaps"].map((plural) =>
      cluster.call("GET", `/api/v1/${plural}`),
    );
    const items = (await Promise.all(lists)).flatMap((list) => list.items);
    return items.map(({ metadata, data }) => [
      metadata.name,
      metadata.resourceVersion,
      decode(data),
    ]);
  };
  await world.operator.idleAfter(1);
  await world.operator.stop();
  const before = await stored();
  await start();
  await expect
    .poll(() =>
      world.operator.metric(/^controller_runtime_reconcile_total.*"replicated-secrets".*"success"/),
    )
    .toBeGreaterThan(8);
  await world.operator.idleAfter(before.length);
  expect(await stored()).toEqual(before);
});

test("a copy that its receiver takes for its own at the last moment is not deleted", async () => {
  await world.operator.stop();
  const [platform, team] = await platformWith(1);
  const proxy = await faultProxy(cluster, world.kubeconfig);
  const answered = [];
  proxy.intercept = (request, response) => {
    if (request.method !== "DELETE") return false;
    response.on("finish", () => answered.push(response.statusCode));
    const taken = team.annotate("db", { "chandler.dev/replicated-from": null });
    void taken.then(() => proxy.forward(request, response));
    return true;
  };
  const flags = ["--modules=secrets", "--no-leader-elect", "-n", `${platform.name},${team.name}`];
  cluster.spawnOperator(proxy.kubeconfig, flags);
  await platform.create("db", { a: "1" }, { [TO]: team.name });
  await team.expectData("db", { a: "1" });
  await platform.annotate("db", { [TO]: null });
  await expect.poll(() => answered).toHaveLength(1);
  expect(await find(team, "db")).toBeDefined();
});

test("many copies in a namespace are written a few at a time, and one that is kept is read once", async () => {
  await world.operator.stop();
  const [platform, team] = await platformWith(1);
  const sources = Array.from({ length: 12 }, (_, index) => `db-${index}`);
  for (const name of sources) await platform.create(name, { a: "1" }, { [TO]: team.name });
  const proxy = await faultProxy(cluster, world.kubeconfig);
  const open = { now: 0, most: 0 };
  proxy.intercept = ({ method, url }, response) => {
    if (method !== "POST" || !url.startsWith(`${team.path}/secrets`)) return false;
    open.most = Math.max(open.most, ++open.now);
    response.on("finish", () => open.now--);
    return false;
  };
  cluster.spawnOperator(proxy.kubeconfig, ["--modules=secrets", "--no-leader-elect"]);
  for (const name of sources) await team.expectData(name, { a: "1" });
  expect(open.most).toBeOneOf([1, 2, 3, 4]);

  await platform.delete("db-0");
  await warning(team, "db-0").toContain("Its source is missing");
  const reads = [];
  for (const a of ["2", "3", "4", "5"]) {
    await platform.set("db-1", { a });
    await team.expectData("db-1", { a });
    reads.push(proxy.count(new RegExp(`^GET ${team.path}/secrets/db-0`)));
  }
  // The first count may come before the read that the warning itself causes.
  expect(reads[1]).toBeGreaterThan(0);
  expect(reads[3]).toBe(reads[1]);
});

test("copies that a pod keeps share one list of pods in each reconcile", async () => {
  await world.operator.stop();
  const [platform, team] = await platformWith(1);
  const sources = Array.from({ length: 6 }, (_, index) => `db-${index}`);
  for (const name of sources) await platform.create(name, { a: "1" }, { [TO]: team.name });
  await runPod(team, { imagePullSecrets: sources.map((name) => ({ name })) });
  const proxy = await faultProxy(cluster, world.kubeconfig);
  const flags = ["--modules=secrets", "--no-leader-elect", "-n", `${platform.name},${team.name}`];
  const operator = cluster.spawnOperator(proxy.kubeconfig, flags);
  for (const name of sources) await team.expectData(name, { a: "1" });
  const reconciles = () => operator.metric(/^controller_runtime_reconcile_total.*"copies"/);
  await operator.idleAfter(1);
  const before = await reconciles();

  await mark(team, { annotations: { [ACCEPT]: null } });
  for (const name of sources) await warning(team, name).toContain("in use by Pod/app");
  await operator.idleAfter(1);
  const lists = proxy.count(new RegExp(`^GET ${team.path}/pods\\?(?!.*(watch=|limit=1$))`));
  expect(lists).toBeGreaterThan(0);
  expect(lists).toBeLessThanOrEqual((await reconciles()) - before);
});

test("copies that still wait their turn are not written once their namespace is deselected", async () => {
  await world.operator.stop();
  const [platform, team] = await platformWith(1);
  const other = await cluster.namespace();
  const tier = ({ name }) => ({ [MATCHING]: `tier=${name}` });
  await mark(team, { labels: { tier: platform.name } });
  for (let index = 0; index < 6; index++)
    await platform.create(`db-${index}`, { a: "1" }, tier(platform));
  // Its warning shows when the operator has seen the new label.
  await other.create("marker", { a: "1" }, tier(other));
  const proxy = await faultProxy(cluster, world.kubeconfig);
  const held = [];
  proxy.intercept = (request, response) =>
    request.method === "POST" &&
    request.url.startsWith(`${team.path}/secrets`) &&
    held.length < 4 &&
    held.push(() => proxy.forward(request, response)) > 0;
  const served = `${platform.name},${team.name},${other.name}`;
  cluster.spawnOperator(proxy.kubeconfig, ["--modules=secrets", "--no-leader-elect", "-n", served]);
  await expect.poll(() => held).toHaveLength(4);

  await mark(team, { labels: { tier: other.name } });
  await warning(other, "marker").toContain(`copies from ${other.name} are not`);
  for (const release of held) release();
  await expect.poll(() => proxy.count(/^DELETE /)).toBeGreaterThan(0);
  expect(proxy.count(new RegExp(`^POST ${team.path}/secrets`))).toBe(4);
});

test("with a Role, a source says what is lacking, and the rest works", async () => {
  await world.operator.stop();
  const ns = await cluster.namespace();
  await ns.create("db", {}, { [TO]: "*", ...composedFrom([], { A: "a" }) });
  const operator = await ns.startOperator();
  await ns.expectData("db", { A: "a" });
  await warning(ns, "db").toContain("list and watch namespaces");
  expect((await operator.get("/readyz")).status).toBe(200);
});

test("with the ClusterRole of an earlier version likewise, until the new one is applied", async () => {
  await world.operator.stop();
  const role = "/apis/rbac.authorization.k8s.io/v1/clusterroles/chandler";
  const { rules } = await cluster.call("GET", role);
  const read = ["get", "list", "watch"];
  const earlier = [
    { apiGroups: [""], resources: ["secrets", "events"], verbs: [...read, "create", "patch"] },
    { apiGroups: [""], resources: ["configmaps"], verbs: read },
  ];
  await cluster.call("PATCH", role, { rules: earlier });
  const [platform, team] = await platformWith(1);
  await platform.create("db", {}, { [TO]: team.name, ...composedFrom([], { A: "a" }) });
  const metadata = { name: "env", annotations: composedFrom([], { A: "a" }) };
  await cluster.call("POST", `${platform.path}/configmaps`, { metadata });
  const operator = cluster.spawnOperator(world.kubeconfig, [
    "--modules=secrets",
    "--no-leader-elect",
  ]);
  await warning(platform, "db").toContain("list and watch namespaces");
  await platform.expectEvent("env", {
    message: expect.stringContaining("may not patch configmaps"),
  });
  await operator.ready();

  await cluster.call("PATCH", role, { rules });
  await team.expectData("db", { A: "a" });
  await warning(platform, "db").toBe("");
  await expect.poll(() => find(platform, "env", "configmaps")).toMatchObject({ data: { A: "a" } });
});
