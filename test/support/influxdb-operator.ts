/** Stores an object as influxdb-operator leaves it after these steps. Returns its metadata. */
export async function leftBehind(object, spec, steps = [`created${object.resource.kind}`]) {
  const { metadata } = await object.create(spec, {
    finalizers: ["influxdb.kubetrail.io/finalizer"],
  });
  const lastTransitionTime = metadata.creationTimestamp;
  const condition = (type, reason) => ({
    type,
    reason,
    status: "True",
    message: "",
    lastTransitionTime,
  });
  await object.setStatus({
    phase: steps.length > 0 ? "ready" : "pending",
    conditions: [
      condition("object", "finalizerAdded"),
      ...steps.map((step) => condition("influxdb", step)),
    ],
  });
  return metadata;
}
