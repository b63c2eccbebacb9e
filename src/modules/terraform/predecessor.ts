import { Secret } from "../../kube/builtin.ts";
import { HIDDEN, type View } from "../../kube/view.ts";
import { NotReady } from "../../runtime/conditions.ts";
import { forecastsOf, type Parsed } from "../../runtime/custom-inspection.ts";
import type { Forecast, Predecessor } from "../../runtime/inspection.ts";
import { SimpleResource } from "./kinds.ts";
import { inheritable, SIMPLE_BLUEPRINT, textIn } from "./simple/blueprint.ts";
import type { SimpleSpec } from "./specs.ts";
import type { SimpleStatus } from "./statuses.ts";

export const PREDECESSOR: Predecessor = {
  names: ["opr8r"],
  preview: (view, namespace) =>
    forecastsOf(SimpleResource, view, namespace, (object) => foresee(object, view)),
  advice: [
    "Start Chandler with --terraform-image.",
    "Chandler deletes the Jobs, ConfigMaps, ServiceAccount and RoleBinding that opr8r made to run each object.",
  ],
};

async function foresee(
  { metadata, spec, status }: Parsed<SimpleSpec, SimpleStatus>,
  view: View,
): Promise<Omit<Forecast, "ref">> {
  if (metadata.deletionTimestamp) {
    return { effect: "changes", lines: ["It is being deleted, so it and its Secret go."] };
  }
  const name = SIMPLE_BLUEPRINT.optionsOf(metadata.name, spec).outputsSecret;
  const secret = await view.get(Secret, { namespace: metadata.namespace, name });
  if (secret === HIDDEN)
    return { effect: "unknown", lines: [`You may not read the Secret ${name}.`] };
  if (secret && !secret.metadata.ownerReferences?.some((owner) => owner.name === metadata.name)) {
    return { effect: "stalls", lines: [`The Secret ${name} is not this object's.`] };
  }
  try {
    const value = textIn(secret, "random_value");
    const fate = inheritable(value, spec, status?.lastAppliedHash)
      ? `Its value is kept. The Secret ${name} gains the key prefixed_value.`
      : `The Secret ${name} gets a NEW value, since ${value ? "the one that it has does not fit the spec" : "it has none"}.`;
    const hides =
      status?.randomValue && !spec.exposeValue ? ["status.randomValue is cleared."] : [];
    return { effect: "changes", lines: [fate, ...hides] };
  } catch (error) {
    if (error instanceof NotReady) return { effect: "stalls", lines: [error.message] };
    throw error;
  }
}
