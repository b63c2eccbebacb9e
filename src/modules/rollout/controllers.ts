import { type ControllerFactory, controllerFor } from "../../runtime/controller.ts";
import type { Setup } from "../../runtime/module.ts";
import { NameIndex } from "./name-index.ts";
import { Roller } from "./reconcile.ts";
import { ROLLOUT_SETTINGS } from "./settings.ts";
import { WORKLOADS } from "./workload.ts";

export function controllersFor({ settings }: Setup): ControllerFactory[] {
  const settleMs = settings.get(ROLLOUT_SETTINGS.settle) * 1000;
  const honoursReloader = settings.get(ROLLOUT_SETTINGS.reloader);
  let names: NameIndex | undefined;
  return WORKLOADS.map((kind) =>
    controllerFor(({ cache }) => {
      if (honoursReloader) names ??= new NameIndex(cache);
      return new Roller(kind, { settleMs, honoursReloader, names });
    }),
  );
}
