// How a value spreads from one Secret to those that are composed from it.
import { Secret } from "../../kube/builtin.ts";
import { keyOf } from "../../kube/object.ts";
import { COMPOSED_FROM, composedKeys } from "../annotations.ts";
import type { Edge } from "../cli-hooks/inspector.ts";
import { keysUsing, parseComposedFrom, sourceName } from "./composed-from.ts";
import type { Derivation } from "./derivation.ts";

/** A Secret that carries the value, in some of its keys. */
export interface Carrier {
  readonly secret: Secret;
  readonly keys: ReadonlySet<string>;
  readonly hasNewValue: boolean;
  readonly isRetired?: boolean;
}

export interface DerivedSecret extends Derivation {
  readonly secret: Secret;
}

/** Undefined if the source adds nothing to what is known of the target. */
export function derivedCarrier(
  source: Carrier,
  target: DerivedSecret,
  known: Carrier | undefined,
): Carrier | undefined {
  const edges = target.edges.filter(
    ({ from }) => from.kind === Secret.kind && keyOf(from) === keyOf(source.secret.metadata),
  );
  const all = composedKeys(target.secret.metadata.annotations);
  // Its templates may be broken or out of reach, so any key that it once composed may have the value.
  const reached = target.isStalled && edges.length > 0 ? all : keysReached(source, edges);
  const added = [...reached, ...keysEverReached(source, target.secret)];
  if (added.length === 0) return undefined;
  const keys = new Set([...(known?.keys ?? []), ...added]);
  const isPending = target.isStalled || target.pendingKeys.some((key) => keys.has(key));
  // It needs no new value from a source that it no longer uses, but its older pods may have had one.
  const hasNewValue =
    !isPending && (reached.length === 0 || source.hasNewValue) && (known?.hasNewValue ?? true);
  const isKnown = keys.size === known?.keys.size && hasNewValue === known.hasNewValue;
  return isKnown ? undefined : { secret: target.secret, keys, hasNewValue };
}

function keysReached(source: Carrier, edges: readonly Edge[]): string[] {
  return edges.flatMap(({ keys, makes }) =>
    makes !== undefined && keys?.some((key) => source.keys.has(key)) ? makes : [],
  );
}

function keysEverReached(source: Carrier, { metadata }: Secret): string[] {
  const uses = parseComposedFrom(metadata.annotations[COMPOSED_FROM]).get(
    sourceName(source.secret.metadata, metadata),
  );
  if (!uses) return [];
  return uses.size > 0 ? keysUsing(source.keys, uses) : composedKeys(metadata.annotations);
}
