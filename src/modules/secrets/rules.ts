import { own } from "../../formats/json.ts";
import { listSome, quote } from "../../formats/messages.ts";
import { isDataKey } from "../../kube/object.ts";
import { isPlaceholder } from "../../runtime/composed-secret.ts";
import { COPY_FROM, FORMAT, GENERATE } from "./annotations.ts";
import type { Link, Node } from "./gather.ts";
import { keysOf, storedValue } from "./material.ts";
import type { Problem, Reason } from "./problem.ts";
import type { Reference } from "./recipe.ts";
import { isSameValue } from "./template/value.ts";

const MAX_RULES = 20_000;

/** How one key is made. `origin` tells a person where that was asked for. */
export type Rule = { readonly origin: string } & (
  | { readonly by: "template"; readonly text: string }
  | { readonly by: "copy"; readonly from: Node; readonly key: string }
  | { readonly by: "generator" }
);

/** Fills in nodes' rules. A Secret's own annotations win over shared templates, and those over copies. */
export class RuleBook {
  private readonly begun = new Set<Node>();
  private readonly unfinished = new Set<Node>();
  private count = 0;

  get isFull(): boolean {
    return this.count > MAX_RULES;
  }

  write(node: Node): void {
    const { recipe, links, rules } = node;
    if (!recipe || this.begun.has(node)) return;
    this.begun.add(node);
    this.unfinished.add(node);
    const inRole = (role: Reference["role"]): Link[] =>
      links.filter(({ reference }) => reference.role === role);
    const problems = [
      ...inRole("original").map((link) => (this.isFull ? undefined : this.copy(node, link))),
      ...inRole("library").map((link) => (this.isFull ? undefined : this.share(node, link))),
    ];
    node.problems.push(...problems.filter((problem) => problem !== undefined));
    for (const key of recipe.generators.keys()) {
      rules.set(key, { by: "generator", origin: GENERATE + key });
    }
    for (const [key, text] of recipe.templates) {
      rules.set(key, { by: "template", text, origin: FORMAT + key });
    }
    spareOwnKeys(node);
    this.unfinished.delete(node);
  }

  private copy(node: Node, link: Link): Problem | undefined {
    const { node: from, reference } = link;
    if (this.unfinished.has(from)) {
      return faultIn(link, "Cycle", "is itself a copy of this Secret. Break the cycle.");
    }
    this.write(from);
    if (from.problems.length > 0) {
      return faultIn(link, "BrokenSource", "cannot itself be composed. Mend that first.");
    }
    const lasting = keysOf(from.material).filter((key) => !from.recipe?.composedBefore.has(key));
    const keys = [...new Set([...lasting, ...from.rules.keys()])];
    const rules = keys.map((key): [string, Rule] => [
      reference.prefix + key,
      { by: "copy", from, key, origin: COPY_FROM },
    ]);
    if (rules.every(([key]) => isDataKey(key))) return this.add(node, link, rules);
    return faultIn(link, "InvalidAnnotation", "has a key that cannot take this prefix.");
  }

  private share(node: Node, link: Link): Problem | undefined {
    const { name, plain } = link.node.material;
    const rules = Object.entries(plain).map(([key, text]): [string, Rule] => [
      key,
      { by: "template", text, origin: `${key} in ConfigMap ${name}` },
    ]);
    return this.add(node, link, rules);
  }

  private add(node: Node, link: Link, rules: readonly [string, Rule][]): Problem | undefined {
    this.count += rules.length;
    for (const [key, rule] of rules) node.rules.set(key, rule);
    // It may have just been wiped, and that must not spread.
    if (rules.length > 0) return undefined;
    return faultIn(link, "MissingKey", "has no keys. Fill it, or remove it here.");
  }
}

function faultIn({ reference }: Link, reason: Reason, fault: string): Problem {
  const { annotation, kind, name } = reference;
  return { reason, annotation, message: `${kind} ${quote(name)} ${fault}` };
}

/** Nobody named a copied key, so it does not take over one that was set by hand. */
function spareOwnKeys({ material, recipe, rules, warnings }: Node): void {
  const differing: string[] = [];
  for (const [key, rule] of rules) {
    const isFree =
      recipe?.composedBefore.has(key) || isPlaceholder(own(material.encoded, key) ?? "");
    if (rule.by !== "copy" || isFree) continue;
    rules.delete(key);
    const [ours = "", theirs = ""] = [
      storedValue(material, key),
      storedValue(rule.from.material, rule.key),
    ];
    if (!isSameValue(ours, theirs)) differing.push(key);
  }
  if (differing.length === 0) return;
  const message = `this Secret has its own ${listSome(differing)}, which is kept. Remove it to get the copy.`;
  warnings.push({ reason: "KeyNotCopied", annotation: COPY_FROM, message });
}
