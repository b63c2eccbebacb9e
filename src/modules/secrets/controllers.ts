import { type ControllerFactory, controllerFor } from "../../runtime/controller.ts";
import { Composer } from "./reconcile.ts";
import { ConfigMapSlips } from "./slips.ts";

export function controllersFor(): ControllerFactory[] {
  return [controllerFor(() => new Composer()), controllerFor(() => new ConfigMapSlips())];
}
