import type { Client } from "../kube/client.ts";
import type { CustomKind, CustomObject } from "./custom-kind.ts";

/** On an object: the id of the plan that may be carried out. */
export const APPROVE = "chandler.dev/approve";

export interface PendingPlan {
  readonly id: string;
  /** For a person to read. It has no secret values. */
  readonly text: string;
}

export interface StateTools {
  pull(object: CustomObject, client: Client): Promise<Buffer>;
  /** Returns what it did, in words. */
  push(object: CustomObject, client: Client, state: string, force: boolean): Promise<string>;
}

/** What the commands can do with a kind, as their user. Each throws a UserError if it cannot. */
export interface KindTools {
  readonly kind: CustomKind;
  pendingPlan?(object: CustomObject, client: Client): Promise<PendingPlan | undefined>;
  readonly state?: StateTools;
}
