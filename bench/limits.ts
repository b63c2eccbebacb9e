// Every sort of input at its limit, many of each and all at once, under a real memory limit.
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { createServer, type RequestListener, request, type Server } from "node:http";
import { join } from "node:path";
import * as z from "zod";
import { CleverCloudSimulator } from "../src/dev/clever-cloud/simulator.ts";
import { ControlPlane } from "../src/dev/control-plane.ts";
import { influxManifests, startInflux } from "../src/dev/influxdb/local.ts";
import { installCrds, LocalOperator } from "../src/dev/local-operator.ts";
import type { Toolchain } from "../src/dev/toolchain.ts";
import { waitUntil } from "../src/dev/wait.ts";
import { writeYaml } from "../src/formats/yaml-output.ts";
import { pause } from "../src/net/backoff.ts";
import { urlOf } from "../src/operator/endpoints.ts";
import { modulesNamed } from "../src/operator/modules.ts";
import { MemoryCgroup } from "./cgroup.ts";
import type { Figure } from "./figures.ts";
import {
  addonList,
  fullIndex,
  fullRelease,
  heapBomb,
  paddedArchive,
  times,
  tokenList,
} from "./large-inputs.ts";
import { chartOf } from "./releases.ts";

/** Well under the 512 MiB that ship, which must also hold the watched objects of a real cluster. */
const LIMIT_MIB = 400;
const NAMESPACES = 4;

const MODULES = ["channels", "influxdb", "clevercloud"];
const DEADLINE_MS = 15 * 60_000;

interface Run {
  readonly peakMiB: number;
  readonly oomKills: number;
  /** Objects that did not end as they should. */
  readonly unfinished: number;
  readonly seconds: number;
}

export const LIMITS_FIGURES: readonly Figure<Run>[] = [
  {
    name: "Peak resident memory, child process included, MiB",
    atMost: LIMIT_MIB,
    of: (run) => run.peakMiB,
  },
  {
    name: `Processes killed in a cgroup of ${LIMIT_MIB} MiB`,
    atMost: 0,
    of: (run) => run.oomKills,
  },
  { name: "Objects that did not end as they should", atMost: 0, of: (run) => run.unfinished },
  { name: "Time, s", of: (run) => run.seconds },
];

export async function measureLimits(toolchain: Toolchain, renderers: string): Promise<Run> {
  const cluster = await ControlPlane.start(toolchain);
  const [clever, influx] = [await CleverCloudSimulator.start(), await startInflux(undefined)];
  const servers: Server[] = [];
  const serve = async (listener: RequestListener): Promise<string> => {
    const server = createServer(listener);
    servers.push(server);
    await once(server.listen(0, "127.0.0.1"), "listening");
    return urlOf(server);
  };
  try {
    await installCrds(cluster, modulesNamed(MODULES));
    const releases = await serve(releaseServer());
    const influxUrl = await serve(replacing(/authorizations\?orgID/, tokenList(), influx.url));
    const endpoint = await serve(replacing(/\/addons$/, addonList(), clever.url));
    const config = join(cluster.directory, "clever-cloud.json");
    await writeFile(config, JSON.stringify({ api: { endpoint } }));

    const apply = async (namespace: string, manifests: string): Promise<void> => {
      await cluster.kubectl(["apply", "-n", namespace, "-f", "-"], manifests);
    };
    const namespaces = times(NAMESPACES, (index) => `team-${index}`);
    for (const namespace of namespaces) {
      const { token, secret, organisation } = clever.accounts.add();
      const credentials = JSON.stringify({ api: { token, secret } });
      const create = (...args: string[]): Promise<string> =>
        cluster.kubectl(["-n", namespace, "create", ...args]);
      await create("namespace", namespace);
      await create("serviceaccount", "nop-operator");
      await create(
        "rolebinding",
        "nop-operator",
        "--clusterrole=cluster-admin",
        `--serviceaccount=${namespace}:nop-operator`,
      );
      await create("secret", "generic", "clever-operator", `--from-literal=config=${credentials}`);
      await apply(namespace, influxManifests({ ...influx, url: influxUrl }));
      await apply(
        namespace,
        writeYaml([...serviceObjects(organisation), ...channelObjects(releases, "1.0.0")]),
      );
    }
    return await underLimit(cluster, { config, renderers }, async (settled) => {
      const unfinished = await settled();
      if (unfinished > 0) return unfinished;
      for (const namespace of namespaces)
        await apply(namespace, writeYaml(channelObjects(releases, "1.0.1")));
      return settled();
    });
  } finally {
    for (const server of servers) server.close().closeAllConnections();
    clever.stop();
    await Promise.all([influx.stop(), cluster.stop()]);
  }
}

async function underLimit(
  cluster: ControlPlane,
  { config, renderers }: { config: string; renderers: string },
  work: (settled: () => Promise<number>) => Promise<number>,
): Promise<Run> {
  const cgroup = new MemoryCgroup(LIMIT_MIB);
  const operator = new LocalOperator({
    executable: "dist/chandler.js",
    kubeconfig: cluster.kubeconfig,
    args: [`--modules=${MODULES}`, `--config=${config}`, "--no-leader-elect"],
    env: { PATH: renderers },
  });
  const startedAt = performance.now();
  let peakMiB = 0;
  const sampler = setInterval(() => {
    peakMiB = Math.max(peakMiB, cgroup.residentMiB());
  }, 20);
  try {
    cgroup.add(z.number().parse(operator.pid));
    const unfinished = await work(async () => {
      for (;;) {
        const names = await unfinishedIn(cluster);
        const isOver = cgroup.isEmpty || performance.now() - startedAt > DEADLINE_MS;
        if (isOver) console.error(names.join("\n"));
        if (isOver || names.length === 0) return names.length;
        await pause(2000);
      }
    });
    const seconds = (performance.now() - startedAt) / 1000;
    return { peakMiB, oomKills: cgroup.oomKills(), unfinished, seconds };
  } finally {
    clearInterval(sampler);
    await operator.stop(0);
    await waitUntil("the cgroup is empty", async () => cgroup.isEmpty);
    cgroup.remove();
  }
}

const Condition = z.object({
  type: z.string(),
  status: z.string(),
  message: z.string(),
  observedGeneration: z.number(),
});
const Objects = z.object({
  items: z.array(
    z.object({
      metadata: z.object({ name: z.string(), generation: z.number() }),
      status: z.object({ conditions: z.array(Condition).default([]) }),
    }),
  ),
});

/** The bombs must be refused, and the release that never arrives is not waited for. The rest must be Ready. */
async function unfinishedIn(cluster: ControlPlane): Promise<string[]> {
  const json = await cluster.kubectl([
    "get",
    "nopoperators,tokens,postgresqls",
    "-A",
    "-o",
    "json",
  ]);
  return Objects.parse(JSON.parse(json)).items.flatMap(
    ({ metadata: { name, generation }, status }) => {
      const ready = status.conditions.find(({ type }) => type === "Ready");
      const isExpected = name.endsWith("bomb")
        ? /MiB of (heap|memory)/.test(ready?.message ?? "")
        : ready?.status === "True";
      const isDone = name === "endless" || (isExpected && ready?.observedGeneration === generation);
      return isDone ? [] : `${name}: ${ready?.message}`;
    },
  );
}

function releaseServer(): RequestListener {
  const large = paddedArchive("large", 30);
  const files = new Map([
    ["large", large],
    ["small", paddedArchive("small", 0)],
    ["bomb", heapBomb()],
    ["chart-bomb", chartOf("{{ range until 100000 }}{{ repeat 100000 `a` }}{{ end }}")],
    ["index", fullIndex("empty")],
    ["empty", Buffer.alloc(1024)],
    ["1.0.0", fullRelease("1.0.0")],
    ["1.0.1", fullRelease("1.0.1")],
  ]);
  return ({ url = "" }, response) => {
    if (url === "/endless") response.write(large);
    else response.end(files.get(url.slice(1)));
  };
}

/** Stands before a simulator, and answers one of its lists itself. */
function replacing(path: RegExp, list: Buffer, simulator: string): RequestListener {
  return (incoming, response) => {
    const { method, url = "", headers } = incoming;
    if (method === "GET" && path.test(url)) return void response.end(list);
    const outgoing = request(simulator + url, { method, headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers)),
    );
    incoming.pipe(outgoing.on("error", () => response.destroy()));
  };
}

function channelObjects(server: string, version: string): object[] {
  const at = (name: string, file: string, version = "1.0.0"): object => ({
    name,
    version,
    url: `${server}/${file}`,
  });
  const entries = {
    full: [at("full", version, version)],
    padded: [at("large", "large"), at("small", "small")],
    bomb: [at("bomb", "bomb")],
    "chart-bomb": [at("chart-bomb", "chart-bomb")],
    endless: times(4, (index) => at(`endless-${index}`, "endless")),
    indexed: times(2, (index) => ({
      name: `index-${index}`,
      index: { url: `${server}/index`, range: "*" },
    })),
  };
  return Object.entries(entries).map(([name, operators]) => ({
    apiVersion: "operators.nefeli.eu/v1alpha1",
    kind: "NopOperator",
    metadata: { name },
    spec: { operators },
  }));
}

function serviceObjects(organisation: string): object[] {
  const influx = "influxdb.kubetrail.io/v1beta1";
  const permissions = [{ permissionType: "read", resourceType: "buckets" }];
  const instance = { region: "par", plan: "xs_sml" };
  return [
    {
      apiVersion: influx,
      kind: "Token",
      metadata: { name: "token" },
      spec: { secretName: "token", permissions },
    },
    {
      apiVersion: "api.clever-cloud.com/v1",
      kind: "PostgreSql",
      metadata: { name: "database" },
      spec: { organisation, instance, options: { version: 17, encryption: false } },
    },
  ];
}
