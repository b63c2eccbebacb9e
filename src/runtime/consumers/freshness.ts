// Whether a pod read a value before or after it changed. When the evidence is not clear, it was before.
import * as z from "zod";
import type { ApiResource, Kind } from "../../kube/kind.ts";
import { ManagedFields, type ManagedFieldsEntry, ownsField } from "../../kube/managed-fields.ts";
import { isNewer } from "../../kube/object.ts";
import { COMPOSED_KEYS, RESTARTED_FOR } from "../annotations.ts";
import type { ConsumerPod, PodInput } from "./pods.ts";

/** Times are whole seconds, and two API servers may have stamped them. */
const API_SERVER_MARGIN_MS = 1000;
const NODE_MARGIN_MS = 5000;

/** The latest moment at which some keys of a Secret or a ConfigMap can have changed. */
export const DataChange = z.object({
  /** In milliseconds, by the API server's clock. Absent if no manager owns those keys, as after their removal. */
  time: z.number().optional(),
  resourceVersion: z.string(),
});
export type DataChange = z.infer<typeof DataChange>;

const WriteLog = z
  .object({
    metadata: z.object({
      resourceVersion: z.string(),
      creationTimestamp: z.string().optional(),
      managedFields: ManagedFields,
    }),
  })
  .transform(({ metadata }) => metadata);
export type WriteLog = z.infer<typeof WriteLog>;

export function writeLogOf(resource: ApiResource): Kind<WriteLog> {
  return { ...resource, schema: WriteLog };
}

/** With no keys, the last change to any. */
export function lastChange(log: WriteLog, keys?: readonly string[]): DataChange {
  const owns = (entry: ManagedFieldsEntry, ...path: string[]): boolean =>
    ownsField(entry, "data", ...path) || ownsField(entry, "binaryData", ...path);
  const writers = log.managedFields.filter((entry) =>
    keys ? keys.some((key) => owns(entry, key)) : owns(entry),
  );
  return {
    time: latestTime(writers),
    resourceVersion: log.resourceVersion,
  };
}

/** Likewise, for keys that may have been composed and then removed. Nobody owns those, but their removal was a write to composed-keys. */
export function lastChangeOrRemoval(log: WriteLog, keys: readonly string[]): DataChange {
  const writers = log.managedFields.filter(
    (entry) =>
      keys.some((key) => ownsField(entry, "data", key)) ||
      ownsField(entry, "metadata", "annotations", COMPOSED_KEYS),
  );
  return { time: latestTime(writers), resourceVersion: log.resourceVersion };
}

export function latestTime(entries: readonly ManagedFieldsEntry[]): number | undefined {
  const times = entries.map(({ time }) => Date.parse(time)).filter(Number.isFinite);
  return times.length > 0 ? Math.max(...times) : undefined;
}

/** The value of `chandler.dev/restarted-for`. Pods that carry it were made after that resourceVersion. */
export function restartMark(id: string, resourceVersion: string): string {
  return `${id}.${resourceVersion}`;
}

/** @param createdVersion The resourceVersion at which a watch saw the pod being created. */
export function hasReadSince(
  change: DataChange,
  pod: ConsumerPod,
  input: PodInput,
  createdVersion?: string,
): boolean {
  if (!pod.isScheduled) return true;
  if (change.time !== undefined) {
    if ((input.startedAt ?? 0) > change.time + NODE_MARGIN_MS) return true;
    const lead = Date.parse(pod.metadata.creationTimestamp ?? "") - change.time;
    if (!(Math.abs(lead) <= API_SERVER_MARGIN_MS)) return lead > 0;
  }
  // Resource versions only break a tie, since they start again when etcd is restored.
  const marked = /\.(\d+)$/.exec(pod.metadata.annotations[RESTARTED_FOR] ?? "")?.[1];
  return [createdVersion, marked].some(
    (version) => version !== undefined && !isNewer(change.resourceVersion, version),
  );
}
