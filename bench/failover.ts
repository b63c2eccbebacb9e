// How long there is no leader at work, with the default Lease.
import { ControlPlane } from "../src/dev/control-plane.ts";
import { install, LocalOperator } from "../src/dev/local-operator.ts";
import type { Toolchain } from "../src/dev/toolchain.ts";
import { pause } from "../src/net/backoff.ts";
import { modulesNamed } from "../src/operator/modules.ts";
import type { Figure } from "./figures.ts";

const RENEWAL_MS = 2400;

interface Run {
  readonly stopMs: number;
  readonly killMs: number;
}

export const FAILOVER_FIGURES: readonly Figure<Run>[] = [
  { name: "From SIGTERM until the standby leads, s", atMost: 5, of: (run) => run.stopMs / 1000 },
  { name: "From SIGKILL until the standby leads, s", atMost: 25, of: (run) => run.killMs / 1000 },
];

export async function measureFailover(toolchain: Toolchain): Promise<Run> {
  const cluster = await ControlPlane.start(toolchain);
  const replicas: LocalOperator[] = [];
  try {
    const installation = {
      modules: modulesNamed(["secrets"]),
      namespaces: [],
      home: "chandler-system",
    };
    const kubeconfig = await install(cluster, installation);
    const start = async (): Promise<LocalOperator> => {
      const replica = new LocalOperator({
        executable: "dist/chandler.js",
        kubeconfig,
        args: ["--modules=secrets"],
      });
      replicas.push(replica);
      await replica.ready();
      return replica;
    };
    const first = await start();
    const second = await start();
    const stopMs = await handOver(first, second, "SIGTERM");
    return { stopMs, killMs: await handOver(second, await start(), "SIGKILL") };
  } finally {
    await Promise.all(replicas.map((replica) => replica.stop(0)));
    await cluster.stop();
  }
}

async function handOver(
  leader: LocalOperator,
  standby: LocalOperator,
  signal: NodeJS.Signals,
): Promise<number> {
  // So that the signal falls anywhere between two looks at the Lease.
  await pause(Math.random() * RENEWAL_MS);
  const startedAt = performance.now();
  leader.signal(signal);
  await standby.waitForLine(/Became the leader/);
  return performance.now() - startedAt;
}
