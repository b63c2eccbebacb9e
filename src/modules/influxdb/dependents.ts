import { listSome } from "../../formats/messages.ts";
import type { Metadata } from "../../kube/object.ts";
import { waiting } from "../../runtime/conditions.ts";
import type { CustomKind, CustomObject } from "../../runtime/custom-kind.ts";
import type { Context } from "../../runtime/reconciler.ts";
import { tokenSecretOf } from "./connections.ts";
import { dependentsOf, type Part } from "./deletion-order.ts";
import { Bucket, Config, Organization, Token } from "./kinds.ts";
import { FINALIZER } from "./resources.ts";
import { MemberSpec } from "./specs.ts";

/** Waits while objects of the namespace could not be deleted without this one. */
export async function waitForDependents(
  { kind }: CustomKind,
  { namespace, name }: Metadata,
  context: Context<unknown>,
): Promise<void> {
  const parts = (await context.list(Config, namespace)).map(configPart);
  for (const member of [Organization, Token, Bucket]) {
    const all = await context.list(member, namespace);
    const holders = all.filter(({ metadata }) => metadata.finalizers?.includes(FINALIZER));
    parts.push(...holders.map((object) => memberPart(member.kind, object)));
  }

  const subject = parts.find((part) => part.kind === kind && part.name === name);
  const dependents = subject ? dependentsOf(subject, parts) : [];
  if (dependents.length === 0) return;
  // With no count, a thousand that go one by one do not each cost a write.
  const names = dependents.map((part) => `${part.kind}/${part.name}`).sort();
  const some = names.length > 5 ? `${listSome(names.slice(-5))} and others` : listSome(names);
  throw waiting("InUse", `It is deleted after the objects that need it. Delete ${some}.`);
}

function configPart({ metadata, spec }: CustomObject): Part {
  const parsed = Config.spec.safeParse(spec).data;
  const secret = parsed && tokenSecretOf({ metadata, spec: parsed });
  const secretName = secret?.namespace === metadata.namespace ? secret.name : undefined;
  return { kind: Config.kind, name: metadata.name, secretName };
}

/** An object that has not been taken over yet has its Secret's name only in its spec. */
function memberPart(kind: string, { metadata, spec, status }: CustomObject): Part {
  const text = (value: unknown): string | undefined =>
    typeof value === "string" ? value : undefined;
  return {
    kind,
    name: metadata.name,
    configName: MemberSpec.shape.configName.safeParse(spec.configName).data,
    secretName: text(status.secretName ?? spec.secretName),
    orgId: text(status.orgId),
  };
}
