import type { Metadata } from "../../../kube/object.ts";

/** influxdb-operator's `<name>.<namespace>.<uid>`, and then the cluster's name if it has one. */
export function descriptionOf(
  { name, namespace, uid }: Metadata,
  cluster: string | undefined,
): string {
  return `${name}.${namespace}.${uid}${cluster ? `@${cluster}` : ""}`;
}

const UID = /\.([0-9a-f]{8}-[-0-9a-f]{27})(?=(@[^@]+)?$)/;

export function creatorUidIn(description: string): string | undefined {
  return UID.exec(description)?.[1];
}

/** What the descriptions of all objects of one cluster, namespace and name have in common. */
export function withoutUid(description: string): string {
  return description.replace(UID, "");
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
