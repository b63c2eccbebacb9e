import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { afterEach, beforeAll, expect, onTestFinished } from "vitest";
import { kubectlFor } from "../../src/dev/kubectl.ts";
import { Client } from "../../src/kube/client.ts";
import { findCluster } from "../../src/kube/find-cluster.ts";
import { Transport } from "../../src/kube/transport.ts";
import { chandler } from "../support/cli.ts";
import { TestCluster } from "../support/cluster.ts";

export const HOME = ["-n", "chandler-system"];
export const BUSYBOX = "localhost/busybox:local";
const IMAGE = "localhost/chandler:test";
const BRIDGE = "10.244.0.1";

/** The real node's cluster, with the operator running in a pod. */
export function useNode() {
  const cluster = new TestCluster();
  beforeAll(async () => {
    const kubeconfig = process.env.KUBECONFIG;
    // Only with-node sets this, so no other cluster can be meant.
    if (kubeconfig !== join(process.env.NODE_DIR ?? "unset", "kubeconfig"))
      throw new Error('Use "make test-node".');
    const kubectl = execFileSync("sh", ["-c", "command -v kubectl"], { encoding: "utf8" }).trim();
    cluster.kubectl = kubectlFor(kubectl, kubeconfig);
    cluster.transport = new Transport(await findCluster({ kubeconfig }, {}));
    cluster.client = new Client(cluster.transport);
    cluster.plane = { kubeconfig };
    await deploy(cluster);
  });

  afterEach(async ({ task }) => {
    const log = () => cluster.kubectl([...HOME, "logs", "deployment/chandler", "--tail=40"]);
    if (task.result?.state === "fail") console.error(await log());
    const restarts = await cluster.kubectl([...HOME, "get", "pods", "-ojsonpath={..restartCount}"]);
    expect(restarts).toBe("0");
  });
  return cluster;
}

async function deploy(cluster) {
  const apply = (text) => cluster.kubectl(["apply", "--server-side", "-f", "-"], text);
  await apply((await chandler(["manifests"])).stdout);
  const container = {
    name: "chandler",
    image: IMAGE,
    args: [
      "run",
      `--terraform-image=${IMAGE}`,
      "--terraform-service-accounts=deployer",
      "--lease-seconds=5",
    ],
    readinessProbe: { httpGet: { path: "/readyz", port: 7080 }, periodSeconds: 1 },
    securityContext: { readOnlyRootFilesystem: true, runAsNonRoot: true },
  };
  const labels = { app: "chandler" };
  const template = {
    metadata: { labels },
    spec: { serviceAccountName: "chandler", containers: [container] },
  };
  await apply(
    JSON.stringify({
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: { name: "chandler", namespace: "chandler-system" },
      spec: { selector: { matchLabels: labels }, template },
    }),
  );
  await cluster.kubectl([...HOME, "rollout", "status", "deployment/chandler", "--timeout=180s"]);
}

/** As `listen`, but where pods can reach it. */
export async function listenForPods(server) {
  await once(server.listen(0, BRIDGE), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://${BRIDGE}:${server.address().port}`;
}
