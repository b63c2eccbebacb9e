import { ConfigMap, Secret } from "../../kube/builtin.ts";
import { controllerFor } from "../../runtime/controller.ts";
import type { Module } from "../../runtime/module.ts";

/** Composes a Secret's keys from templates in its annotations. It needs no CRD. */
export const secrets: Module = {
  name: "secrets",
  permissions: [
    // Only to keep generated values does it create one.
    { resource: Secret, verbs: ["get", "list", "watch", "patch", "create"] },
    { resource: ConfigMap, verbs: ["get", "list", "watch"] },
  ],
  inspector: async () => (await import("./inspect/inspector.ts")).INSPECTOR,
  async controllers() {
    const { Composer } = await import("./reconcile.ts");
    const { ConfigMapSlips } = await import("./slips.ts");
    return [controllerFor(() => new Composer()), controllerFor(() => new ConfigMapSlips())];
  },
};
