import type { StringMap } from "../../formats/json.ts";
import { quote } from "../../formats/messages.ts";
import { isDataKey, isObjectName } from "../../kube/object.ts";
import { composedKeys, FORMAT, SOURCE, VARIABLE } from "./annotations.ts";
import type { Material, MaterialName } from "./material.ts";
import type { Problem } from "./problem.ts";

const MAX_SOURCES = 100;

export interface SourceReference extends MaterialName {
  readonly annotation: string;
}

/** What a Secret's annotations ask for. */
export interface Recipe {
  /** In byte order of their annotations, as fancycrets has them. The last to hold a key wins. */
  readonly sources: readonly SourceReference[];
  readonly templates: ReadonlyMap<string, string>;
  readonly variables: ReadonlyMap<string, string>;
  /** The keys that Chandler has composed so far, whether or not they still have templates. */
  readonly composedBefore: ReadonlySet<string>;
  readonly problems: readonly Problem[];
}

export function readRecipe({ namespace, annotations }: Material): Recipe {
  const templates = named(FORMAT, annotations);
  const variables = named(VARIABLE, annotations);
  const sources: SourceReference[] = [];
  const problems: Problem[] = [];

  for (const [suffix, text] of named(SOURCE, annotations)) {
    const source = parseSource(SOURCE + suffix, text.trim(), namespace);
    if ("reason" in source) problems.push(source);
    else sources.push(source);
  }
  for (const key of templates.keys()) {
    if (isDataKey(key)) continue;
    const rule = 'Use letters, digits, "-", "_" and ".", and do not start with "..".';
    problems.push(invalid(FORMAT + key, `${quote(key)} cannot be a Secret's key. ${rule}`));
  }
  const [surplus] = sources.splice(MAX_SOURCES);
  if (surplus) {
    problems.push(invalid(surplus.annotation, `a Secret can have ${MAX_SOURCES} sources at most.`));
  }
  return {
    sources,
    templates,
    variables,
    composedBefore: new Set(composedKeys(annotations)),
    problems,
  };
}

/** The annotations that have a prefix, by the rest of their names, in byte order. */
function named(prefix: string, annotations: StringMap): Map<string, string> {
  const names = Object.keys(annotations).filter((name) => name.startsWith(prefix));
  return new Map(names.sort().map((name) => [name.slice(prefix.length), annotations[name] ?? ""]));
}

function parseSource(annotation: string, text: string, home: string): SourceReference | Problem {
  const [, prefix = "", namespace = home, name = ""] =
    /^(configmap:|secret:)?\s*(?:([^/]+)\/)?(.*)$/is.exec(text) ?? [];
  if (!isObjectName(name)) {
    const rule = "Write one Secret's name, or configmap:NAME, in lower case.";
    return invalid(annotation, `${quote(text)} is not the name of a source. ${rule}`);
  }
  if (namespace !== home) {
    const rule =
      "A source must be in the Secret's own namespace; for a ConfigMap, write configmap:NAME.";
    return invalid(annotation, `${quote(text)} names another namespace. ${rule}`);
  }
  const kind = prefix.toLowerCase() === "configmap:" ? "ConfigMap" : "Secret";
  return { annotation, kind, namespace, name };
}

function invalid(annotation: string, message: string): Problem {
  return { reason: "InvalidAnnotation", annotation, message };
}
