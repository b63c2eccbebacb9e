import { describe, expect, test } from "vitest";
import { configMap, crd, deployment, object, tarball, useChannels } from "../support/channels.ts";

const shared = useChannels();
const map = (version) => configMap("map", { version });
const applied = async (site) => (await site.get(map(""))).data.version;
const outcomes = async (site) =>
  (await site.channel("a")).history.map(({ version, outcome }) => `${version} ${outcome}`);
const stored = async (site) =>
  (await shared.cluster.call("GET", `/api/v1/namespaces/${site.name}/secrets`)).items;
const fields = (properties, more = {}) => ({ type: "object", properties, ...more });

describe("approval", () => {
  test("a breaking step waits, shows its diff with no secret value, and is approved for that version only", async () => {
    const site = await shared.site();
    const login = (password) => object("v1", "Secret", "login", { stringData: { password } });
    await site.install(
      site.entry("a", "v1.9.0", [map("1"), login("s3cr3t-1"), configMap("dropped")]),
    );
    await site.set(site.entry("a", "v2.0.0", [map("2"), login("s3cr3t-2")]));
    await site.nop.expectReason("AwaitingApproval", "is a new major version");

    const { stdout } = await site.cli("plan");
    expect(stdout).toContain('    -  version: "1"\n    +  version: "2"');
    expect(stdout).toContain("+  password: (hidden, new)");
    expect(stdout).toContain("- ConfigMap dropped (deleted)");
    expect(stdout).not.toContain("s3cr3t");
    expect((await site.cli("approve", ["--id", "a@v3.0.0"])).stderr).toContain("is a@v2.0.0");
    expect(await applied(site)).toBe("1");

    expect((await site.cli("approve", [], "yes\n")).code).toBe(0);
    await site.nop.expectReason("Installed");
    const downgrade = site.entry("a", "1.9.5", [map("1.9.5")]);
    await site.set(downgrade);
    await site.nop.expectReason("AwaitingApproval", "is a downgrade");
    expect(await applied(site)).toBe("2");
    await site.set({ ...downgrade, approvedVersion: "v1.9.5" });
    await site.nop.expectReason("Installed");
    expect(await outcomes(site)).toEqual(["1.9.5 Healthy", "v2.0.0 Healthy", "v1.9.0 Healthy"]);
    await expect.poll(() => stored(site)).toHaveLength(1);
  });

  test("a version whose content changed is refused, but it may move or be packed anew", async () => {
    const site = await shared.site();
    const entry = site.entry("a", "1.0.0", [map("1")]);
    await site.install(entry);
    site.server.publish(new URL(entry.url).pathname, [map("tampered")]);
    await site.nop.annotate("reconcile-at");
    await site.nop.expectReason("ContentChanged");
    await site.set(site.entry("a", "1.0.0", tarball({ "x.json": JSON.stringify(map("1")) })));
    await site.nop.expectReason("Installed");
    expect(await applied(site)).toBe("1");
  });
});

describe("CRDs", () => {
  test("a change is blocked by the objects that it would harm, and harmless ones pass (operator-controller#1092)", async () => {
    const site = await shared.site();
    const widget = (name, spec) => object(`${site.group}/v1`, "Widget", name, { spec });
    const size = { type: "integer" };
    const release = (version, schema) =>
      site.entry("a", version, [crd(site.group, schema), map(version)]);
    await site.install(
      release("1.0.0", fields({ size, colour: { type: "string" }, unused: size })),
    );
    await site.create(widget("plain", { size: 5 }));
    await site.create(widget("painted", { size: 1, colour: "s3cr3t" }));

    const narrowed = { size: { ...size, minimum: 1 }, colour: { type: "string" } };
    await site.set(release("1.1.0", fields(narrowed, { required: ["size"] })));
    await site.nop.expectReason("Installed");
    await site.set(release("1.2.0", fields({ size: { ...size, minimum: 2 } })));
    const harm = `Widget ${site.name}/painted, spec.colour would be lost, spec.size would break the new minimum`;
    await site.nop.expectReason("UnsafeCRDChange", harm);
    expect((await site.nop.condition()).message).not.toMatch(/plain|s3cr3t/);
    expect(await applied(site)).toBe("1.1.0");

    await site.delete(widget("painted"));
    await site.nop.expectReason("Installed");
  });

  test("a rollback that would lose data is not made", async () => {
    const site = await shared.site();
    await site.install(site.entry("a", "1.0.0", [crd(site.group, fields({}))]));
    const entry = site.entry("a", "1.1.0", [
      crd(site.group, fields({ size: { type: "integer" } })),
      deployment("web"),
    ]);
    await site.set(entry);
    await site.nop.expectReason("WaitingForHealth", "Deployment");
    const widget = object(`${site.group}/v1`, "Widget", "w", { spec: { size: 1 } });
    await site.create(widget);
    await site.set({ ...entry, healthTimeout: "1s" });
    await site.nop.expectReason("RollbackUnsafe", "spec.size would be lost");
    expect((await site.get(widget)).spec).toEqual({ size: 1 });
  });
});

test("an upgrade that misses its deadline is rolled back with the old URL gone, and tried again only on request", async () => {
  const site = await shared.site();
  const [good, bad] = [deployment("web", "app:1"), deployment("web", "app:2")];
  await site.nop.create({ operators: [site.entry("a", "1.0.0", [good, configMap("old")])] });
  await site.rollOut(good);
  await site.nop.expectReason("Installed");

  const entry = site.entry("a", "1.0.1", [bad, configMap("new")]);
  await site.set(entry);
  await site.nop.expectReason("WaitingForHealth");
  site.server.files.clear();
  await shared.operator.stop(0);
  await shared.start();
  await site.set({ ...entry, healthTimeout: "1s" });
  await site.rollOut(good);
  await site.nop.expectReason("RolledBack", `Deployment ${site.name}/web`, "Stalled");
  expect(await site.get(configMap("new"))).toBeUndefined();
  expect(await site.get(configMap("old"))).toBeDefined();
  expect(await outcomes(site)).toEqual(["1.0.0 RolledBackTo", "1.0.1 Failed", "1.0.0 Healthy"]);

  await site.set(entry);
  await site.nop.expectReason("RolledBack");
  await site.nop.annotate("reconcile-at");
  await site.rollOut(bad);
  await site.nop.expectReason("Installed", "a 1.0.1");
});

test("an immutable field stops an upgrade before any of it is applied, unless it may be recreated", async () => {
  const site = await shared.site();
  const frozen = (value) =>
    object("v1", "ConfigMap", "frozen", { immutable: true, data: { value } });
  await site.install(site.entry("a", "1.0.0", [map("1"), frozen("1")]));
  const entry = site.entry("a", "1.0.1", [map("2"), frozen("2")]);
  await site.set(entry);
  await site.nop.expectReason("ImmutableField", "recreate: true");
  expect(await applied(site)).toBe("1");
  await site.set({ ...entry, recreate: true });
  await site.nop.expectReason("Installed");
  expect((await site.get(frozen(""))).data.value).toBe("2");
});

test("an index brings patch releases by itself, ahead of a major one that waits", async () => {
  const site = await shared.site();
  const publish = (...versions) => {
    for (const version of versions) site.server.publish(`/stable/${version}.yaml`, [map(version)]);
    return site.server.publish("/stable/index.yaml", [
      { versions: versions.map((version) => ({ version, url: `${version}.yaml` })) },
    ]);
  };
  const index = {
    url: publish("1.0.0", "1.0.1", "3.0.0", "1.1.0-rc.1"),
    range: ">=1 <3",
    interval: "1s",
  };
  await site.install({ name: "a", index });
  expect(await applied(site)).toBe("1.0.1");

  publish("1.0.1", "1.0.10", "1.0.9", "2.0.0");
  await site.nop.expectReason("AwaitingApproval", 'from "1.0.10" to "2.0.0"');
  const downloads = site.server.requests
    .map(({ url }) => url)
    .filter((url) => !url.includes("index"));
  expect(downloads).toEqual(
    ["1.0.1", "1.0.10", "2.0.0"].map((version) => `/stable/${version}.yaml`),
  );
  await expect(site.set({ name: "a", index, version: "1" })).rejects.toThrow(
    "give url and version",
  );
});

test("suspended, it repairs nothing; with prune: All, CRDs go too", async () => {
  const site = await shared.site();
  await site.install(site.entry("a", "1.0.0", [map("1"), crd(site.group)], { prune: "All" }));
  await site.nop.edit({ suspend: true });
  await site.nop.expectReason("Suspended", "", "Suspended");
  await site.patch(map(""), { data: { version: "edited" } });
  await site
    .another("witness")
    .create({ operators: [site.entry("b", "1.0.0", [configMap("witness")])] });
  await site.another("witness").expectReason("Installed");
  expect(await applied(site)).toBe("edited");

  await site.nop.edit({ suspend: null, operators: [] });
  await site.nop.expectReason("Installed", "nothing");
  expect(await site.get(crd(site.group))).toBeUndefined();
});
