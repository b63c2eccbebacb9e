import { once } from "node:events";
import { mkdir, symlink } from "node:fs/promises";
import { join } from "node:path";
import type { Environment } from "../net/proxy.ts";
import { MODULES } from "../operator/modules.ts";
import { DEFAULT_HOME } from "../operator/rbac.ts";
import { ControlPlane } from "./control-plane.ts";
import { install, LocalOperator } from "./local-operator.ts";
import { type Stage, shellWord } from "./stage.ts";
import { ensureToolchain } from "./toolchain.ts";

export interface PlaygroundOptions {
  readonly executable: string;
  readonly env: Environment;
  readonly withOperator: boolean;
  /** Called once the cluster is up. Until then a signal simply ends us, and our children with us. */
  stopSignal(): AbortSignal;
}

/** A local cluster with the operator in it, until it is told to stop. */
export async function runPlayground(options: PlaygroundOptions, stage: Stage): Promise<void> {
  const { executable, env, withOperator } = options;
  stage.write("Starting kube-apiserver and etcd");
  const toolchain = await ensureToolchain(env, stage.say);
  const cluster = await ControlPlane.start(toolchain, { controllers: true });
  let operator: LocalOperator | undefined;
  try {
    if (withOperator) {
      const kubeconfig = await install(cluster, {
        modules: MODULES,
        namespaces: [],
        home: DEFAULT_HOME,
      });
      const onLine = (line: string): void => stage.write(line);
      operator = new LocalOperator({ executable, kubeconfig, args: ["--log-format=text"], onLine });
      await operator.ready();
    }

    const stopped = once(options.stopSignal(), "abort");
    const bin = await linkPrograms(cluster, executable);
    stage.write(`\nThe cluster is ready at ${cluster.server}. In another terminal:\n`);
    stage.write(`export KUBECONFIG=${shellWord(cluster.kubeconfig)}`);
    stage.write(`export PATH=${shellWord(bin)}:"$PATH"`);
    stage.write("\nCtrl-C stops the cluster and deletes it.\n");

    await Promise.race([stopped, cluster.failure(), ...(operator ? [operator.ended()] : [])]);
  } finally {
    await operator?.stop();
    await cluster.stop();
  }
}

/** A folder with just `kubectl` and `chandler`, to put on PATH. */
async function linkPrograms(cluster: ControlPlane, executable: string): Promise<string> {
  const bin = join(cluster.directory, "bin");
  await mkdir(bin);
  await symlink(cluster.toolchain.kubectl, join(bin, "kubectl"));
  await symlink(executable, join(bin, "chandler"));
  return bin;
}
