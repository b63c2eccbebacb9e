import { randomUUID } from "node:crypto";
import { writeYaml } from "../formats/yaml-output.ts";
import { MALLOC_SETTINGS } from "../net/memory-budget.ts";
import type { Environment } from "../net/proxy.ts";
import { kindsOf } from "../operator/modules.ts";
import { ACCOUNT, type Installation, rbacFor } from "../operator/rbac.ts";
import type { Module } from "../runtime/module.ts";
import { crdFor } from "../runtime/resource/crd.ts";
import type { ControlPlane } from "./control-plane.ts";
import { Process } from "./process.ts";
import { waitUntil } from "./wait.ts";

/** Applies the CRDs of these modules, and waits until the server has established them. */
export async function installCrds(
  cluster: ControlPlane,
  modules: readonly Module[],
): Promise<void> {
  const crds = writeYaml((await kindsOf(modules)).map(crdFor));
  await cluster.kubectl(["apply", "--server-side", "--force-conflicts", "--filename=-"], crds);
  await waitUntil("the CRDs are established", () =>
    cluster.kubectl(["wait", "--for=condition=Established", "--filename=-"], crds),
  );
}

/** Applies the RBAC that ships, and returns a kubeconfig for the operator's own account. */
export async function install(cluster: ControlPlane, installation: Installation): Promise<string> {
  const { home } = installation;
  await cluster.kubectl(["apply", "--filename=-"], writeYaml(rbacFor(installation)));
  const token = await cluster.kubectl(["create", "token", ACCOUNT, "-n", home, "--duration=8760h"]);
  return cluster.writeKubeconfig(`chandler-${randomUUID().slice(0, 8)}`, token.trim(), home);
}

export interface LocalOperatorOptions {
  /** The path of chandler.js. */
  readonly executable: string;
  readonly kubeconfig: string;
  readonly args?: readonly string[];
  readonly env?: Environment;
  readonly onLine?: (line: string) => void;
}

/** `chandler run` as a child process. */
export class LocalOperator extends Process {
  /** The ids of the Terraform runners that it has started, which outlive it. */
  readonly runners: ReadonlySet<number>;
  /** Remembered, since the line that gave it is not kept for ever. */
  private address: string | undefined;

  constructor({ executable, kubeconfig, args = [], env = {}, onLine }: LocalOperatorOptions) {
    const flags = ["--kubeconfig", kubeconfig, "--listen", "127.0.0.1:0", ...args];
    const runners = new Set<number>();
    const follow = (line: string): void => {
      const pid = Number(/\bpid\W+(\d+)/.exec(line)?.[1]);
      if (pid > 0 && /^[^=]*Started a runner/.test(line) && !line.includes('"line"'))
        runners.add(pid);
      if (line.includes("A runner has ended")) runners.delete(pid);
      onLine?.(line);
    };
    super(process.execPath, [executable, "run", ...flags], {
      env: { ...MALLOC_SETTINGS, ...env },
      onLine: follow,
    });
    this.runners = runners;
  }

  /** Called before the cluster stops, since runners would wait for it to return. */
  killRunners(): void {
    for (const pid of this.runners) {
      try {
        process.kill(pid, "SIGKILL");
      } catch {
        // The runner has already exited.
      }
    }
  }

  /** The address for health and metrics, as the operator logged it. */
  async url(): Promise<string> {
    const listening = /listen\W+(http:\/\/127\.0\.0\.1:\d+)/;
    this.address ??= listening.exec(await this.waitForLine(listening))?.[1] ?? "";
    return this.address;
  }

  async ready(): Promise<void> {
    const url = await this.url();
    await waitUntil("the operator is ready", async () => (await fetch(`${url}/readyz`)).ok);
  }
}
