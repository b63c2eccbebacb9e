import * as z from "zod";
import { isJsonObject, type JsonObject, objectAt, objectsAt, textAt } from "../../formats/json.ts";
import type { Kind } from "../../kube/kind.ts";
import { type KubeObject, Metadata } from "../../kube/object.ts";
import { Pod } from "../../kube/workloads.ts";
import { type ConfigRef, containersOf, environmentRefs, volumeRefs } from "./pod-refs.ts";

/** The workload that a pod belongs to. For a bare pod, the pod itself. */
export interface PodOwner {
  readonly kind: string;
  readonly name: string;
}

export interface PodInput {
  readonly ref: ConfigRef;
  /** The kubelet keeps a `volume` up to date, and never a `subPath` mount. */
  readonly via: "env" | "volume" | "subPath";
  /** For `env`: when the container last started, in milliseconds by the node's clock. */
  readonly startedAt?: number;
  /** For a volume: a container mounts it. The kubelet reads no other. */
  readonly isMounted?: boolean;
}

/** A pod, as far as it decides which values the pod holds. */
export interface ConsumerPod extends KubeObject {
  readonly owner: PodOwner;
  /** It has not run to its end. A terminating pod is live. */
  readonly isLive: boolean;
  readonly isScheduled: boolean;
  /** One of its containers has started, so its volumes were mounted. */
  readonly hasStarted: boolean;
  readonly inputs: readonly PodInput[];
  /** The Secrets that the kubelet reads for it, to pull images and to mount volumes. */
  readonly nodeSecrets: readonly string[];
}

export const RawPod = z.custom<JsonObject>(isJsonObject);

export const ConsumerPod: Kind<ConsumerPod> = {
  ...Pod,
  schema: RawPod.transform((pod): ConsumerPod => {
    const metadata = Metadata.parse(pod.metadata);
    return {
      metadata,
      owner: ownerOf(metadata, objectAt(pod, "metadata", "labels")),
      isLive: isLive(pod),
      isScheduled: textAt(pod, "spec", "nodeName") !== "",
      hasStarted: containerStatuses(pod).some((status) => lastStart(status) !== undefined),
      inputs: inputsOf(pod),
      nodeSecrets: nodeSecretsOf(pod),
    };
  }),
};

/** Whether the pod names a Secret or a ConfigMap in any way, and so may fail without it. */
export function needsConfig(
  pod: ConsumerPod,
  { kind, name }: Pick<ConfigRef, "kind" | "name">,
): boolean {
  const isInput = pod.inputs.some(({ ref }) => ref.kind === kind && ref.name === name);
  return isInput || (kind === "Secret" && pod.nodeSecrets.includes(name));
}

/** Whether the pod has certainly read this input. An optional source may never have existed. */
export function hasRead(pod: ConsumerPod, { ref, via, startedAt, isMounted }: PodInput): boolean {
  if (ref.isOptional) return false;
  return via === "env" ? startedAt !== undefined : isMounted === true && pod.hasStarted;
}

function nodeSecretsOf(pod: JsonObject): string[] {
  const drivers = objectsAt(pod, "spec", "volumes").flatMap((volume) => Object.values(volume));
  const ofVolumes = drivers
    .filter(isJsonObject)
    .map(
      (driver) =>
        textAt(driver, "secretRef", "name") ||
        textAt(driver, "nodePublishSecretRef", "name") ||
        textAt(driver, "secretName"),
    );
  const forImages = objectsAt(pod, "spec", "imagePullSecrets").map((one) => textAt(one, "name"));
  return [...forImages, ...ofVolumes].filter(Boolean);
}

export function isLive(pod: JsonObject): boolean {
  return !["Succeeded", "Failed"].includes(textAt(pod, "status", "phase"));
}

export function containerStatuses(pod: JsonObject): JsonObject[] {
  return ["initContainerStatuses", "containerStatuses", "ephemeralContainerStatuses"].flatMap(
    (field) => objectsAt(pod, "status", field),
  );
}

/** A ReplicaSet is named after its owner and a label of its pods, so it need not be read. */
function ownerOf({ name, ownerReferences }: Metadata, labels: JsonObject): PodOwner {
  const owner = ownerReferences?.find(({ controller }) => controller);
  if (!owner) return { kind: "Pod", name };
  const hashLabels = { Deployment: "pod-template-hash", Rollout: "rollouts-pod-template-hash" };
  for (const [kind, label] of Object.entries(hashLabels)) {
    const suffix = `-${textAt(labels, label)}`;
    if (owner.kind === "ReplicaSet" && owner.name.endsWith(suffix))
      return { kind, name: owner.name.slice(0, -suffix.length) };
  }
  return { kind: owner.kind, name: owner.name };
}

function inputsOf(pod: JsonObject): PodInput[] {
  const containers = containersOf(objectAt(pod, "spec"));
  const statuses = containerStatuses(pod);
  const environment = containers.flatMap((container) => {
    const startedAt = lastStart(statuses.find(({ name }) => name === container.name));
    return environmentRefs(container).map((ref): PodInput => ({ ref, via: "env", startedAt }));
  });
  const allMounts = containers.flatMap((container) => objectsAt(container, "volumeMounts"));
  const volumes = objectsAt(pod, "spec", "volumes").flatMap((volume) => {
    const mounts = allMounts.filter(({ name }) => name === volume.name);
    const via = mounts.some((mount) => mount.subPath || mount.subPathExpr) ? "subPath" : "volume";
    return volumeRefs(volume).map((ref): PodInput => ({ ref, via, isMounted: mounts.length > 0 }));
  });
  return [...environment, ...volumes];
}

function lastStart(status: JsonObject | undefined): number | undefined {
  const time =
    textAt(status, "state", "running", "startedAt") ||
    textAt(status, "state", "terminated", "startedAt") ||
    textAt(status, "lastState", "terminated", "startedAt");
  return time ? Date.parse(time) : undefined;
}
