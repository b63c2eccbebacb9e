import * as z from "zod";
import { fingerprint } from "../../../formats/digest.ts";
import { isJsonObject, type JsonObject, objectsAt, textAt } from "../../../formats/json.ts";
import type { Client } from "../../../kube/client.ts";
import type { Kind, Resource } from "../../../kube/kind.ts";
import { type KubeObject, Metadata } from "../../../kube/object.ts";
import type { Located } from "./placement.ts";

export const FIELD_MANAGER = "chandler-channels";
/** A label with the id of the channel that holds the object. Watches select by it. */
export const CHANNEL_ID = "chandler.dev/channel-id";
/** An annotation that names that channel for people. */
export const CHANNEL = "chandler.dev/channel";
/** An annotation on what a channel has let go of, `kept` or `moved`. Any channel may take it. */
export const RELEASED = "chandler.dev/released";

/** An object of any kind, whole, as the server has it. */
export interface Live extends KubeObject {
  readonly json: JsonObject;
}

const LiveShape: z.ZodType<Live> = z
  .custom<JsonObject>(isJsonObject)
  .transform((json): { metadata: unknown; json: JsonObject } => ({ metadata: json.metadata, json }))
  .pipe(z.object({ metadata: Metadata, json: z.custom<JsonObject>() }));

export function liveKind(resource: Resource): Kind<Live> {
  return { ...resource, schema: LiveShape };
}

export function readLive(
  client: Client,
  { resource, namespace = "", name }: Located,
): Promise<Live | undefined> {
  return client.get(liveKind(resource), { namespace, name });
}

export function channelIdOf({ json }: Live): string {
  return textAt(json, "metadata", "labels", CHANNEL_ID);
}

export function managersOf({ json }: Live): JsonObject[] {
  return objectsAt(json, "metadata", "managedFields");
}

/**
 * Stands for the fields that our applies manage. Whoever changes or removes one takes it from us, so
 * this changes exactly when there is drift, however the server defaults and normalises values.
 */
export function fieldsOf(live: Live): string {
  const ours = managersOf(live).find(({ manager }) => manager === FIELD_MANAGER);
  return fingerprint(ours?.fieldsV1);
}
