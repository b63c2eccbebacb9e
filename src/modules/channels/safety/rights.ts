import { type JsonObject, objectsAt, textAt } from "../../../formats/json.ts";
import { Access, PolicyRule, type Right } from "../../../kube/access.ts";
import type { Client } from "../../../kube/client.ts";
import { hasStatus } from "../../../kube/errors.ts";
import { RBAC } from "../../../kube/workloads.ts";
import { liveKind } from "../objects/live.ts";
import { contentOf, type Located, type Placed } from "../objects/placement.ts";

const VERBS = ["get", "list", "watch", "create", "patch", "delete"];

/** To apply, watch and prune these objects. */
export function rightsOverKinds(objects: readonly Located[]): Right[] {
  const places = new Map(
    objects.map(({ resource: { group, plural }, namespace = "" }) => [
      `${group}/${plural}/${namespace}`,
      { group, resource: plural, namespace },
    ]),
  );
  return [...places.values()].flatMap((place) => VERBS.map((verb) => ({ ...place, verb })));
}

/** To write a role or a binding without holding all that it gives. */
export function rightToDelegate(object: Placed): Right | undefined {
  const { resource, kind, name, namespace = "" } = object;
  if (resource.group !== RBAC) return undefined;
  if (!kind.endsWith("Binding")) {
    return { verb: "escalate", group: RBAC, resource: resource.plural, namespace, name };
  }
  const binding = contentOf(object);
  const plural = `${textAt(binding, "roleRef", "kind").toLowerCase()}s`;
  return {
    verb: "bind",
    group: RBAC,
    resource: plural,
    namespace,
    name: textAt(binding, "roleRef", "name"),
  };
}

/** What the client's account lacks to manage these objects. */
export async function missingRights(objects: readonly Placed[], client: Client): Promise<Right[]> {
  const access = new Access(client);
  const lacking = async (right: Right): Promise<Right[]> =>
    (await access.allows(right)) ? [] : [right];
  const missing: Right[] = [];
  for (const right of rightsOverKinds(objects)) missing.push(...(await lacking(right)));

  for (const right of objects.flatMap((object) => rightToDelegate(object) ?? [])) {
    if (await access.allows(right)) continue;
    const role = await roleNamedBy(right, objects, client);
    const rules = objectsAt(role, "rules").flatMap((rule) => PolicyRule.safeParse(rule).data ?? []);
    const isAggregated = right.verb === "escalate" && role?.aggregationRule !== undefined;
    if (!role || isAggregated || !(await access.holds(rules, right.namespace))) missing.push(right);
  }
  return missing;
}

async function roleNamedBy(
  right: Right,
  objects: readonly Placed[],
  client: Client,
): Promise<JsonObject | undefined> {
  const { resource: plural, name = "" } = right;
  const namespace = plural === "roles" ? right.namespace : "";
  const shipped = objects.find(
    (object) =>
      object.resource.plural === plural &&
      object.name === name &&
      (object.namespace ?? "") === namespace,
  );
  if (shipped) return contentOf(shipped);
  if (!/^(cluster)?roles$/.test(plural)) return undefined;
  try {
    const kind = liveKind({ group: RBAC, version: "v1", kind: "Role", plural });
    return (await client.get(kind, { namespace, name }))?.json;
  } catch (error) {
    if (hasStatus(error, 403)) return undefined;
    throw error;
  }
}
