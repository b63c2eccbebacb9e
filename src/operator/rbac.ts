import { EVENT_PERMISSION, LEASE_PERMISSION } from "../runtime/manager.ts";
import type { Module, Permission } from "../runtime/module.ts";

const RBAC = "rbac.authorization.k8s.io";
const LABELS = { "app.kubernetes.io/name": "chandler" };
export const ACCOUNT = "chandler";
export const DEFAULT_HOME = "chandler-system";

export interface Installation {
  readonly modules: readonly Module[];
  /** The namespaces to serve. None means all, which takes a ClusterRole. */
  readonly namespaces: readonly string[];
  /** Where the operator's account and Lease live. */
  readonly home: string;
}

/** The account and the least rights that an installation needs. */
export function rbacFor({ modules, namespaces, home }: Installation): object[] {
  const permissions = [...modules.flatMap((module) => module.permissions), EVENT_PERMISSION];
  const scopes = namespaces.length > 0 ? namespaces : [undefined];
  const namespace = { apiVersion: "v1", kind: "Namespace", metadata: { name: home } };
  return [
    // Whoever installs for a few namespaces may well have no right to make one.
    ...(namespaces.length === 0 ? [namespace] : []),
    { apiVersion: "v1", kind: "ServiceAccount", metadata: metadata(ACCOUNT, home) },
    ...scopes.flatMap((scope) => grant("chandler", scope, permissions, home)),
    ...grant("chandler-leader-election", home, [LEASE_PERMISSION], home),
  ];
}

function grant(
  name: string,
  namespace: string | undefined,
  permissions: readonly Permission[],
  home: string,
): object[] {
  const kind = namespace ? "Role" : "ClusterRole";
  const common = { apiVersion: `${RBAC}/v1`, kind, metadata: metadata(name, namespace) };
  const binding = {
    ...common,
    kind: `${kind}Binding`,
    roleRef: { apiGroup: RBAC, kind, name },
    subjects: [{ kind: "ServiceAccount", name: ACCOUNT, namespace: home }],
  };
  return [{ ...common, rules: rulesFor(permissions) }, binding];
}

/** One rule for each group and set of verbs, however many modules ask for a resource. */
function rulesFor(permissions: readonly Permission[]): object[] {
  const byResource = new Map<string, { group: string; name: string; verbs: Set<string> }>();
  for (const { resource, subresource, verbs } of permissions) {
    const name = subresource ? `${resource.plural}/${subresource}` : resource.plural;
    const id = `${resource.group}/${name}`;
    const all = new Set([...(byResource.get(id)?.verbs ?? []), ...verbs]);
    byResource.set(id, { group: resource.group, name, verbs: all });
  }

  const rules = new Map<string, { apiGroups: string[]; resources: string[]; verbs: string[] }>();
  for (const { group, name, verbs } of byResource.values()) {
    const id = [group, ...verbs].join(" ");
    const resources = [...(rules.get(id)?.resources ?? []), name];
    rules.set(id, { apiGroups: [group], resources, verbs: [...verbs] });
  }
  return [...rules.values()];
}

function metadata(name: string, namespace: string | undefined): object {
  return { name, namespace, labels: LABELS };
}
