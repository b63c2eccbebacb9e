import {
  type Json,
  type JsonObject,
  objectAt,
  objectsAt,
  own,
  textAt,
  valueAt,
} from "../../../formats/json.ts";
import { type ChannelIdentity, groupKindOf } from "../identity.ts";
import { CHANNEL, CHANNEL_ID, FIELD_MANAGER, type Live, managersOf } from "./live.ts";
import { contentOf, type Placed } from "./placement.ts";

export interface Circumstances {
  readonly channel: ChannelIdentity;
  readonly replicas: number | undefined;
  readonly live: Live | undefined;
  /** Whether an autoscaler has set the object's replicas. */
  readonly isAutoscaled: boolean;
}

/** What to apply: the manifest with our mark, less the fields that are rightly somebody else's. */
export function intentFor(
  object: Placed,
  { channel, replicas, live, isAutoscaled }: Circumstances,
): JsonObject {
  const { status: _, ...intent } = contentOf(object);
  const { finalizers, labels, annotations } = objectAt(intent, "metadata");
  intent.metadata = {
    name: object.name,
    ...(object.namespace && { namespace: object.namespace }),
    ...(finalizers && { finalizers }),
    labels: { ...objectAt(labels), [CHANNEL_ID]: channel.id },
    annotations: { ...objectAt(annotations), [CHANNEL]: channel.path },
  };

  const kind = groupKindOf(object);
  const spec = objectAt(intent, "spec");
  if (kind === "Deployment.apps" && replicas !== undefined) spec.replicas = replicas;
  if (isAutoscaled) delete spec.replicas;
  // Even an empty list would wipe the rules that the cluster has gathered.
  if (kind.startsWith("ClusterRole.rbac") && intent.aggregationRule) delete intent.rules;
  if (kind === "Secret") settleSecret(intent, live);
  leaveInjectedCas(intent, live);
  return intent;
}

/** The managers other than ours that have a field, given as its path. */
export function rivalsFor(live: Live | undefined, ...path: string[]): JsonObject[] {
  return (live ? managersOf(live) : []).filter(
    ({ manager, fieldsV1 }) =>
      manager !== FIELD_MANAGER && valueAt(fieldsV1, ...path) !== undefined,
  );
}

/** The server does not track `stringData`, so it could be neither repaired nor pruned. */
function settleSecret(intent: JsonObject, live: Live | undefined): void {
  const encoded = Object.entries(objectAt(intent, "stringData")).map(
    ([key, value]): [string, Json] => [
      key,
      typeof value === "string" ? Buffer.from(value).toString("base64") : value,
    ],
  );
  const entries = Object.entries({ ...objectAt(intent, "data"), ...Object.fromEntries(encoded) });
  // An empty value is a placeholder, once somebody has filled it.
  const isFilled = (key: string): boolean =>
    Boolean(own(objectAt(live?.json, "data"), key)) &&
    rivalsFor(live, "f:data", `f:${key}`).length > 0;
  const kept = entries.filter(([key, value]) => value || !isFilled(key));
  delete intent.stringData;
  delete intent.data;
  if (kept.length > 0) intent.data = Object.fromEntries(kept);
}

function leaveInjectedCas(intent: JsonObject, live: Live | undefined): void {
  const leave = (holder: JsonObject, ...path: string[]): void => {
    const isPlaceholder =
      Buffer.from(textAt(holder, "caBundle"), "base64").toString().trim() === "";
    if (isPlaceholder || rivalsFor(live, ...path, "f:caBundle").length > 0) delete holder.caBundle;
  };
  const kind = textAt(intent, "kind");
  if (kind === "APIService") leave(objectAt(intent, "spec"), "f:spec");
  if (kind === "CustomResourceDefinition") {
    const path = ["spec", "conversion", "webhook", "clientConfig"];
    leave(objectAt(intent, ...path), ...path.map((key) => `f:${key}`));
  }
  for (const webhook of kind.endsWith("WebhookConfiguration")
    ? objectsAt(intent, "webhooks")
    : []) {
    const key = `k:${JSON.stringify({ name: textAt(webhook, "name") })}`;
    leave(objectAt(webhook, "clientConfig"), "f:webhooks", key, "f:clientConfig");
  }
}
