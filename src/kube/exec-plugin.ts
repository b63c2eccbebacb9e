import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import * as z from "zod";
import { tryParseJson } from "../formats/json.ts";
import { messageOf, quote } from "../formats/messages.ts";
import { UserError } from "../formats/user-error.ts";
import type { Environment } from "../net/proxy.ts";
import type { Credentials } from "./connection.ts";
import type { Cluster, Exec } from "./kubeconfig-file.ts";

/** Long enough for a person to sign in through a browser. */
const TIMEOUT_MS = 120_000;

const Text = z
  .string()
  .nullish()
  .transform((text) => text || undefined);

const ExecCredential = z.object({
  status: z
    .object({
      token: Text,
      clientCertificateData: Text,
      clientKeyData: Text,
      expirationTimestamp: z.iso.datetime({ offset: true }).nullish(),
    })
    .refine((status) => status.token || (status.clientCertificateData && status.clientKeyData)),
});

interface PluginInput {
  readonly cluster: Cluster;
  readonly ca: string | undefined;
  readonly env: Environment;
}

/** Asks a kubeconfig's credential plugin for a token or a client certificate. */
export async function runExecPlugin(exec: Exec, input: PluginInput): Promise<Credentials> {
  const plugin = `The credential plugin ${quote(exec.command)}`;
  const child = spawn(exec.command, exec.args, {
    env: {
      ...input.env,
      ...Object.fromEntries(exec.env.map(({ name, value }) => [name, value])),
      KUBERNETES_EXEC_INFO: JSON.stringify(execInfo(exec, input)),
    },
    // Its prompts and complaints are for the user, as under kubectl.
    stdio: ["ignore", "pipe", "inherit"],
    signal: AbortSignal.timeout(TIMEOUT_MS),
    killSignal: "SIGKILL",
  });
  const [output] = await Promise.all([text(child.stdout), once(child, "close")]).catch((error) => {
    throw new UserError(`${plugin} did not run: ${messageOf(error)}. ${exec.installHint ?? ""}`);
  });
  if (child.exitCode !== 0) {
    throw new UserError(`${plugin} failed (${child.exitCode ?? child.signalCode}). Sign in again.`);
  }

  const status = ExecCredential.safeParse(tryParseJson(output)).data?.status;
  if (!status) throw new UserError(`${plugin} printed no ExecCredential with a token or a key.`);
  return {
    authorization: status.token && `Bearer ${status.token}`,
    cert: status.clientCertificateData,
    key: status.clientKeyData,
    expiresAt: status.expirationTimestamp ? Date.parse(status.expirationTimestamp) : Infinity,
  };
}

function execInfo(exec: Exec, { cluster, ca }: PluginInput): object {
  const extension = cluster.extensions.find(({ name }) => name.endsWith("k8s.io/exec"));
  const clusterInfo = {
    server: cluster.server,
    "tls-server-name": cluster["tls-server-name"],
    "insecure-skip-tls-verify": cluster["insecure-skip-tls-verify"] ?? undefined,
    "certificate-authority-data": ca && Buffer.from(ca).toString("base64"),
    "proxy-url": cluster["proxy-url"],
    config: extension?.extension,
  };
  return {
    apiVersion: exec.apiVersion,
    kind: "ExecCredential",
    spec: { interactive: false, cluster: exec.provideClusterInfo ? clusterInfo : undefined },
  };
}
