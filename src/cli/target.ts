import { Command } from "commander";
import { messageOf, quote, suggestion } from "../formats/messages.ts";
import { UserError } from "../formats/user-error.ts";
import { Client } from "../kube/client.ts";
import { type ClusterChoice, findCluster } from "../kube/find-cluster.ts";
import { resourceName } from "../kube/kind.ts";
import { Transport } from "../kube/transport.ts";
import { MODULES } from "../operator/modules.ts";
import type { CustomKind, CustomObject } from "../runtime/custom-kind.ts";
import type { KindTools } from "../runtime/tools.ts";

export interface TargetFlags extends ClusterChoice {
  readonly namespace?: string;
}

export interface Target {
  readonly tools: KindTools;
  readonly object: CustomObject;
  readonly client: Client;
}

/** A command about one object, which it finds as kubectl would. */
export function targetCommand(name: string): Command {
  return new Command(name)
    .argument("<kind/name>", "Such as terraformmodule/db, tfm/db or nop/platform")
    .option("-n, --namespace <name>", "Default: the context's")
    .option("--kubeconfig <file>", "Default: KUBECONFIG, then ~/.kube/config")
    .option("--context <name>", "Default: the current one");
}

/** Finds the object, with the caller's own rights, and does some work on it. */
export async function withTarget(
  reference: string,
  flags: TargetFlags,
  work: (target: Target) => Promise<void>,
): Promise<void> {
  const [, kindName = "", name = ""] = /^([^/]+)\/([^/]+)$/.exec(reference.trim()) ?? [];
  if (!name)
    throw new UserError(`Write ${quote(reference)} as KIND/NAME, such as terraformmodule/db.`);
  const tools = await toolsFor(kindName);
  const connection = await findCluster(flags, process.env);
  const namespace = flags.namespace ?? connection.namespace;
  const transport = new Transport(connection);
  const client = new Client(transport);
  try {
    const object = await client.get(tools.kind, { namespace, name });
    if (!object)
      throw new UserError(
        `There is no ${tools.kind.kind} ${quote(name)} in namespace ${namespace}.`,
      );
    await work({ tools, object, client });
  } catch (error) {
    if (error instanceof UserError) throw error;
    // The advice to apply the operator's roles is not for a person.
    throw new UserError(
      `${connection.server.origin}: ${messageOf(error).replace(/ Apply the roles.*/, "")}`,
    );
  } finally {
    await transport.close();
  }
}

async function toolsFor(word: string): Promise<KindTools> {
  const all = (await Promise.all(MODULES.map((module) => module.tools?.() ?? []))).flat();
  const found = all.find(({ kind }) => namesOf(kind).includes(word.toLowerCase()));
  if (found) return found;
  const kinds = all.map(({ kind }) => kind.kind);
  throw new UserError(
    `This command is for ${kinds.join(", ")}, not ${quote(word)}.${suggestion(word, kinds)}`,
  );
}

function namesOf(kind: CustomKind): string[] {
  const singular = kind.kind.toLowerCase();
  return [
    singular,
    kind.plural,
    ...kind.shortNames,
    resourceName(kind),
    `${singular}.${kind.group}`,
  ];
}
