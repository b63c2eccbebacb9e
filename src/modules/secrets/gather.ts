import { quote } from "../../formats/messages.ts";
import { SEND_ONLY_TO } from "../../runtime/grants.ts";
import { hasTemplates, SOURCE } from "./annotations.ts";
import { externalSecretOf, idOf, type Material, type MaterialName } from "./material.ts";
import type { Problem } from "./problem.ts";
import { type Recipe, readRecipe, type SourceReference } from "./recipe.ts";

const MAX_REFERENCES = 500;
const MAX_ANNOTATIONS = 20_000;

export type ReadMaterial = (name: MaterialName) => Promise<Material | undefined>;

/** An object, linked to the sources that it is composed from. The links may form cycles. */
export interface Node {
  readonly material: Material;
  /** Undefined for an object that Chandler does not compose. */
  readonly recipe: Recipe | undefined;
  readonly sources: Source[];
  /** Why none of its templates can be tried. */
  readonly problems: Problem[];
}

export interface Source {
  readonly annotation: string;
  /** The N of its annotation, or NaN. */
  readonly number: number;
  readonly node: Node;
}

/** Reads all that a target's templates can reach. This is the only I/O that composition needs. */
export async function gather(target: Material, read: ReadMaterial): Promise<Node> {
  const root = nodeOf(target, true);
  const nodes = new Map([[idOf(target), root]]);
  let annotations = 0;
  const find = async (name: MaterialName): Promise<Node | undefined> => {
    const material = await read(name);
    if (!material) return undefined;
    annotations += Object.keys(material.annotations).length;
    const node = nodeOf(material, !material.immutable);
    nodes.set(idOf(name), node);
    return node;
  };

  // The loop also visits the nodes that it adds.
  let references = 0;
  for (const node of nodes.values()) {
    for (const reference of node.recipe?.sources ?? []) {
      if (++references > MAX_REFERENCES || annotations > MAX_ANNOTATIONS) return tooWide(root);
      link(node, reference, nodes.get(idOf(reference)) ?? (await find(reference)));
    }
  }
  return root;
}

function tooWide(root: Node): Node {
  const limits = `${MAX_REFERENCES} sources or ${MAX_ANNOTATIONS} annotations`;
  const message = `This Secret and those that it is composed from have over ${limits}. Use fewer.`;
  return { ...root, problems: [{ reason: "TooLarge", message }] };
}

function nodeOf(material: Material, canChange: boolean): Node {
  const isComposed =
    canChange &&
    material.kind === "Secret" &&
    hasTemplates(material.annotations) &&
    !externalSecretOf(material);
  const recipe = isComposed ? readRecipe(material) : undefined;
  return { material, recipe, sources: [], problems: [...(recipe?.problems ?? [])] };
}

function link(node: Node, reference: SourceReference, source: Node | undefined): void {
  const { annotation, kind, name, namespace } = reference;
  if (!source) {
    const message = `there is no ${kind} ${quote(name)} in namespace ${namespace}. Create it, or mend the name.`;
    node.problems.push({ reason: "MissingSource", annotation, message });
  } else if (SEND_ONLY_TO in source.material.annotations) {
    const message = `${kind} ${quote(name)} is marked ${SEND_ONLY_TO}, so it cannot be a source.`;
    node.problems.push({ reason: "RestrictedSource", annotation, message });
  } else {
    node.sources.push({
      annotation,
      number: Number(annotation.slice(SOURCE.length)),
      node: source,
    });
  }
}
