// The annotation composed-from lists the keys of other Secrets that a Secret has been composed from, now
// or earlier, as `db:username:password,platform/ca`. A source with no keys after it stands for all of them.
import { keyOf, type ObjectName } from "../../kube/object.ts";

/** By source, which is NAME, or NAMESPACE/NAME in another namespace. An empty set stands for every key. */
export type ComposedFrom = Map<string, Set<string>>;

export function parseComposedFrom(text: string | undefined): ComposedFrom {
  const entries = text ? text.split(",").map((entry) => entry.split(":")) : [];
  return new Map(entries.map(([source = "", ...keys]) => [source, new Set(keys)]));
}

export function formatComposedFrom(sources: ComposedFrom): string {
  return [...sources].map(([source, keys]) => [source, ...keys].join(":")).join(",");
}

export function sourceName(source: ObjectName, reader: ObjectName): string {
  return source.namespace === reader.namespace ? source.name : keyOf(source);
}
