import { expect, test } from "vitest";
import { chandler } from "../support/cli.ts";
import { recipe } from "../support/cluster.ts";
import { migrate } from "../support/migration.ts";
import { bench } from "../support/terraform.ts";
import { envFrom, TestWorkload } from "../support/workloads.ts";
import { BUSYBOX, useNode } from "./cluster.ts";

const cluster = useNode();
const SLEEPER = { image: BUSYBOX, command: ["sleep", "3600"] };
const pod = { terminationGracePeriodSeconds: 1 };

test("a first fill, and then a rotated credential, reach a new pod's environment with no human step", async () => {
  const it = await bench(cluster);
  const { ns } = it;
  await ns.create("web", {}, recipe(["value-simple-outputs"], { URL: "db://{random_value}" }));
  await new TestWorkload(ns, "web").create({ ...SLEEPER, ...envFrom("web") }, { pod });
  const inPod = () => ns.kubectl(["exec", "deployment/web", "--", "sh", "-c", 'echo -n "[$URL]"']);
  const inSecret = async () => `[db://${(await ns.data("value-simple-outputs")).random_value}]`;
  await expect.poll(inPod).toBe("[]");

  const simple = await it.ready({ length: 12 }, it.simple());
  const first = await inSecret();
  await expect.poll(inPod).toBe(first);
  await simple.edit({ length: 20 });
  await expect.poll(inSecret).not.toBe(first);
  await expect.poll(inPod).toBe(await inSecret());
  expect((await ns.kubectl(["get", "replicasets", "-oname"])).trim().split("\n")).toHaveLength(3);

  const env = { KUBECONFIG: cluster.plane.kubeconfig };
  const results = [
    await chandler(["status", "-n", ns.name], { env }),
    await chandler(["doctor"], { env }),
  ];
  expect(results, JSON.stringify(results)).toMatchObject([{ code: 0 }, { code: 0 }]);
});

test("migrate waits until the old operator's pod has gone", async () => {
  const ns = await cluster.namespace();
  await new TestWorkload(ns, "fancycrets").create(SLEEPER, {
    annotations: {},
    pod: { terminationGracePeriodSeconds: 3 },
  });
  await ns.kubectl(["rollout", "status", "deployment/fancycrets"]);
  await migrate(cluster, "fancycrets");
  expect(await ns.kubectl(["get", "pods", "--field-selector=status.phase=Running", "-oname"])).toBe(
    "",
  );
});
