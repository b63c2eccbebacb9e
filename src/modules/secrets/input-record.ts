// Pods keep what a Secret held before its templates or sources were edited. Without a record of what it
// was composed from then, a drain would take their credentials for unused.
import { COMPOSED_FROM } from "../../runtime/annotations.ts";
import {
  type ComposedFrom,
  formatComposedFrom,
  parseComposedFrom,
  sourceName,
} from "../../runtime/consumers/composed-from.ts";
import type { Composition } from "./compose.ts";
import type { SourceNode } from "./source-node.ts";

const MAX_FORMER_SOURCES = 20;
/** Past this, only the sources are named. */
const MAX_LENGTH = 4096;

/**
 * The value of composed-from once this composition is stored.
 * @param remembered Its value after the last reconcile, which a replaced manifest does not have.
 */
export function inputRecord(
  { object, spec }: SourceNode,
  { inputs }: Composition,
  remembered: string | undefined,
): string {
  if (!spec) return "";
  const stored = object.annotations[COMPOSED_FROM];
  const record = parseComposedFrom(stored);
  if (remembered !== stored)
    for (const [source, keys] of parseComposedFrom(remembered)) add(record, source, keys);
  for (const [source, keys] of inputs)
    if (source.kind === "Secret") add(record, sourceName(source, object), keys);

  const present = new Set(spec.references.map((reference) => sourceName(reference, object)));
  const former = [...record.keys()].filter((source) => !present.has(source));
  for (const source of former.slice(0, -MAX_FORMER_SOURCES)) record.delete(source);
  const text = formatComposedFrom(record);
  return text.length > MAX_LENGTH ? [...record.keys()].join(",") : text;
}

function add(record: ComposedFrom, source: string, keys: ReadonlySet<string>): void {
  const known = record.get(source);
  if (!known || keys.size === 0) record.set(source, new Set(keys));
  else if (known.size > 0) for (const key of keys) known.add(key);
}
