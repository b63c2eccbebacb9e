// What `findHolders` is asked, and what it answers.
import type { KubeObject, ObjectName } from "../../kube/object.ts";
import type { Ref } from "../cli-hooks/inspector.ts";
import type { DataChange } from "./freshness.ts";

export interface HolderQuery {
  readonly secret: ObjectName;
  readonly keys: readonly string[];
  /**
   * The `changes` of an earlier answer about the same change. A later write to another key moves the
   * time in managedFields, and would make pods that have the new value look old again.
   */
  readonly changes?: Readonly<Record<string, DataChange>>;
  /**
   * Secrets of the same namespace that had the value and get no new one, whether or not they still
   * exist. Every pod that uses one holds the old value. `secret` may be among them.
   */
  readonly retired?: readonly string[];
  /** The namespaces and patterns that `secret` was shared with. One that was deleted and made again no longer says so. */
  readonly sharedWith?: readonly string[];
  /** From a `PodWatcher`. */
  createdVersion?(pod: KubeObject): string | undefined;
}

export interface Holder {
  /** A Secret that lacks the new value, a workload, a Job or a bare pod. */
  readonly ref: Ref;
  /** The names of its pods that may hold the old value. */
  readonly pods: readonly string[];
  /** What makes it drop the old value. */
  readonly fix: string;
  /** A Secret that its pods have read, and that no longer exists. */
  readonly deletedSecret?: string;
}

/** Nobody holds the old value only if both `holders` and `unknown` are empty. */
export interface Holders {
  readonly holders: readonly Holder[];
  /** What could not be looked at, and where. With no namespace, the whole cluster. */
  readonly unknown: readonly { readonly namespace?: string; readonly message: string }[];
  /** When each Secret that has the new value got it, by its uid. */
  readonly changes: Readonly<Record<string, DataChange>>;
  /** Where the Secret and those derived from it are. */
  readonly namespaces: readonly string[];
}
