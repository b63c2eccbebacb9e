// The part of an inspection that is the same for every custom kind.
import * as z from "zod";
import { describeIssues } from "../formats/json.ts";
import type { Metadata } from "../kube/object.ts";
import type { View } from "../kube/view.ts";
import { describeSlips, slipsIn, UNKNOWN_ANNOTATION } from "./annotations.ts";
import { Condition } from "./conditions.ts";
import type { CustomKind, CustomObject } from "./custom-kind.ts";
import { type Edge, type Entry, type Forecast, type Ref, refTo, unseen } from "./inspection.ts";
import type { ManagedSpec } from "./managed/remote.ts";

const Conditions = z.array(Condition.partial({ lastTransitionTime: true })).catch([]);
const READINESS = ["Ready", "Reconciling", "Stalled", "Suspended"];

export interface Parsed<Spec, Status> {
  readonly metadata: Metadata;
  readonly spec: Spec;
  readonly status: Status | undefined;
}

export interface Neighbourhood {
  readonly needs?: readonly Pick<Edge, "from" | "keys" | "isOptional">[];
  /** The Secret that it publishes. */
  readonly publishes?: string;
}

export async function entriesOf<Spec, Status>(
  kind: CustomKind<Spec, Status>,
  view: View,
  namespace: string | undefined,
  around: (object: Parsed<Spec, Status>) => Neighbourhood | Promise<Neighbourhood>,
): Promise<Entry[]> {
  const entries: Entry[] = [];
  for (const object of await view.list(kind, namespace)) {
    const { metadata } = object;
    const ref = refTo(kind, metadata);
    const spec = kind.spec.safeParse(object.spec).data;
    const status = kind.status.safeParse(object.status).data;
    const { needs = [], publishes } = spec ? await around({ metadata, spec, status }) : {};
    const edges: Edge[] = needs.map((need) => ({ ...need, to: ref }));
    if (publishes) edges.push({ from: ref, to: secretRef(metadata.namespace, publishes) });
    entries.push({ ref, edges, ...standingOf(object) });
  }
  return entries;
}

export function secretRef(namespace: string, name: string): Ref {
  return { kind: "Secret", namespace, name };
}

/** Forecasts for the objects of a kind that Chandler has not taken over yet. */
export async function forecastsOf<Spec, Status>(
  kind: CustomKind<Spec, Status>,
  view: View,
  namespace: string | undefined,
  foresee: (object: Parsed<Spec, Status>, raw: CustomObject) => Promise<Omit<Forecast, "ref">>,
): Promise<Forecast[]> {
  const forecasts: Forecast[] = [];
  for (const object of await view.list(kind, namespace)) {
    const { metadata } = object;
    const ref = refTo(kind, metadata);
    const spec = kind.spec.safeParse(object.spec);
    const status = kind.status.safeParse(object.status).data;
    if (Number(object.status.observedGeneration) > 0 && readyOf(object)) {
      forecasts.push({ ref, effect: "unchanged", lines: ["Chandler has it already."] });
    } else if (spec.success) {
      forecasts.push({ ref, ...(await foresee({ metadata, spec: spec.data, status }, object)) });
    } else {
      const lines = [`Mend the spec: ${describeIssues(spec.error)}.`];
      forecasts.push({ ref, effect: "stalls", lines });
    }
  }
  return forecasts;
}

/** For an object that is being deleted, and still has something outside the cluster. */
export function foreseeDeletion(
  { suspend, deletionPolicy }: ManagedSpec,
  thing: string,
): Omit<Forecast, "ref"> {
  const fate =
    suspend || deletionPolicy === "Retain"
      ? "is kept."
      : "is DELETED. To keep it, set spec.deletionPolicy: Retain after --apply, since the old CRD drops that field, and before you start Chandler.";
  return { effect: "changes", lines: [`It is being deleted, and ${thing} ${fate}`] };
}

function readyOf({ status }: CustomObject): z.infer<typeof Conditions>[number] | undefined {
  return Conditions.parse(status.conditions).find(({ type }) => type === "Ready");
}

function standingOf(object: CustomObject): Pick<Entry, "state" | "reason" | "message"> {
  const { generation, annotations, deletionTimestamp } = object.metadata;
  const ready = readyOf(object);
  if (!ready || ready.observedGeneration !== generation) {
    return unseen(deletionTimestamp ? "act on its deletion" : "act on its spec");
  }
  const flags = Conditions.parse(object.status.conditions).filter(
    ({ status }) => status === "True",
  );
  const suspended = flags.find(({ type }) => type === "Suspended");
  if (suspended)
    return { state: "Suspended", reason: suspended.reason, message: suspended.message };

  const { reason, message } = ready;
  if (ready.status !== "True") {
    if (flags.some(({ type }) => type === "Stalled")) return { state: "Stalled", reason, message };
    return {
      state: /Failed|Unreachable|Error/.test(reason) ? "Failing" : "Waiting",
      reason,
      message,
    };
  }
  const slips = describeSlips(slipsIn(annotations, "custom object"));
  if (slips) return { state: "Warning", reason: UNKNOWN_ANNOTATION, message: slips };
  const flag = flags.find(({ type }) => !READINESS.includes(type));
  if (flag) return { state: "Warning", reason: flag.type, message: flag.message };
  return { state: "Ready", reason, message };
}
