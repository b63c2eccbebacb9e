// 100 and then 1,000 PostgreSql objects, against the Clever Cloud simulator.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { CleverCloudSimulator } from "../src/dev/clever-cloud/simulator.ts";
import { ControlPlane } from "../src/dev/control-plane.ts";
import { install, installCrds, LocalOperator } from "../src/dev/local-operator.ts";
import type { Toolchain } from "../src/dev/toolchain.ts";
import { waitUntil } from "../src/dev/wait.ts";
import { modulesNamed } from "../src/operator/modules.ts";
import type { Figure } from "./figures.ts";

interface Load {
  readonly size: number;
  readonly seconds: number;
  readonly addons: number;
  readonly requests: number;
  readonly lists: number;
  readonly writes: number;
  readonly writesAtRest: number;
  readonly peakMiB: number;
}

interface Run {
  readonly small: Load;
  readonly large: Load;
}

const each = (load: Load, figure: keyof Load): number => load[figure] / load.size;

export const ADDON_FIGURES: readonly Figure<Run>[] = [
  {
    name: "Requests per add-on, 1,000 ÷ 100",
    atMost: 1.1,
    of: ({ small, large }) => each(large, "requests") / each(small, "requests"),
  },
  { name: "Add-ons made per object", atMost: 1, of: ({ large }) => each(large, "addons") },
  {
    name: "Kubernetes writes in a restart and two checks of each",
    atMost: 0,
    of: ({ large }) => large.writesAtRest,
  },
  {
    name: "Time per add-on, 1,000 ÷ 100",
    of: ({ small, large }) => each(large, "seconds") / each(small, "seconds"),
  },
  { name: "Requests per add-on", of: ({ large }) => each(large, "requests") },
  { name: "Lists of add-ons, for 1,000", of: ({ large }) => large.lists },
  {
    name: "Kubernetes writes per add-on, Events included",
    of: ({ large }) => each(large, "writes"),
  },
  { name: "Time for 1,000, s", of: ({ large }) => large.seconds },
  { name: "Peak RSS, MiB", of: ({ large }) => large.peakMiB },
];

export async function measureAddons(toolchain: Toolchain): Promise<Run> {
  const cluster = await ControlPlane.start(toolchain);
  try {
    await installCrds(cluster, modulesNamed(["clevercloud"]));
    return { small: await load(cluster, 100), large: await load(cluster, 1000) };
  } finally {
    await cluster.stop();
  }
}

async function load(cluster: ControlPlane, size: number): Promise<Load> {
  const namespace = `addons-${size}`;
  await cluster.kubectl(["create", "namespace", namespace]);
  const modules = modulesNamed(["clevercloud"]);
  const kubeconfig = await install(cluster, { modules, namespaces: [namespace], home: namespace });

  const simulator = await CleverCloudSimulator.start();
  const account = simulator.accounts.add();
  const config = join(cluster.directory, "clever-cloud.json");
  await simulator.writeConfig(config, account);
  const requests: string[] = [];
  simulator.intercept = (request, serve) => {
    requests.push(request);
    return serve();
  };
  await cluster.kubectl(
    ["create", "-n", namespace, "-f", "-"],
    databases(size, account.organisation),
  );

  const start = (...args: string[]): LocalOperator => {
    const flags = [
      "--modules=clevercloud",
      "--no-leader-elect",
      "-n",
      namespace,
      "--config",
      config,
    ];
    return new LocalOperator({
      executable: "dist/chandler.js",
      kubeconfig,
      args: [...flags, ...args],
    });
  };
  const startedAt = performance.now();
  let operator = start();
  try {
    await settled(operator, size);
    const seconds = (performance.now() - startedAt) / 1000;
    const status = await readFile(`/proc/${operator.pid}/status`, "utf8");
    const converged = {
      seconds,
      requests: requests.length,
      lists: requests.filter((request) => /^GET .*addons$/.test(request)).length,
      writes: await total(operator, WRITES),
      peakMiB: Number(/VmHWM:\s+(\d+)/.exec(status)?.[1]) / 1024,
    };
    const reasons = await cluster.kubectl(["get", "-n", namespace, "pg", "-ojsonpath={..reason}"]);
    if (reasons.match(/Available/g)?.length !== size) throw new Error("not every object is Ready");

    await operator.stop();
    operator = start("--drift-seconds=2");
    await waitUntil(
      "each has been checked twice",
      async () => (await total(operator, PASSES)) >= 3 * size,
    );
    const writesAtRest = await total(operator, WRITES);
    return { size, ...converged, addons: simulator.api.addons.size, writesAtRest };
  } finally {
    await operator.stop();
    simulator.stop();
  }
}

const PASSES = /^controller_runtime_reconcile_total.* (\S+)$/gm;
const BUSY = /^(?:workqueue_depth|controller_runtime_active_workers).* (\S+)$/gm;
const WRITES = /^rest_client_requests_total.*method="(?!GET).* (\S+)$/gm;

async function total(operator: LocalOperator, series: RegExp): Promise<number> {
  const metrics = await (await fetch(`${await operator.url()}/metrics`)).text();
  return [...metrics.matchAll(series)].reduce((sum, [, value]) => sum + Number(value), 0);
}

function settled(operator: LocalOperator, size: number): Promise<void> {
  const isIdle = async (): Promise<boolean> =>
    (await total(operator, PASSES)) >= size && (await total(operator, BUSY)) === 0;
  return waitUntil("every add-on is made", isIdle);
}

function databases(count: number, organisation: string): string {
  const items = Array.from({ length: count }, (_, index) => ({
    apiVersion: "api.clever-cloud.com/v1",
    kind: "PostgreSql",
    metadata: { name: `db-${index}` },
    spec: {
      organisation,
      instance: { region: "par", plan: "xs_sml" },
      options: { version: 17, encryption: false },
    },
  }));
  return JSON.stringify({ apiVersion: "v1", kind: "List", items });
}
