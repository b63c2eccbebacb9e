import { listSome } from "../../formats/messages.ts";
import { describeRights, isAllowedFor, type Right } from "../../kube/access.ts";
import { hasStatus } from "../../kube/errors.ts";
import { keyOf, type ObjectName } from "../../kube/object.ts";
import type { View } from "../../kube/view.ts";
import { ServiceAccount } from "../../kube/workloads.ts";
import type { Installation } from "../../operator/rbac.ts";
import type { Finding } from "../../runtime/inspection.ts";
import { EVENT_PERMISSION, LEASE_PERMISSION } from "../../runtime/manager.ts";
import type { Permission } from "../../runtime/module.ts";
import { DEFAULT_SETTINGS } from "../../runtime/setting.ts";

const AT_ONCE = 16;

export interface Subject {
  readonly installation: Installation;
  readonly account: ObjectName;
  readonly isRunning: boolean;
}

/** Asks the server whether the operator's account may do each thing that its modules need. */
export async function rightsFinding(
  { installation, account, isRunning }: Subject,
  view: View,
): Promise<Finding> {
  const apply = `${manifestsCommand(installation)} | kubectl apply -f -`;
  const name = keyOf(account);
  if (!(await view.get(ServiceAccount, account))) {
    const message = `There is no ServiceAccount ${name}.`;
    if (!isRunning) return { outcome: "problem", message, cure: apply };
    const cure = "If the operator runs as another, name it with --service-account.";
    return { outcome: "unknown", message, cure };
  }

  const rights = rightsOf(installation);
  const missing: Right[] = [];
  try {
    for (let start = 0; start < rights.length; start += AT_ONCE) {
      const batch = rights.slice(start, start + AT_ONCE);
      const answers = await Promise.all(
        batch.map((right) => isAllowedFor(account, right, view.client)),
      );
      missing.push(...batch.filter((_, index) => !answers[index]));
    }
  } catch (error) {
    if (!hasStatus(error, 403)) throw error;
    const cure = "Ask an administrator to run this, or read the operator's /readyz.";
    return { outcome: "unknown", message: `You may not ask what ${name} may do.`, cure };
  }
  if (missing.length === 0)
    return { outcome: "ok", message: `${name} has every right that its modules need.` };
  const lines = describeRights(missing).map((line) => `[${line}]`);
  return { outcome: "problem", message: `${name} may not ${listSome(lines)}.`, cure: apply };
}

function manifestsCommand({ modules, namespaces, home }: Installation): string {
  const scope = namespaces.length > 0 ? ` --namespace ${namespaces.join(",")}` : "";
  const names = modules.map(({ name }) => name).join(",");
  return `chandler manifests --rbac --modules ${names}${scope} --operator-namespace ${home}`;
}

function rightsOf({
  modules,
  namespaces,
  home,
  settings = DEFAULT_SETTINGS,
}: Installation): Right[] {
  const expand = (
    { resource, subresource, verbs, names }: Permission,
    namespace: string,
  ): Right[] =>
    verbs.flatMap((verb) =>
      (names?.(settings) ?? [undefined]).map((name) => ({
        verb,
        group: resource.group,
        resource: subresource ? `${resource.plural}/${subresource}` : resource.plural,
        namespace,
        name,
      })),
    );
  const permissions = [...modules.flatMap((module) => module.permissions), EVENT_PERMISSION];
  const all = (namespaces.length > 0 ? namespaces : [""]).flatMap((namespace) =>
    permissions.flatMap((permission) => expand(permission, namespace)),
  );
  const rights = [...all, ...expand(LEASE_PERMISSION, home)];
  return [...new Map(rights.map((right) => [JSON.stringify(right), right])).values()];
}
