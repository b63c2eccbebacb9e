import { own } from "../../formats/json.ts";
import { listSome, quote } from "../../formats/messages.ts";
import { MAX_SECRET_BYTES } from "../../kube/limits.ts";
import {
  composedKeys,
  isCompositionTarget,
  lintAnnotations,
  REPLICATED_FROM,
} from "../../runtime/annotations.ts";
import { DELIMITERS } from "./annotations.ts";
import { type DataObject, externalSecretOf } from "./data-object.ts";
import type { HashUse } from "./generated/hashes.ts";
import { generatorWarnings } from "./generated/store.ts";
import type { Problem } from "./problem.ts";
import { Resolver } from "./resolver.ts";
import { isRequired, typeFault } from "./secret-types.ts";
import type { KeyRule, SourceNode } from "./source-node.ts";
import { Budget, resultTooLarge, TemplateError } from "./template/error.ts";
import { syntaxErrorIn } from "./template/syntax.ts";
import { toBase64, type Value } from "./template/value.ts";

/** What a target should hold. With any problem, its data stays as it is: all or nothing. */
export interface Composition {
  /** Values to set, in base64, and with null, keys to remove. */
  readonly edits: ReadonlyMap<string, string | null>;
  /** The keys that belong to Chandler. */
  readonly composed: readonly string[];
  /** Keys whose templates are gone, but which keep their values. They are the user's again. */
  readonly released: readonly string[];
  readonly problems: readonly Problem[];
  readonly warnings: readonly Problem[];
  /**
   * Set while a bcrypt hash has yet to be made. The edits then hold stand-ins, and must not be written.
   * It lists all the hashes that the target uses, or none if it waits for a source's.
   */
  readonly awaitedHashes?: readonly HashUse[];
  /** For each source, how the keys that were composed have used it, as composed-from has that. */
  readonly inputs: ReadonlyMap<DataObject, ReadonlySet<string>>;
  /** No less than composing every key spends of the budget. */
  readonly work: number;
}

/** The only keys that may be out of date, and the work that the others took. */
export interface StaleKeys {
  readonly keys: ReadonlySet<string>;
  readonly work: number;
}

/** @param removable Of the obsolete keys, those that are known to hold a value that Chandler composed. */
export function compose(
  node: SourceNode,
  removable: readonly string[] = [],
  stale?: StaleKeys,
): Composition {
  const target = node.object;
  const blocking = blockingProblems(node);
  if (blocking.length > 0) return refused(target, [...blocking, ...syntaxProblems(node)]);

  const budget = new Budget(stale?.work);
  const resolver = new Resolver(node, budget);
  const rules = stale ? [...node.rules].filter(([key]) => stale.keys.has(key)) : node.rules;
  const { values, problems } = composeKeys(node, resolver, rules);
  if (problems.length > 0) return refused(target, problems);
  const broken = resolver.checkSources();
  if (broken)
    return refused(target, [{ reason: broken.reason, message: `Waiting: ${broken.message}` }]);

  // A typo in a template's annotation must not remove its key.
  const typos = annotationProblems(target);
  const obsolete = obsoleteKeys(node);
  if (obsolete.length > 0 && typos.length > 0) return refused(target, [removalBlocked(obsolete)]);
  const removed = allowedRemovals(node, removable);
  const released = obsolete.filter((key) => !removed.includes(key));
  const edits = new Map<string, string | null>();
  for (const key of removed) edits.set(key, null);
  for (const [key, value] of values) {
    if (own(target.encoded, key) !== value) edits.set(key, value);
  }
  const problem = writeProblem(target, edits);
  if (problem) return refused(target, [problem]);

  const warnings = [
    ...typos,
    ...node.warnings,
    ...generatorWarnings(node),
    ...resolver.warnings.values(),
  ];
  const awaitedHashes = hashesAwaitedBy(node, resolver);
  const composed = [...node.rules.keys()].sort();
  const spent = { inputs: resolver.inputs, work: budget.spent };
  return { edits, composed, released, problems: [], warnings, awaitedHashes, ...spent };
}

/** Leaves out the keys that the server would refuse to remove. */
function allowedRemovals({ object, rules }: SourceNode, keys: readonly string[]): string[] {
  if (keys.length === 0 || object.immutable) return [];
  const remaining = [...Object.keys(object.encoded), ...rules.keys()].filter(
    (key) => !keys.includes(key),
  );
  return keys.filter((key) => !isRequired(object.type, key, remaining));
}

function hashesAwaitedBy(target: SourceNode, { hashes }: Resolver): HashUse[] | undefined {
  const incomplete = [...hashes].filter(([, stored]) => !stored.isComplete);
  if (incomplete.length === 0) return undefined;
  return incomplete.every(([node]) => node === target) ? hashes.get(target)?.uses : [];
}

/** What is wrong with the templates whatever their sources hold, so that a missing source hides no mistake. */
function syntaxProblems({ rules, spec }: SourceNode): Problem[] {
  if (spec?.problems.some(({ annotation }) => annotation === DELIMITERS)) return [];
  const budget = new Budget();
  const problems: Problem[] = [];
  for (const rule of rules.values()) {
    const error = rule.by === "template" && syntaxErrorIn(rule.text, rule.delimiters, budget);
    if (!error) continue;
    problems.push({ reason: error.reason, annotation: rule.origin, message: error.message });
    if (error.reason === "TooLarge") break;
  }
  return problems;
}

function blockingProblems({ object, spec, problems }: SourceNode): readonly Problem[] {
  const owner = externalSecretOf(object);
  if (owner)
    return isCompositionTarget(object.annotations)
      ? [ownedByAnother(owner)]
      : annotationProblems(object);
  if (REPLICATED_FROM in object.annotations && isCompositionTarget(object.annotations))
    return [isCopy(object)];
  const generated = [...(spec?.generators.keys() ?? [])];
  const lacking = generated.filter((key) => !own(object.encoded, key));
  return object.immutable && lacking.length > 0 ? [immutable(object, lacking)] : problems;
}

/** Leaves the target as it is, and says why. */
export function refused(target: DataObject, problems: readonly Problem[]): Composition {
  const composed = composedKeys(target.annotations);
  return {
    edits: new Map(),
    composed,
    released: [],
    problems,
    warnings: annotationProblems(target),
    inputs: new Map(),
    work: 0,
  };
}

function annotationProblems({ kind, annotations }: DataObject): Problem[] {
  return lintAnnotations(annotations, kind).map((typo) => ({
    ...typo,
    reason: "UnknownAnnotation",
  }));
}

function composeKeys(
  node: SourceNode,
  resolver: Resolver,
  rules: Iterable<[string, KeyRule]>,
): { values: Map<string, string>; problems: Problem[] } {
  const values = new Map<string, string>();
  const problems: Problem[] = [];
  let bytes = 0;

  for (const [key, { origin: annotation }] of rules) {
    let result: Value | TemplateError = resolver.composed(node, key);
    if (!(result instanceof TemplateError)) bytes += Buffer.byteLength(result);
    if (bytes > MAX_SECRET_BYTES) result = resultTooLarge();

    if (result instanceof TemplateError) {
      problems.push({ reason: result.reason, annotation, message: result.message });
      if (result.reason === "TooLarge") break;
      continue;
    }
    const fault = typeFault(node.object.type, key, result);
    if (fault) problems.push({ reason: "InvalidForType", annotation, message: fault });
    else values.set(key, toBase64(result));
  }
  return { values, problems };
}

/** The keys that are listed as composed, and that nothing asks for any more. */
export function obsoleteKeys({ object, rules, handSetKeys, problems }: SourceNode): string[] {
  if (problems.length > 0) return [];
  return composedKeys(object.annotations).filter(
    (key) => !rules.has(key) && !handSetKeys.has(key) && Object.hasOwn(object.encoded, key),
  );
}

function writeProblem(target: DataObject, edits: Composition["edits"]): Problem | undefined {
  if (edits.size === 0) return undefined;
  let bytes = 0;
  for (const value of edits.values()) bytes += Buffer.byteLength(value ?? "", "base64");
  for (const [key, value] of Object.entries(target.encoded)) {
    if (!edits.has(key)) bytes += Buffer.byteLength(value, "base64");
  }
  if (bytes > MAX_SECRET_BYTES) {
    const message = `With its other keys, the ${target.kind} would be over the 1 MiB that it can hold.`;
    return { reason: "TooLarge", message };
  }
  return target.immutable ? immutable(target, [...edits.keys()]) : undefined;
}

function immutable({ kind }: DataObject, stale: readonly string[]): Problem {
  const fix = 'Delete it, and create it again without "immutable: true".';
  const message = `The ${kind} is immutable, so ${listSome(stale)} cannot be written. ${fix}`;
  return { reason: "Immutable", message };
}

function removalBlocked(keys: readonly string[]): Problem {
  const message = `Nothing asks for ${listSome(keys)} any more, but an annotation is mistyped. Fix or remove that annotation first.`;
  return { reason: "UnknownAnnotation", message };
}

function ownedByAnother(owner: string): Problem {
  const message =
    `ExternalSecret ${quote(owner)} owns this Secret and would clear composed keys. ` +
    "Put the templates on another Secret, and name this one as its source.";
  return { reason: "OwnedByAnother", message };
}

function isCopy({ kind }: DataObject): Problem {
  const message = `This ${kind} is a copy, and has only its source's keys. Put the templates on another ${kind}, and name this one as its source.`;
  return { reason: "OwnedByAnother", message };
}
