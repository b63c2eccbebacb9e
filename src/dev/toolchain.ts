import { dirname, join } from "node:path";
import { UserError } from "../formats/user-error.ts";
import type { Environment } from "../net/proxy.ts";
import { ensurePinned, pinnedPrefix, type Report } from "./conda.ts";
import { executables, findProgram, pathDirectories } from "./programs.ts";

const OLDEST_KUBERNETES_MINOR = 30;

/** The programs that make a local cluster. */
export interface Toolchain {
  readonly apiServer: string;
  readonly etcd: string;
  readonly kubectl: string;
  /** Deletes namespaces and collects garbage. envtest's assets come without it. */
  readonly controllerManager: string | undefined;
}

/** Takes suitable programs from KUBEBUILDER_ASSETS or PATH, and installs the pinned ones if need be. */
export async function ensureToolchain(env: Environment, report: Report): Promise<Toolchain> {
  const prefix = pinnedPrefix(env, "kubernetes");
  const assets = env.KUBEBUILDER_ASSETS ? [env.KUBEBUILDER_ASSETS] : [];
  const directories = [...assets, ...pathDirectories(env), join(prefix, "bin")];

  const present = await findToolchain(directories);
  if (present) return present;
  await ensurePinned(env, "kubernetes", report);

  const installed =
    (await findToolchain(directories)) ?? (await findToolchain([join(prefix, "bin")]));
  if (installed) return installed;
  throw new UserError(`The programs in ${prefix} do not run. Delete that folder and try again.`);
}

async function findToolchain(directories: readonly string[]): Promise<Toolchain | undefined> {
  const [apiServer, etcd] = await Promise.all([
    findProgram("kube-apiserver", directories, ({ minor }) => minor >= OLDEST_KUBERNETES_MINOR),
    findProgram("etcd", directories, ({ major, minor }) => major === 3 && minor >= 4),
  ]);
  if (!apiServer || !etcd) return undefined;

  const kubectl = await findProgram(
    "kubectl",
    directories,
    ({ minor }) => Math.abs(minor - apiServer.minor) <= 1,
    ["version", "--client"],
  );
  const [controllerManager] = executables("kube-controller-manager", [dirname(apiServer.path)]);
  return (
    kubectl && {
      apiServer: apiServer.path,
      etcd: etcd.path,
      kubectl: kubectl.path,
      controllerManager,
    }
  );
}
