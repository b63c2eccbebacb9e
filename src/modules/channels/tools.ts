import { UserError } from "../../formats/user-error.ts";
import { Namespace } from "../../kube/builtin.ts";
import type { Client } from "../../kube/client.ts";
import type { Environment } from "../../net/proxy.ts";
import type { CustomObject } from "../../runtime/custom-kind.ts";
import type { KindTools, NeededRole, PendingPlan } from "../../runtime/tools.ts";
import { diffLines } from "./diff.ts";
import type { Pairing } from "./entries.ts";
import { describeObject, idOf, titleOf } from "./identity.ts";
import { NopOperator } from "./kinds.ts";
import { contentOf, type Located, type Placed } from "./objects/placement.ts";
import { holdsData } from "./objects/stages.ts";
import { ReleaseReader } from "./reader.ts";
import type { Item } from "./release/release.ts";
import { rightsOverKinds } from "./safety/rights.ts";
import { manifestsFor, rightsFor } from "./safety/role.ts";
import { riskOfStep } from "./safety/versions.ts";

export const TOOLS: KindTools = { kind: NopOperator, pendingPlans, role };

async function pendingPlans(object: CustomObject, client: Client): Promise<PendingPlan[]> {
  const reader = new ReleaseReader(object, client);
  const plans = await Promise.all(reader.pairings.map((pairing) => planFor(pairing, reader)));
  return plans.filter((plan) => plan !== undefined);
}

async function planFor(pairing: Pairing, reader: ReleaseReader): Promise<PendingPlan | undefined> {
  const { awaitingApproval: id, offered, attempt, installed, prune = "Safe" } = pairing.saved ?? {};
  const current = attempt ?? installed;
  if (!id || !offered || !current) return undefined;
  const after = await reader.stored(pairing, offered.digest);
  if (!after)
    throw new UserError(
      `The stored copy of ${id} is gone. Wait for the operator to store it again.`,
    );
  const before = await reader.stored(pairing, current.digest);

  const fate = (item: Item): string =>
    prune === "None" || (prune === "Safe" && holdsData(item)) ? "kept" : "deleted";
  const old = new Map(before?.items.map((item) => [idOf(item), item]));
  const ids = new Set(after.items.map(idOf));
  const changes = after.items.flatMap((item) => {
    const was = old.get(idOf(item));
    if (was?.json === item.json) return [];
    const lines = diffLines(was ? contentOf(was) : {}, contentOf(item)).filter(
      (line) => line !== "-{}",
    );
    return [`${was ? "~" : "+"} ${describeObject(item)}`, ...lines.map((line) => `    ${line}`)];
  });
  const dropped = [...old.values()].filter((item) => !ids.has(idOf(item)));
  const lines = [
    `${titleOf(pairing)}: the step from ${current.version} to ${offered.version} ${riskOfStep(current.version, offered.version)}.`,
    before
      ? ""
      : "The stored copy of the present version is gone, so every object is shown as new.",
    ...changes,
    ...dropped.map((item) => `- ${describeObject(item)} (${fate(item)})`),
  ];
  return { id, text: lines.join("\n") };
}

async function role(object: CustomObject, client: Client, env: Environment): Promise<NeededRole> {
  const reader = new ReleaseReader(object, client);
  const objects: Placed[] = [];
  const members: Located[] = [];
  const warnings: string[] = [];
  for (const pairing of reader.pairings) {
    // What is installed has to be repaired, put back and pruned too.
    for (const member of pairing.saved?.inventory ?? []) {
      const resource = await reader.discovery.findInAnyVersion(member.apiVersion, member.kind);
      if (resource) members.push({ ...member, resource });
    }
    objects.push(...(await reader.installed(pairing)));
    if (!pairing.entry) continue;
    const { objects: offered, unknown } = await reader.offered(pairing, pairing.entry, env);
    objects.push(...offered);
    for (const { kind } of unknown)
      warnings.push(`The cluster has no ${kind} yet. Run this again once it has.`);
  }

  const rights = [...rightsFor(objects), ...rightsOverKinds(members)];
  const absent = new Set<string>();
  for (const name of new Set(rights.map(({ namespace }) => namespace).filter(Boolean))) {
    const found = await client.get(Namespace, { namespace: "", name }).catch(() => "forbidden");
    if (found) continue;
    absent.add(name);
    warnings.push(
      `Namespace ${name} does not exist yet, so the rights in it are cluster-wide. Run this again once it does.`,
    );
  }
  const placed = rights.map((right) =>
    absent.has(right.namespace) ? { ...right, namespace: "" } : right,
  );
  return {
    manifests: manifestsFor(placed, reader.owner, reader.spec.serviceAccountName),
    warnings: [...new Set(warnings)],
  };
}
