// What a module tells the commands that look at a cluster: status, explain, doctor and migrate.
import type { Resource } from "../kube/kind.ts";
import type { ObjectName } from "../kube/object.ts";
import type { View } from "../kube/view.ts";
import type { Environment } from "../net/proxy.ts";
import type { Settings } from "./setting.ts";
import type { Standing } from "./standing.ts";

export interface Ref extends ObjectName {
  readonly kind: string;
}

/** A link in the chain: `to` is made from `from`, or cannot work without it. */
export interface Edge {
  readonly from: Ref;
  readonly to: Ref;
  /** The keys of `from` that are used. Undefined is all of it. */
  readonly keys?: readonly string[];
  /** The key of `to` that they make. Undefined is all of it. */
  readonly makes?: string;
  /** Its absence is no fault. */
  readonly isOptional?: boolean;
}

/** How one object stands. It holds names, and never a secret value. */
export interface Entry extends Standing {
  readonly ref: Ref;
  readonly edges: readonly Edge[];
  /** Chandler does nothing for it, so it is only shown as part of a chain. */
  readonly isBystander?: boolean;
}

export interface Finding {
  readonly outcome: "ok" | "unknown" | "warning" | "problem";
  readonly message: string;
  readonly cure?: string;
}

export interface Examination {
  readonly view: View;
  readonly settings: Settings;
  readonly env: Environment;
  /** Undefined is all of them. */
  readonly namespaces: readonly (string | undefined)[];
}

export interface NamedResource extends Resource {
  readonly shortNames: readonly string[];
}

export interface Inspector {
  readonly kinds: readonly NamedResource[];
  /** With no namespace, those of all. */
  entries(view: View, namespace: string | undefined): Promise<Entry[]>;
  /** Checks of its own, for `chandler doctor`. */
  examine?(examination: Examination): Promise<Finding[]>;
  readonly predecessor?: Predecessor;
}

/** An operator that a module replaces. */
export interface Predecessor {
  /** Its names, the usual one first. Its Deployment and its image are known by them. */
  readonly names: readonly [string, ...string[]];
  /** What Chandler's first pass would do to each object. */
  preview(view: View, namespace: string | undefined, env: Environment): Promise<Forecast[]>;
  /** What is left to do once it has stopped, beside the CRDs. */
  steps?(view: View, namespace: string | undefined): Promise<MigrationStep[]>;
  readonly advice: readonly string[];
}

export interface Forecast {
  readonly ref: Ref;
  readonly effect: "unchanged" | "changes" | "stalls" | "unknown";
  readonly lines: readonly string[];
}

export interface MigrationStep {
  /** What `--skip` calls it. */
  readonly id: string;
  readonly description: string;
  /** Undefined if there is nothing to do. */
  readonly perform: (() => Promise<void>) | undefined;
}

export function refTo({ kind }: Pick<Resource, "kind">, { namespace, name }: ObjectName): Ref {
  return { kind, namespace, name };
}
