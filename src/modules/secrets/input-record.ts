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
const MAX_LENGTH = 8192;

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
  const record = parseComposedFrom(object.annotations[COMPOSED_FROM] ?? remembered);
  for (const [source, uses] of inputs)
    if (source.kind === "Secret") add(record, sourceName(source, object), uses);

  // Present sources go last, so that the former ones are in the order in which they were dropped.
  const present = new Set([object, ...spec.references].map((one) => sourceName(one, object)));
  const former = [...record].filter(([source]) => !present.has(source));
  const kept = new Map([
    ...former.slice(-MAX_FORMER_SOURCES),
    ...[...record].filter(([source]) => present.has(source)),
  ]);
  const text = formatComposedFrom(kept);
  return text.length > MAX_LENGTH ? [...kept.keys()].join(",") : text;
}

function add(record: ComposedFrom, source: string, uses: ReadonlySet<string>): void {
  const known = record.get(source);
  if (!known) record.set(source, new Set(uses));
  else if (known.size > 0) for (const use of uses) known.add(use);
}
