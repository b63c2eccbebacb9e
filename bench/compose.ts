// Composition, measured by compose-load.mjs.
import { execFile } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import * as z from "zod";
import { ControlPlane } from "../src/dev/control-plane.ts";
import { install } from "../src/dev/local-operator.ts";
import type { Toolchain } from "../src/dev/toolchain.ts";
import { modulesNamed } from "../src/operator/modules.ts";
import { DEFAULT_HOME } from "../src/operator/rbac.ts";
import type { Figure } from "./figures.ts";

const Phase = z.object({ ms: z.number(), writes: z.number() });
const Result = z.object({
  targets: z.number(),
  floor: z.object({ coldMs: z.number(), fanOutMs: z.number() }),
  cold: Phase,
  fanOut: Phase,
  warmRestart: Phase,
  latency: z.object({ p50Ms: z.number(), p99Ms: z.number() }),
  operator: z.object({ cpuSeconds: z.number(), peakRssMiB: z.number() }),
});
type Run = z.infer<typeof Result> & { readonly emptyNodeMiB: number };

export const COMPOSE_FIGURES: readonly Figure<Run>[] = [
  { name: "Cold start ÷ floor", atMost: 1.5, of: (run) => run.cold.ms / run.floor.coldMs },
  { name: "Fan-out ÷ floor", atMost: 1.5, of: (run) => run.fanOut.ms / run.floor.fanOutMs },
  { name: "Writes per Secret, cold start", atMost: 1, of: (run) => run.cold.writes / run.targets },
  { name: "Writes per Secret, fan-out", atMost: 1, of: (run) => run.fanOut.writes / run.targets },
  { name: "Writes on a restart", atMost: 0, of: (run) => run.warmRestart.writes },
  {
    name: "Peak RSS ÷ empty Node",
    atMost: 2.5,
    of: (run) => run.operator.peakRssMiB / run.emptyNodeMiB,
  },
  { name: "Cold start, ms", of: (run) => run.cold.ms },
  { name: "Fan-out, ms", of: (run) => run.fanOut.ms },
  { name: "One change to visible, p50 ms", of: (run) => run.latency.p50Ms },
  { name: "One change to visible, p99 ms", of: (run) => run.latency.p99Ms },
  { name: "CPU, s", of: (run) => run.operator.cpuSeconds },
  { name: "Peak RSS, MiB", of: (run) => run.operator.peakRssMiB },
];

async function node(args: readonly string[]): Promise<string> {
  // An extra CA bundle or flags would make the empty process larger than the one that users get.
  return (await promisify(execFile)(process.execPath, args, { env: { PATH: process.env.PATH } }))
    .stdout;
}

async function emptyNodeMiB(): Promise<number> {
  const status = await node(["-e", 'console.log(fs.readFileSync("/proc/self/status", "utf8"))']);
  return Number(/VmHWM:\s+(\d+)/.exec(status)?.[1]) / 1024;
}

export async function measureCompose(
  toolchain: Toolchain,
  driverFlags: readonly string[],
  asAccount: boolean,
): Promise<Run> {
  const installation = { modules: modulesNamed(["secrets"]), namespaces: [], home: DEFAULT_HOME };
  const cluster = await ControlPlane.start(toolchain);
  try {
    const tokenFile = join(cluster.directory, "token");
    await writeFile(tokenFile, cluster.adminToken);

    const output = await node([
      "bench/compose-load.mjs",
      ...["--server", cluster.server, "--token-file", tokenFile, "--ca-file", cluster.caFile],
      ...driverFlags,
      ...["--", "dist/chandler.js", "run", "--modules", "secrets"],
      ...["--listen", "127.0.0.1:0"],
      ...(asAccount ? ["--kubeconfig", await install(cluster, installation)] : []),
    ]);
    return { ...Result.parse(JSON.parse(output)), emptyNodeMiB: await emptyNodeMiB() };
  } finally {
    await cluster.stop();
  }
}
