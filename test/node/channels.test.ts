import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { configMap, deployment, object, Site } from "../support/channels.ts";
import { asHook, chartRepository, job } from "../support/charts.ts";
import { CHART, helm } from "../support/helm.ts";
import { scratch } from "../support/scratch.ts";
import { BUSYBOX, IMAGE, listenForPods, useNode } from "./cluster.ts";

const cluster = useNode();

function server(script) {
  const manifest = deployment("op", BUSYBOX, {}, { command: ["sh", "-c", script] });
  const pod = manifest.spec.template.spec;
  pod.terminationGracePeriodSeconds = 1;
  pod.containers[0].readinessProbe = { exec: { command: ["ls", "/up"] }, periodSeconds: 1 };
  return manifest;
}

test("a release with running pods installs, fails an upgrade, and rolls back with its URL gone", async () => {
  const site = await new Site(cluster).open({ serve: listenForPods });
  const pods = async () =>
    (await cluster.call("GET", `/api/v1/namespaces/${site.name}/pods?labelSelector=app`)).items.map(
      ({ metadata, status }) => `${metadata.name} ${status.containerStatuses?.[0].ready}`,
    );
  const good = server("touch /up; sleep 3600");
  const migration = object("batch/v1", "Job", "migrate", {
    spec: {
      ttlSecondsAfterFinished: 0,
      template: {
        spec: {
          restartPolicy: "Never",
          containers: [{ name: "migrate", image: BUSYBOX, command: ["true"] }],
        },
      },
    },
  });
  await site.install(site.entry("op", "1.0.0", [good, migration]));
  const before = await pods();
  expect(before).toEqual([expect.stringMatching(/ true$/)]);

  site.server.files.clear();
  const broken = [server("exit 1"), configMap("extra")];
  await site.set(site.entry("op", "1.1.0", broken, { healthTimeout: "10s" }));
  await site.nop.expectReason("WaitingForHealth", `Deployment ${site.name}/op`);
  await site.nop.expectReason("RolledBack", '"1.0.0" is put back');
  await expect.poll(pods).toEqual(before);
  await site.poll(configMap("extra")).toBeUndefined();

  await site.nop.delete();
  await site.nop.expectGone();
  await expect.poll(pods).toEqual([]);
});

test("a chart's hook Job really runs, before the Deployment that needs its work", async () => {
  const site = await new Site(cluster).open({ serve: listenForPods });
  const called = site.server.publish("/migrated", "ok");
  const command = ["wget", "-qO-", called];
  const migrate = job("migrate", { ttlSecondsAfterFinished: 0 }, { image: BUSYBOX, command });
  const entry = chartRepository(site).publish("1.0.0", {
    "templates/all.yaml": [
      server("touch /up; sleep 3600"),
      asHook(migrate, "pre-install,pre-upgrade"),
    ],
  });
  const runs = () => site.server.requests.filter(({ url }) => url === "/migrated").length;
  await site.install({ ...entry, images: [{ name: "unused", newTag: "1" }] });
  expect(runs()).toBe(1);
  await site.poll(migrate).toBeUndefined();

  const failing = job("migrate", { backoffLimit: 0 }, { image: BUSYBOX, command: ["false"] });
  const files = { "templates/all.yaml": [server("exit 1"), asHook(failing, "pre-upgrade")] };
  await site.set(chartRepository(site).publish("1.1.0", files));
  await site.nop.expectReason("HookFailed", "BackoffLimitExceeded");
  expect((await site.get(server(""))).metadata.generation).toBe(1);
  expect(runs()).toBe(1);
  await site.nop.delete();
  await site.nop.expectGone();
});

test("Chandler's own chart is installed by a channel", async () => {
  const site = await new Site(cluster).open({ serve: listenForPods });
  const folder = scratch();
  await helm(["package", CHART, "--destination", folder]);
  const [file] = readdirSync(folder);
  const version = /-(\d.*)\.tgz/.exec(file)[1];
  site.server.publish(`/${file}`, readFileSync(join(folder, file)));
  site.server.publish("/index.yaml", [{ entries: { chandler: [{ version, urls: [file] }] } }]);
  const [repository, tag] = IMAGE.split(":");
  await site.install({
    name: "second",
    version,
    chart: { repository: site.server.url, name: "chandler" },
    values: {
      image: { repository, tag },
      replicaCount: 1,
      namespaces: [site.name],
      crds: { install: false },
      aggregatedRoles: { enabled: false },
    },
  });
  const { items } = await cluster.call("GET", `/api/v1/namespaces/${site.name}/pods`);
  expect(items.map(({ status }) => status.containerStatuses[0].ready)).toEqual([true]);
  await site.nop.delete();
  await site.nop.expectGone();

  // Other tests on this cluster run "chandler doctor", which warns of a Lease that nobody renews.
  const pods = async () =>
    (await cluster.call("GET", `/api/v1/namespaces/${site.name}/pods`)).items;
  await expect.poll(pods).toEqual([]);
  await cluster.kubectl(["delete", "lease/second-chandler", "-n", site.name]);
});
