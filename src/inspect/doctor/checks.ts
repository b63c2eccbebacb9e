import { listSome } from "../../formats/messages.ts";
import { resourceName } from "../../kube/kind.ts";
import { keyOf } from "../../kube/object.ts";
import { HIDDEN, type View } from "../../kube/view.ts";
import { kindsOf } from "../../operator/modules.ts";
import type { Entry, Finding } from "../../runtime/inspection.ts";
import type { Module } from "../../runtime/module.ts";
import { type CrdState, stateOfCrd } from "../crds.ts";
import { successions } from "../migration.ts";
import { deploymentsOf, Installed } from "../predecessors.ts";
import { describeRef } from "../survey.ts";

/** The CRDs' validation rules use `optionalOldSelf`. */
const OLDEST_MINOR = 30;
const ABOUT_CREDENTIALS = /Credentials$|^(Unauthorized|Forbidden|Inactive|NotAllowed|Unreachable)$/;

export function versionFinding(version: string, server: string): Finding {
  const message = `Kubernetes ${version} answers at ${server}.`;
  const minor = Number(/^v?1\.(\d+)/.exec(version)?.[1] ?? OLDEST_MINOR);
  if (minor >= OLDEST_MINOR) return { outcome: "ok", message };
  return {
    outcome: "warning",
    message,
    cure: `Upgrade it. Chandler's CRDs are written for 1.${OLDEST_MINOR} and later.`,
  };
}

export async function crdFindings(modules: readonly Module[], view: View): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const module of modules.filter(({ kinds }) => kinds)) {
    const kinds = await kindsOf([module]);
    const states = await Promise.all(kinds.map((kind) => stateOfCrd(kind, view)));
    const those = (state: CrdState): string =>
      listSome(kinds.filter((_, index) => states[index] === state).map(resourceName), 3);
    findings.push(crdFinding(module.name, those));
  }
  return findings;
}

function crdFinding(module: string, those: (state: CrdState) => string): Finding {
  const apply = `chandler manifests --crds --modules ${module} | kubectl apply --server-side --force-conflicts -f -`;
  if (those("outdated")) {
    const message = `These are another operator's, or an older Chandler's: ${those("outdated")}.`;
    return { outcome: "problem", message, cure: `chandler migrate ${module}` };
  }
  if (those("missing")) {
    const cure = `Leave ${module} out of --modules, or run: ${apply}`;
    return {
      outcome: "problem",
      message: `The ${module} module waits for ${those("missing")}.`,
      cure,
    };
  }
  if (!those(HIDDEN)) return { outcome: "ok", message: `Those of ${module} are up to date.` };
  return {
    outcome: "unknown",
    message: `You may not read those of ${module}.`,
    cure: "Ask an administrator to run this.",
  };
}

/** The operator tries credentials as it works, so the objects' conditions are the test. */
export function credentialFindings(entries: readonly Entry[], isPartial: boolean): Finding[] {
  const byMessage = new Map<string, Entry[]>();
  for (const entry of entries.filter(({ reason }) => ABOUT_CREDENTIALS.test(reason))) {
    byMessage.set(entry.message, [...(byMessage.get(entry.message) ?? []), entry]);
  }
  if (byMessage.size === 0 && isPartial) {
    const message = "You may not list all the objects that would report a fault.";
    return [{ outcome: "unknown", message, cure: "Ask an administrator to run this." }];
  }
  if (byMessage.size === 0)
    return [{ outcome: "ok", message: "No object reports a fault with its credentials." }];
  return [...byMessage].map(([cure, same]) => ({
    outcome: "problem",
    message: `${same[0]?.reason}: ${listSome(
      same.map(({ ref }) => describeRef(ref, "")),
      3,
    )}.`,
    cure,
  }));
}

export async function predecessorFindings(
  modules: readonly Module[],
  view: View,
): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const { module, predecessor } of await successions()) {
    const [name] = predecessor.names;
    const found = modules.includes(module) ? await deploymentsOf(predecessor, view) : [];
    for (const { metadata } of found.filter(({ spec }) => spec.replicas > 0)) {
      const message = `${name} still runs, as the Deployment ${keyOf(metadata)}. Both would act on the same objects.`;
      findings.push({ outcome: "problem", message, cure: `chandler migrate ${name}` });
    }
  }
  if (findings.length > 0) return findings;
  if (!view.refusals.get(resourceName(Installed))?.has("")) {
    return [{ outcome: "ok", message: "No Deployment runs an operator that Chandler replaces." }];
  }
  const message = "None runs where you may list Deployments, which is not everywhere.";
  return [{ outcome: "unknown", message, cure: "Ask an administrator to run this." }];
}
