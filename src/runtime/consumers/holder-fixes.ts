// What a user can do to make a holder drop the old value.
import type { Metadata, ObjectName } from "../../kube/object.ts";
import { RESTART_BASELINE } from "../annotations.ts";
import type { Logger } from "../log.ts";
import type { Holder } from "./holder-query.ts";
import { ignoredSources, namesSource } from "./pod-refs.ts";
import type { ConsumerPod, PodInput } from "./pods.ts";

/** A Secret that a pod uses, and that will never get the new value. */
export interface StaleSecret {
  readonly name: string;
  readonly cause: "retired" | "deleted";
}

export function fixForSecret({ namespace, name }: ObjectName): string {
  return `It does not have the new value yet. If that lasts, run: chandler explain -n ${namespace} secret/${name}`;
}

export function fixForPod(
  { metadata: { namespace, name, deletionTimestamp }, owner }: ConsumerPod,
  held: readonly PodInput[],
  annotations: Metadata["annotations"],
  stale: StaleSecret | undefined,
): string {
  const target = `-n ${namespace} ${owner.kind.toLowerCase()}/${owner.name}`;
  if (deletionTimestamp) return `Its pod ${name} is terminating. If that lasts, check its node.`;
  if (owner.kind === "Job") return `Wait for it to finish, or run: kubectl delete ${target}`;
  if (stale?.cause === "retired")
    return `Its Secret ${stale.name} gets no new value. Point it at another, or run: kubectl delete ${target}`;
  if (stale)
    return `Its Secret ${stale.name} was deleted, and may have had the old value. Restore that Secret, point it at another, or run: kubectl delete ${target}`;
  const isIgnored = held.some(({ ref }) =>
    ignoredSources(annotations).some((entry) => namesSource(entry, ref)),
  );
  if (RESTART_BASELINE in annotations && !isIgnored)
    return `Chandler rolls it. To see how far it is, run: chandler explain ${target}`;
  if (["Deployment", "StatefulSet", "DaemonSet"].includes(owner.kind))
    return `Chandler does not roll it for this Secret. Run: kubectl rollout restart ${target}`;
  return `Replace its pod: kubectl delete -n ${namespace} pod/${name}`;
}

/** `explain` cannot follow a deleted Secret, and a status names nothing of another namespace. */
export function logDeletedSecrets(holders: readonly Holder[], log: Logger): void {
  for (const { ref, deletedSecret } of holders) {
    const holder = `${ref.kind}/${ref.name} in ${ref.namespace}`;
    if (deletedSecret)
      log.info({ holder, deletedSecret }, "Waiting for a pod whose Secret was deleted");
  }
}
