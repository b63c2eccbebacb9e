import {
  type Alias,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  type Scalar as ScalarNode,
  visit,
  type YAMLMap,
} from "yaml";
import { isJsonObject, type Json, type JsonObject } from "./json.ts";
import { FileError, type Location } from "./user-error.ts";
import { asKey, asValue, resolvePlain, type Scalar } from "./yaml-scalars.ts";
import type { SyntaxTree } from "./yaml-syntax.ts";

const MAX_ALIASED_VALUES = 1_000_000;
const MAX_DEPTH = 200;
const TAG = "tag:yaml.org,2002:";
const TYPE_OF_TAG: Readonly<Record<string, readonly string[]>> = {
  [`${TAG}null`]: ["object"],
  [`${TAG}bool`]: ["boolean"],
  [`${TAG}int`]: ["bigint"],
  [`${TAG}float`]: ["number", "bigint"],
};

/** Turns a syntax tree into the JSON that kubectl would send, and remembers where each key was. */
export class ValueReader {
  private readonly anchored = new Map<Alias, Node | undefined>();
  private readonly offsets = new Map<Json, Map<string | undefined, number>>();
  private aliasedValues = 0;
  private aliasDepth = 0;

  constructor(
    private readonly tree: SyntaxTree,
    private readonly lossy: boolean,
  ) {}

  read(): Json {
    const anchors = new Map<string, Node>();
    visit(this.tree.document, {
      Node: (_, node) => {
        if (isAlias(node)) this.anchored.set(node, anchors.get(node.source));
        else if (node.anchor) anchors.set(node.anchor, node);
      },
    });
    return this.value(this.tree.document.contents, 0);
  }

  /** Where an object that `read` returned, or one of its keys, stands in the file. */
  locate(object: Json, key?: string): Location {
    const offsets = this.offsets.get(object);
    const start = this.tree.document.contents?.range[0] ?? 0;
    return this.tree.locate(offsets?.get(key) ?? offsets?.get(undefined) ?? start);
  }

  private value(node: unknown, depth: number): Json {
    if (depth > MAX_DEPTH) {
      throw this.fault(node, `nested over ${MAX_DEPTH} levels deep, or an alias holds itself.`);
    }
    if (this.aliasDepth > 0 && ++this.aliasedValues > MAX_ALIASED_VALUES) {
      throw this.fault(node, `aliases expand to over ${MAX_ALIASED_VALUES} values. Use fewer.`);
    }
    if (isAlias(node)) return this.alias(node, depth);
    if (isMap(node)) return this.map(node, depth);
    if (isSeq(node)) return node.items.map((item) => this.value(item, depth + 1));
    if (!isScalar(node)) return null;

    const scalar = this.scalar(node);
    if (typeof scalar === "number" && !Number.isFinite(scalar)) {
      throw this.fault(node, "JSON has no infinity or NaN. Put the value in quotes.");
    }
    return asValue(scalar);
  }

  private alias(node: Alias, depth: number): Json {
    this.aliasDepth++;
    const value = this.value(this.target(node), depth + 1);
    this.aliasDepth--;
    return value;
  }

  private target(alias: Alias): Node {
    const node = this.anchored.get(alias);
    if (node) return node;
    throw this.fault(alias, "an alias names no anchor. A value that starts with * needs quotes.");
  }

  private map(node: YAMLMap, depth: number): JsonObject {
    const entries = new Map<string, Json>();
    const offsets = new Map<string | undefined, number>([[undefined, offsetOf(node)]]);

    // The last of a repeated key wins, and a merge overrides the keys above it.
    for (const { key, value } of node.items) {
      const read = this.value(value, depth + 1);
      const isMerge = isScalar(key) && key.type === "PLAIN" && key.value === "<<";
      const additions: [string, Json][] = isMerge
        ? this.merged(key, read)
        : [[this.key(key), read]];
      for (const [name, addition] of additions) {
        entries.set(name, addition);
        offsets.set(name, offsetOf(key));
      }
    }
    const object = Object.fromEntries(entries);
    this.offsets.set(object, offsets);
    return object;
  }

  private merged(node: unknown, value: Json): [string, Json][] {
    const maps = Array.isArray(value) ? value.toReversed() : [value];
    if (!maps.every(isJsonObject)) throw this.fault(node, '"<<" takes a map or a list of maps.');
    return maps.flatMap((map) => Object.entries(map));
  }

  private key(node: unknown): string {
    const written = isAlias(node) ? this.target(node) : node;
    const scalar = isScalar(written) ? this.scalar(written) : null;
    if (scalar !== null) return asKey(scalar);
    throw this.fault(node, "a key is null, a map or a list. Text with { or [ needs quotes.");
  }

  private scalar(node: ScalarNode): Scalar {
    const text = String(node.value ?? "");
    if (this.lossy && text.includes("\ufffd")) {
      throw this.fault(node, "a value holds bytes that are not UTF-8. Save the file as UTF-8.");
    }
    if (node.tag === undefined) return node.type === "PLAIN" ? resolvePlain(text) : text;
    if (node.tag === `${TAG}binary`) return Buffer.from(text, "base64").toString();

    const types = TYPE_OF_TAG[node.tag];
    if (!types) return text;
    const scalar = resolvePlain(text);
    if (!types.includes(typeof scalar)) throw this.fault(node, "a value does not fit its !! tag.");
    return scalar;
  }

  private fault(node: unknown, problem: string): FileError {
    return new FileError(this.tree.locate(offsetOf(node)), problem);
  }
}

function offsetOf(node: unknown): number {
  return (isNode(node) ? node.range?.[0] : undefined) ?? 0;
}
