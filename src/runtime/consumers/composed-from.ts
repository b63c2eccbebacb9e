// The annotation composed-from says which keys of which Secrets have gone into which keys of a composed
// Secret, now or earlier, as in `db:password=URL:username=URL,platform/ca:ca.crt=CA`.
import { keyOf, type ObjectName } from "../../kube/object.ts";

/**
 * By source, which is NAME, or NAMESPACE/NAME in another namespace. Each use is `SOURCE_KEY=KEY`. A source
 * with no uses had too many to list, so any of its keys may have gone into any key.
 */
export type ComposedFrom = Map<string, Set<string>>;

export function parseComposedFrom(text: string | undefined): ComposedFrom {
  const entries = text ? text.split(",").map((entry) => entry.split(":")) : [];
  return new Map(entries.map(([source = "", ...uses]) => [source, new Set(uses)]));
}

export function formatComposedFrom(sources: ComposedFrom): string {
  return [...sources].map(([source, uses]) => [source, ...uses].join(":")).join(",");
}

export function sourceName(source: ObjectName, reader: ObjectName): string {
  return source.namespace === reader.namespace ? source.name : keyOf(source);
}

export function useOf(sourceKey: string, key: string): string {
  return `${sourceKey}=${key}`;
}

/** The keys into which any of these keys of the source have gone. */
export function keysUsing(sourceKeys: ReadonlySet<string>, uses: ReadonlySet<string>): string[] {
  return [...uses].flatMap((use) => {
    const [sourceKey = "", key = ""] = use.split("=");
    return sourceKeys.has(sourceKey) ? key : [];
  });
}
