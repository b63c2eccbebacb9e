import { isDeepStrictEqual } from "node:util";
import { printable } from "../../formats/messages.ts";
import { resourceName } from "../../kube/kind.ts";
import type { View } from "../../kube/view.ts";
import type { Environment } from "../../net/proxy.ts";
import { type Instance, instanceOf, instanceOn } from "../../operator/instance.ts";
import { kindsOf, MODULES, modulesNamed } from "../../operator/modules.ts";
import { ACCOUNT, DEFAULT_HOME } from "../../operator/rbac.ts";
import { SETTINGS } from "../../operator/settings.ts";
import type { Finding } from "../../runtime/inspection.ts";
import { DEFAULT_SETTINGS, type Settings } from "../../runtime/setting.ts";
import type { Paint, Style } from "../paint.ts";
import { inspectorsOf, survey } from "../survey.ts";
import { crdFindings, credentialFindings, predecessorFindings, versionFinding } from "./checks.ts";
import { findLeases, leaseFindings, type Sighting } from "./leases.ts";
import { rightsFinding, type Subject } from "./rights.ts";

const STYLES: Readonly<Record<Finding["outcome"], Style>> = {
  ok: "green",
  unknown: "dim",
  warning: "yellow",
  problem: "red",
};

export interface Visit {
  readonly view: View;
  readonly server: string;
  readonly settings: Settings;
  readonly env: Environment;
  readonly operatorNamespace: string | undefined;
  readonly account: string | undefined;
}

export interface Diagnosis extends Finding {
  readonly check: string;
}

export async function diagnose(visit: Visit): Promise<Diagnosis[]> {
  const { view, settings, env, operatorNamespace } = visit;
  const version = versionFinding(await view.client.serverVersion(), visit.server);
  const elects = settings.get(SETTINGS.leaderElect);
  const sightings = elects ? await findLeases(view, operatorNamespace, homeOf(visit)) : [];
  const subjects = subjectsOf(sightings, visit);
  const installations = subjects.map(({ installation }) => installation);
  const modules = MODULES.filter((module) =>
    installations.some((one) => one.modules.includes(module)),
  );
  const isWide = installations.some((one) => one.namespaces.length === 0);
  const namespaces = isWide
    ? [undefined]
    : [...new Set(installations.flatMap((one) => one.namespaces))];

  const entries = await Promise.all(namespaces.map((namespace) => survey(view, namespace)));
  const own = (await inspectorsOf(modules)).map(
    (one) => one.examine?.({ view, settings, env, namespaces }) ?? [],
  );
  const isPartial = (await kindsOf(modules)).some((kind) => view.refusals.has(resourceName(kind)));
  const checks: Record<string, readonly Finding[]> = {
    Cluster: [version],
    CRDs: await crdFindings(modules, view),
    Rights: await Promise.all(subjects.map((subject) => rightsFinding(subject, view))),
    Lease: elects ? leaseFindings(sightings, view) : [],
    Credentials: credentialFindings(entries.flat(), isPartial),
    Modules: (await Promise.all(own)).flat(),
    Replaced: await predecessorFindings(modules, view),
  };
  return Object.entries(checks).flatMap(([check, findings]) =>
    findings.map((one) => ({ check, ...one })),
  );
}

export function describeDiagnoses(diagnoses: readonly Diagnosis[], paint: Paint): string {
  const lines = diagnoses.flatMap(({ check, outcome, message, cure }) => [
    `${paint(STYLES[outcome], outcome.padEnd(9))}${check.padEnd(13)}${printable(message)}`,
    ...(cure ? [`${" ".repeat(22)}${paint("bold", "Cure:")} ${printable(cure)}`] : []),
  ]);
  return `${lines.join("\n")}\n`;
}

function homeOf({ operatorNamespace, settings }: Visit): string {
  return operatorNamespace ?? settings.get(SETTINGS.namespace)[0] ?? DEFAULT_HOME;
}

/** Each instance is checked for what its Lease says that it serves, unless the settings say otherwise. */
function subjectsOf(sightings: readonly Sighting[], visit: Visit): Subject[] {
  const { settings } = visit;
  const [given, usual] = [instanceOf(settings), instanceOf(DEFAULT_SETTINGS)];
  const subjectOf = (home: string, isRunning: boolean, told: Instance = given): Subject => {
    const choose = (field: "modules" | "namespaces"): string[] =>
      (isDeepStrictEqual(given[field], usual[field]) ? told : given)[field];
    const installation = {
      modules: modulesNamed(choose("modules")),
      namespaces: choose("namespaces"),
      home,
      settings,
    };
    return {
      installation,
      account: { namespace: home, name: visit.account ?? told.account ?? ACCOUNT },
      isRunning,
    };
  };

  const alive = sightings.filter(({ isAlive }) => isAlive);
  const subjects = (alive.length > 0 ? alive : sightings).map(({ lease: { metadata }, isAlive }) =>
    subjectOf(metadata.namespace, isAlive, instanceOn(metadata)),
  );
  return subjects.length > 0
    ? subjects
    : [subjectOf(homeOf(visit), !settings.get(SETTINGS.leaderElect))];
}
