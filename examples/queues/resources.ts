import type { Resource } from "../../src/kube/kind.ts";

export const QUEUE: Resource = {
  group: "example.com",
  version: "v1",
  kind: "Queue",
  plural: "queues",
};
