import { ConfigMap } from "../../kube/builtin.ts";
import { describeSlips, slipsIn, UNKNOWN_ANNOTATION } from "../../runtime/annotations.ts";
import type { Context, Outcome, Reconciler } from "../../runtime/reconciler.ts";

/** Chandler never writes to a ConfigMap, so a mistyped annotation on one gets only an Event. */
export class ConfigMapSlips implements Reconciler<ConfigMap, undefined> {
  readonly name = "configmap-annotations";
  readonly kind = ConfigMap;
  readonly workers = 1;

  selects({ metadata }: ConfigMap): boolean {
    return slipsIn(metadata.annotations, "ConfigMap").length > 0;
  }

  newMemory(): undefined {
    return undefined;
  }

  async reconcile({ metadata }: ConfigMap, context: Context<undefined>): Promise<Outcome> {
    const message = describeSlips(slipsIn(metadata.annotations, "ConfigMap"));
    context.event({ type: "Warning", reason: UNKNOWN_ANNOTATION, message, once: true });
    return {};
  }
}
