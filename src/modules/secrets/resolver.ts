import { quote } from "../../formats/messages.ts";
import { keyOf } from "../../kube/object.ts";
import { useOf } from "../../runtime/consumers/composed-from.ts";
import { GENERATE, SOURCE } from "./annotations.ts";
import { type DataObject, holdsStub, storedValue, stubValue } from "./data-object.ts";
import { StoredHashes } from "./generated/hashes.ts";
import { previousKey } from "./generated/record.ts";
import { isAdoptable } from "./generated/store.ts";
import { MissingKeys } from "./missing-key.ts";
import { absentSources, offers, PREVIOUS, sourcesNamed, splitQualified } from "./names.ts";
import type { Problem } from "./problem.ts";
import type { KeyRule, SourceEdge, SourceNode } from "./source-node.ts";
import { Budget, TemplateError } from "./template/error.ts";
import { evaluate, fill, joined, type TemplateScope } from "./template/evaluate.ts";
import { checkFile, fileFormatOf, withoutValues } from "./template/file-check.ts";
import type { HashInput } from "./template/filters.ts";
import { describeForeignField, foreignFieldsIn } from "./template/foreign-syntax.ts";
import { parseTemplate, type Template } from "./template/parse.ts";
import { isSameValue, type Value } from "./template/value.ts";

const MAX_DEPTH = 100;
// In the budget's bytes: looking in one source, and starting on a template.
const LOOKUP_COST = 64;
const TEMPLATE_COST = 1000;

/** Works out composed keys, following the names in their templates wherever they lead. */
export class Resolver {
  readonly warnings = new Map<string, Problem>();
  /** For each Secret whose templates have asked for one. */
  readonly hashes = new Map<SourceNode, StoredHashes>();
  /** How the target's keys have used those of its own sources, and each other. */
  readonly inputs = new Map<DataObject, Set<string>>();
  private readonly results = new Map<string, Value | TemplateError>();
  private readonly missingKeys = new MissingKeys();
  private readonly composedSources = new Set<SourceNode>();
  /** The keys being worked out, outermost first. */
  private readonly trail: string[] = [];
  private hasMetStub = false;

  constructor(
    private readonly target: SourceNode,
    private readonly budget = new Budget(),
  ) {}

  /** The value of a key that has a rule. */
  composed(node: SourceNode, key: string): Value | TemplateError {
    const id = this.idOf(node, key);
    const known = this.results.get(id);
    if (known !== undefined) return known;
    if (this.trail.includes(id)) return cycle([...this.trail.slice(this.trail.indexOf(id)), id]);
    if (this.trail.length >= MAX_DEPTH) {
      return new TemplateError("TooLarge", `keys use keys over ${MAX_DEPTH} levels deep.`);
    }

    this.trail.push(id);
    const result = this.attempt(node, key);
    this.trail.pop();
    this.results.set(id, result);
    return result;
  }

  /**
   * Fails if a source whose composed keys were used cannot compose all of its own. That source keeps
   * its old data, so the values that were computed for it will never be written.
   */
  checkSources(): TemplateError | undefined {
    for (const source of this.composedSources) {
      const keys = source === this.target ? [] : [...source.rules.keys()];
      if (keys.some((key) => this.composed(source, key) instanceof TemplateError))
        return brokenSource(source);
    }
    return undefined;
  }

  private idOf({ object }: SourceNode, key: string): string {
    const { namespace, name } = this.target.object;
    if (object.namespace !== namespace) return `${keyOf(object)}/${key}`;
    return object.name === name ? key : `${object.name}/${key}`;
  }

  private attempt(node: SourceNode, key: string): Value | TemplateError {
    try {
      const rule = node.rules.get(key);
      if (rule?.by === "copy") return this.valueIn(rule.from, rule.key, node);
      if (rule?.by !== "template") return generatedValue(node, key);
      return this.filled(node, key, rule);
    } catch (error) {
      if (error instanceof TemplateError) return error;
      throw error;
    }
  }

  private filled(node: SourceNode, key: string, rule: KeyRule & { by: "template" }): Value {
    this.budget.spend(TEMPLATE_COST + rule.text.length);
    const template = parseTemplate(rule.text, rule.delimiters);
    const scope: TemplateScope = {
      budget: this.budget,
      lookUp: (name, hasDefault) => this.lookUp(node, name, hasDefault),
      missing: (name) => this.missing(node, name),
      bcrypt: (input) => this.hashOf(node, input),
      isStub: (value) => this.hasMetStub && holdsStub(value),
    };
    const isOwn = node === this.target;
    if (isOwn && !rule.delimiters) this.checkSyntax(template, rule.origin);
    const format = fileFormatOf(key);
    if (!format || template.length < 2) return evaluate(template, scope);

    const pieces = fill(template, scope);
    const known = this.hasMetStub ? withoutValues(pieces, holdsStub) : pieces;
    const message = checkFile(format, known, this.budget);
    if (isOwn && message) this.warn({ reason: "ValueMisread", annotation: rule.origin, message });
    return joined(pieces);
  }

  private hashOf(node: SourceNode, input: HashInput): string {
    if (node.object.kind === "ConfigMap")
      throw new TemplateError("InvalidTemplate", "only a Secret can have a bcrypt hash.");
    const stored = this.hashes.get(node) ?? new StoredHashes(node);
    this.hashes.set(node, stored);
    return stored.hashOf(input);
  }

  private lookUp(node: SourceNode, name: string, hasDefault: boolean): Value | undefined {
    this.budget.spend(LOOKUP_COST * (node.sources.length + 1));
    if (name === "@name") return node.object.name;
    if (name === "@namespace") return node.object.namespace;
    if (name.startsWith(PREVIOUS))
      return previousValue(node, name.slice(PREVIOUS.length), hasDefault);
    if (name.includes("/")) return this.lookUpQualified(node, name);

    const source = node.sources.findLast((candidate) => offers(candidate, name, node));
    if (source) {
      const value = this.valueIn(source.node, name, node);
      if (node === this.target) this.checkOrder(name, source, value);
      return value;
    }
    return (
      node.spec?.variables.get(name) ??
      this.ownKey(node, name) ??
      this.unverifiedKey(node.sources, name)
    );
  }

  private lookUpQualified(node: SourceNode, name: string): Value | undefined {
    const [sourceName, key] = splitQualified(name);
    const named = sourcesNamed(node, sourceName);
    if (named.length === 0 && absentSources(node, sourceName).length === 0) {
      const fix = ` Check its name, or add it as ${SOURCE}N.`;
      const message = `${quote(sourceName)} is not one of this ${node.object.kind}'s sources.${fix}`;
      throw new TemplateError("InvalidTemplate", message);
    }
    const source = named.findLast((candidate) => offers(candidate, key, node));
    if (source) return this.valueIn(source.node, key, node);
    if (named.some((edge) => edge.node === node)) return this.ownKey(node, key);
    return this.unverifiedKey(named, key);
  }

  /** Offline, the last resort: a key that a Secret which is made at run time may turn out to have. */
  private unverifiedKey(sources: readonly SourceEdge[], key: string): Value | undefined {
    const source = sources.findLast(({ node }) => node.object.stub?.mayHave(key));
    if (!source) return undefined;
    const { annotation, name } = source.reference;
    const message = `the keys of ${quote(name)} are not all known before it is made, so ${quote(key)} is not checked.`;
    this.warn({ reason: "UnverifiedKey", annotation, message });
    this.hasMetStub = true;
    return stubValue(key);
  }

  private ownKey(node: SourceNode, key: string): Value | undefined {
    if (node.handSetKeys.has(key)) return storedValue(node.object, key);
    if (!node.rules.has(key)) return undefined;
    this.recordUse(node, key, node);
    const result = this.composed(node, key);
    if (!(result instanceof TemplateError)) return result;
    if (isFatal(result)) throw result;
    throw new TemplateError(result.reason, `it uses ${quote(key)}, which cannot be composed.`);
  }

  /**
   * A source's composed key counts with the value that its template gives, not the one it holds. So a
   * chain of Secrets changes in one step, never picks up a placeholder, and cannot feed on itself.
   */
  private valueIn(source: SourceNode, key: string, reader: SourceNode): Value {
    this.recordUse(source, key, reader);
    if (source.object.stub) this.hasMetStub = true;
    if (!source.rules.has(key)) return storedValue(source.object, key) ?? "";

    this.composedSources.add(source);
    const result = source.problems.length === 0 ? this.composed(source, key) : undefined;
    if (result instanceof TemplateError && isFatal(result)) throw result;
    if (result === undefined || result instanceof TemplateError) throw brokenSource(source);
    return result;
  }

  private recordUse({ object }: SourceNode, key: string, reader: SourceNode): void {
    if (reader !== this.target) return;
    const uses = this.inputs.get(object) ?? new Set<string>();
    this.inputs.set(object, uses.add(useOf(key, this.trail.at(-1) ?? "")));
  }

  private missing(node: SourceNode, name: string): TemplateError {
    const [sourceName, key] = splitQualified(name);
    const [absent] = absentSources(node, sourceName);
    const searched = sourceName ? sourcesNamed(node, sourceName) : node.sources;
    if (absent && searched.length === 0) {
      const message = `there is no key ${quote(key)}, as the optional source ${quote(absent.name)} is absent. Give the field a |default=.`;
      return new TemplateError("MissingKey", message);
    }
    return this.missingKeys.errorFor(key, searched);
  }

  private checkSyntax(template: Template, annotation: string): void {
    const { target } = this;
    const field = foreignFieldsIn(template).find(({ name }) => {
      this.budget.spend(LOOKUP_COST * (target.sources.length + 1));
      const isOwn = target.rules.has(name) || target.spec?.variables.has(name);
      return isOwn || target.sources.some((source) => offers(source, name, target));
    });
    if (field)
      this.warn({ reason: "ForeignSyntax", annotation, message: describeForeignField(field) });
  }

  private warn(problem: Problem): void {
    this.warnings.set(`${problem.annotation} ${problem.message}`, problem);
  }

  /** `.10` sorts before `.2`, which people do not expect. */
  private checkOrder(key: string, winner: SourceEdge, value: Value): void {
    const higherNumbered = this.target.sources.findLast(
      (source) => numberOf(source) > numberOf(winner) && offers(source, key, this.target),
    );
    if (higherNumbered) this.budget.spend(value.length);
    if (!higherNumbered || isSameValue(storedValue(higherNumbered.node.object, key) ?? "", value))
      return;
    this.warn({
      reason: "SourceOrder",
      annotation: higherNumbered.reference.annotation,
      message:
        `its key ${quote(key)} loses to that of ${winner.reference.annotation}, since sources are ordered ` +
        "as text. Give the numbers the same width (01, 02, 10), or write {source/key}.",
    });
  }
}

/** The N of a source's annotation, or NaN. */
function numberOf({ reference }: SourceEdge): number {
  return Number(reference.annotation.slice(SOURCE.length));
}

/** While `<name>-generated` lacks a value, the Secret's own is used if it is about to be adopted. */
function generatedValue(node: SourceNode, key: string): Value {
  const value =
    (node.generatedSecret && storedValue(node.generatedSecret, key)) ||
    (isAdoptable(node, key, node.object) && storedValue(node.object, key));
  if (value) return value;
  throw new TemplateError("MissingKey", "its value has yet to be generated.");
}

/** Before the first rotation there is none. The present value is then given, since a blank key would verify forgeries. */
function previousValue(node: SourceNode, key: string, hasDefault: boolean): Value | undefined {
  if (!node.spec?.generators.has(key)) {
    const message = `only a generated key has a previous value, and there is no ${quote(GENERATE + key)}.`;
    throw new TemplateError("InvalidTemplate", message);
  }
  const previous = node.generatedSecret && storedValue(node.generatedSecret, previousKey(key));
  return previous || (hasDefault ? undefined : generatedValue(node, key));
}

function brokenSource({ object }: SourceNode): TemplateError {
  const message = `the source ${quote(object.name)} cannot itself be composed. Fix that source first.`;
  return new TemplateError("BrokenSource", message);
}

/** A fault of the whole composition, whichever key it is met in. */
function isFatal({ reason }: TemplateError): boolean {
  return reason === "Cycle" || reason === "TooLarge";
}

function cycle(path: readonly string[]): TemplateError {
  // The sources of a shared Secret are not disclosed to another namespace.
  const shown = path.map((id) => id.replace(/^([^/]+)\/[^/]+\/.*/, "(namespace $1)"));
  const message = `keys use each other in a cycle: ${shown.join(" -> ")}. Break it.`;
  return new TemplateError("Cycle", message);
}
