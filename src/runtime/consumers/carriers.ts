// How a value spreads from one Secret to those that are composed from it.
import { Secret } from "../../kube/builtin.ts";
import { keyOf } from "../../kube/object.ts";
import { COMPOSED_FROM, composedKeys } from "../annotations.ts";
import type { Edge } from "../cli-hooks/inspector.ts";
import { parseComposedFrom, sourceName } from "./composed-from.ts";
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
  // Its older pods may have had the value in any key.
  const added = hasDroppedInput(source, target, edges) ? [...reached, ...all] : reached;
  if (added.length === 0) return undefined;
  const keys = new Set([...(known?.keys ?? []), ...added]);
  const isPending = target.isStalled || target.pendingKeys.some((key) => keys.has(key));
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

/** Whether the target was composed from a key that carries the value, and no longer is. */
function hasDroppedInput(source: Carrier, target: DerivedSecret, edges: readonly Edge[]): boolean {
  const { metadata } = target.secret;
  const recorded = parseComposedFrom(metadata.annotations[COMPOSED_FROM]).get(
    sourceName(source.secret.metadata, metadata),
  );
  if (!recorded) return false;
  return [...source.keys].some(
    (key) =>
      (recorded.size === 0 || recorded.has(key)) && !edges.some(({ keys }) => keys?.includes(key)),
  );
}
