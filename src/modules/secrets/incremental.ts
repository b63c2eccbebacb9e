// When a source changes, only the keys that use a changed value are composed again. Nothing is kept
// for each key: parsed templates would take more memory than the Secrets, and parsing is the cheap part.
import { isDeepStrictEqual } from "node:util";
import type { StringMap } from "../../formats/json.ts";
import { type Composition, compose } from "./compose.ts";
import { type DataObject, dataObjectId } from "./data-object.ts";
import type { SourceNode } from "./source-node.ts";

/** Past this, searching the templates for the names is more work than filling them all. */
const MAX_CHANGED_NAMES = 16;

/** What a target's stored keys were composed from. */
export interface Baseline {
  /** Each version of an object is parsed once, so this identifies the version that was stored. */
  readonly annotations: StringMap;
  readonly sources: readonly DataObject[];
  readonly work: number;
}

/** @param stored The target, once the composition has been written to it. */
export function baselineOf(
  node: SourceNode,
  composition: Composition,
  stored: DataObject,
): Baseline | undefined {
  if (!isClean(composition) || !hasOnlyPlainSources(node)) return undefined;
  return { annotations: stored.annotations, sources: sourcesOf(node), work: composition.work };
}

/** The same edits as `compose` gives, with the inputs of the changed keys alone. Undefined if `compose` has to be called. */
export function recompose(node: SourceNode, baseline: Baseline): Composition | undefined {
  if (node.object.annotations !== baseline.annotations || !hasOnlyPlainSources(node))
    return undefined;
  const names = changedNames(baseline.sources, sourcesOf(node));
  const keys = names && keysUsing(names, node);
  if (!keys) return undefined;
  const composition = compose(node, [], { keys, work: baseline.work });
  // What is reported can depend on the other keys, and on the order in which they are composed.
  return isClean(composition) ? composition : undefined;
}

function isClean({ problems, warnings, awaitedHashes }: Composition): boolean {
  return problems.length === 0 && warnings.length === 0 && !awaitedHashes;
}

function hasOnlyPlainSources({ edges, generatedSecret }: SourceNode): boolean {
  return !generatedSecret && edges.every(({ node }) => !node.spec);
}

function sourcesOf({ edges }: SourceNode): DataObject[] {
  return edges.map(({ node }) => node.object);
}

/** The keys whose values have changed. Undefined if anything else about the sources has. */
function changedNames(
  before: readonly DataObject[],
  after: readonly DataObject[],
): Set<string> | undefined {
  if (before.length !== after.length) return undefined;
  const names = new Set<string>();
  for (const [index, now] of after.entries()) {
    const old = before[index];
    if (old === now) continue;
    const isComparable =
      old !== undefined &&
      dataObjectId(old) === dataObjectId(now) &&
      isDeepStrictEqual(old.annotations, now.annotations) &&
      addChanged(old.encoded, now.encoded, names) &&
      addChanged(old.plain, now.plain, names);
    if (!isComparable) return undefined;
  }
  return names;
}

/** Returns false if a key has come or gone, which can change where any name is found. */
function addChanged(before: StringMap, after: StringMap, names: Set<string>): boolean {
  const keys = Object.keys(after);
  for (const key of keys) {
    if (!Object.hasOwn(before, key)) return false;
    if (before[key] !== after[key]) names.add(key);
  }
  return keys.length === Object.keys(before).length;
}

/** A template can use only names that are in its text. A key that is named like a change may be a shared template. */
function keysUsing(names: Set<string>, { rules }: SourceNode): Set<string> | undefined {
  // The loop also reaches the names that it adds, for the keys that use other keys.
  for (const name of names) {
    if (names.size > MAX_CHANGED_NAMES) return undefined;
    for (const [key, rule] of rules) {
      const isUser =
        rule.by === "copy" ? rule.key === name : rule.by === "template" && rule.text.includes(name);
      if (isUser) names.add(key);
    }
  }
  return names;
}
