import { expect, test } from "vitest";
import { configMap, deployment, object, Site } from "../support/channels.ts";
import { BUSYBOX, listenForPods, useNode } from "./cluster.ts";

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
