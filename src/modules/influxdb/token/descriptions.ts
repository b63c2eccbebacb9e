import type { Metadata } from "../../../kube/object.ts";

/** influxdb-operator's `<name>.<namespace>.<uid>`, and then the cluster's name if it has one. */
export function descriptionOf(
  { name, namespace, uid }: Metadata,
  cluster: string | undefined,
): string {
  return `${name}.${namespace}.${uid}${cluster ? `@${cluster}` : ""}`;
}

export function creatorUidIn(description: string): string | undefined {
  return /\.([0-9a-f]{8}-[-0-9a-f]{27})(@[^@]+)?$/.exec(description)?.[1];
}

/** Whether it was made for an object of this cluster, namespace and name, whatever its uid. */
export function isFor(
  description: string,
  metadata: Metadata,
  cluster: string | undefined,
): boolean {
  const uid = creatorUidIn(description);
  if (uid === undefined) return false;
  return uid === metadata.uid || description === descriptionOf({ ...metadata, uid }, cluster);
}
