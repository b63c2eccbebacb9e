import { listSome, quote, suggestion } from "../../formats/messages.ts";
import { composedKeys, ERROR, SOURCE } from "./annotations.ts";
import type { Node, Source } from "./gather.ts";
import { storedValue } from "./material.ts";
import type { Problem } from "./problem.ts";
import { TemplateError } from "./template/error.ts";
import { evaluate } from "./template/evaluate.ts";
import { Budget } from "./template/limits.ts";
import { parseTemplate } from "./template/parse.ts";
import { isSameValue, type Value } from "./template/value.ts";

const MAX_DEPTH = 100;

/** Works out composed keys, following the names in their templates wherever they lead. */
export class Resolver {
  readonly warnings = new Map<string, Problem>();
  private readonly budget = new Budget();
  private readonly results = new Map<string, Value | TemplateError>();
  /** The keys being worked out, outermost first. */
  private readonly trail: string[] = [];

  constructor(private readonly target: Node) {}

  /** The value of a key that has a template. */
  composed(node: Node, key: string): Value | TemplateError {
    const id = node === this.target ? key : `${node.material.name}/${key}`;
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

  private attempt(node: Node, key: string): Value | TemplateError {
    try {
      const text = node.recipe?.templates.get(key) ?? "";
      this.budget.spend(text.length);
      return evaluate(parseTemplate(text), {
        budget: this.budget,
        lookUp: (name) => this.lookUp(node, name),
        missing: (name) => missingKey(node, name),
      });
    } catch (error) {
      if (error instanceof TemplateError) return error;
      throw error;
    }
  }

  private lookUp(node: Node, name: string): Value | undefined {
    if (name === "@name") return node.material.name;
    if (name === "@namespace") return node.material.namespace;
    if (name.includes("/")) return this.lookUpQualified(node, name);

    const source = node.sources.findLast((candidate) => offers(candidate.node, name, node));
    if (source) {
      const value = this.valueIn(source.node, name);
      if (node === this.target) this.checkOrder(name, source, value);
      return value;
    }
    return node.recipe?.variables.get(name) ?? this.ownKey(node, name);
  }

  private lookUpQualified(node: Node, name: string): Value | undefined {
    const [sourceName, key] = splitQualified(name);
    const named = sourcesNamed(node, sourceName);
    if (named.length === 0) {
      const cure = suggestion(sourceName, sourceNames(node)) || ` Add it as ${SOURCE}N.`;
      const message = `${quote(sourceName)} is not one of this Secret's sources.${cure}`;
      throw new TemplateError("InvalidTemplate", message);
    }
    const source = named.findLast((candidate) => offers(candidate, key, node));
    if (source) return this.valueIn(source, key);
    return named.includes(node) ? this.ownKey(node, key) : undefined;
  }

  private ownKey(node: Node, key: string): Value | undefined {
    if (!node.recipe?.templates.has(key)) return undefined;
    const result = this.composed(node, key);
    if (!(result instanceof TemplateError)) return result;
    if (isFatal(result)) throw result;
    throw new TemplateError(result.reason, `it uses ${quote(key)}, which cannot be composed.`);
  }

  /**
   * A source's composed key counts with the value that it is about to get. So a chain of Secrets
   * changes in one step, never picks up a placeholder, and cannot feed on itself for ever.
   */
  private valueIn(source: Node, key: string): Value {
    const stored = storedValue(source.material, key) ?? "";
    if (!source.recipe?.templates.has(key)) return stored;

    const result = source.problems.length === 0 ? this.composed(source, key) : undefined;
    if (result instanceof TemplateError && isFatal(result)) throw result;

    // A source that cannot be written keeps what it has, and that is what its users get.
    const { annotations, immutable, name } = source.material;
    const isStuck = immutable || ERROR in annotations;
    const hasFailed = result === undefined || result instanceof TemplateError;
    if (stored !== "" && (isStuck || hasFailed)) return stored;
    if (!hasFailed) return result;
    const message = `Secret ${quote(name)} cannot compose its key ${quote(key)}. Mend that first.`;
    throw new TemplateError("MissingKey", message);
  }

  /** `.10` sorts before `.2`, which people do not expect. */
  private checkOrder(key: string, winner: Source, value: Value): void {
    const rival = this.target.sources.findLast(
      (source) => source.number > winner.number && offers(source.node, key, this.target),
    );
    if (!rival || isSameValue(storedValue(rival.node.material, key) ?? "", value)) return;
    this.warnings.set(key, {
      reason: "SourceOrder",
      annotation: rival.annotation,
      message:
        `its key ${quote(key)} loses to that of ${winner.annotation}, since sources are ordered ` +
        "as text. Give the numbers the same width (01, 02, 10), or write {source/key}.",
    });
  }
}

/** A fault of the whole composition, for which no stored value can stand in. */
function isFatal({ reason }: TemplateError): boolean {
  return reason === "Cycle" || reason === "TooLarge";
}

function cycle(path: readonly string[]): TemplateError {
  const message = `keys use each other in a cycle: ${path.join(" -> ")}. Break it.`;
  return new TemplateError("Cycle", message);
}

/** A Secret may be its own source, for the keys that it holds by hand. */
function offers(source: Node, key: string, user: Node): boolean {
  const { encoded, plain, annotations } = source.material;
  if (source.recipe?.templates.has(key)) return source !== user;
  if (source === user && composedKeys(annotations).includes(key)) return false;
  return Object.hasOwn(encoded, key) || Object.hasOwn(plain, key);
}

function splitQualified(name: string): [source: string, key: string] {
  const slash = name.lastIndexOf("/");
  return [name.slice(0, Math.max(slash, 0)), name.slice(slash + 1)];
}

function sourcesNamed({ sources }: Node, name: string): Node[] {
  return sources.map(({ node }) => node).filter(({ material }) => material.name === name);
}

function sourceNames({ sources }: Node): string[] {
  return [...new Set(sources.map(({ node }) => node.material.name))];
}

function missingKey(node: Node, name: string): TemplateError {
  const [sourceName, key] = splitQualified(name);
  const searched = sourceName ? sourcesNamed(node, sourceName) : node.sources.map((s) => s.node);
  const keys = searched.flatMap(({ material }) => [
    ...Object.keys(material.encoded),
    ...Object.keys(material.plain),
  ]);
  const where = sourceName || listSome(sourceNames(node));
  const cause = where
    ? `there is no key ${quote(key)} in ${where}.`
    : `there is no key ${quote(key)}, as this Secret names no sources.`;
  const cure = /^[-.\w]+$/.test(key)
    ? ` Add the key${where ? "" : `'s source as ${SOURCE}0`}, or use |default=.`
    : " Write {{ and }} for literal braces.";
  return new TemplateError("MissingKey", cause + (suggestion(key, keys) || cure));
}
