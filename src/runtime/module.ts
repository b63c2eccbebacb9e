import type { Verb } from "../kube/errors.ts";
import type { Resource } from "../kube/kind.ts";
import type { ControllerFactory } from "./controller.ts";

export interface Permission {
  readonly resource: Resource;
  readonly verbs: readonly Verb[];
}

/** A feature of the operator, as a value. Its Role is derived from this. */
export interface Module {
  readonly name: string;
  /** What it needs in every namespace that it serves. */
  readonly permissions: readonly Permission[];
  readonly controllers: readonly ControllerFactory[];
}
