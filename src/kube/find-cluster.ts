import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { UserError } from "../formats/user-error.ts";
import type { Environment } from "../net/proxy.ts";
import type { Connection } from "./connection.ts";
import { isInPod, podConnection } from "./pod.ts";

export interface ClusterChoice {
  readonly kubeconfig?: string;
  readonly context?: string;
}

/** Looks where controller-runtime does: the flag, KUBECONFIG, the pod, then ~/.kube/config. */
export async function findCluster(choice: ClusterChoice, env: Environment): Promise<Connection> {
  const listed = env.KUBECONFIG?.split(delimiter).filter(Boolean) ?? [];
  const isChosen = choice.kubeconfig || choice.context || listed.length > 0;
  if (!isChosen && isInPod(env)) return podConnection(env);

  const defaults = listed.length > 0 ? listed : [join(env.HOME ?? homedir(), ".kube", "config")];
  const candidates = choice.kubeconfig ? [choice.kubeconfig] : defaults;
  const paths = candidates.filter((path) => existsSync(path));
  if (paths.length === 0) {
    throw new UserError(
      `There is no kubeconfig at ${candidates.join(" or ")}. ` +
        'Pass --kubeconfig or set KUBECONFIG. "chandler dev" starts a local cluster to try.',
    );
  }
  const { kubeconfigConnection } = await import("./kubeconfig.ts");
  return kubeconfigConnection(paths, choice.context, env);
}
