import { own } from "../../formats/json.ts";
import { ConfigMap, Secret } from "../../kube/builtin.ts";
import type { Kind } from "../../kube/kind.ts";
import { isObjectName } from "../../kube/object.ts";
import { asksForKeys, composedKeys } from "../../runtime/annotations.ts";
import type { KeyedDigest } from "../../runtime/keyed-digest.ts";
import { type DataKind, describeUse, type Use } from "./uses.ts";
import type { Wish } from "./wish.ts";

export type Source = Secret | ConfigMap;
export const SOURCE_KINDS: Readonly<Record<DataKind, Kind<Source>>> = { Secret, ConfigMap };

/** A use, and what it gives now. */
export interface Reading {
  readonly use: Use;
  readonly source: Source | undefined;
}

export async function readAll(
  uses: readonly Use[],
  wish: Wish,
  read: (kind: Kind<Source>, name: string) => Promise<Source | undefined>,
): Promise<Reading[]> {
  const readings: Reading[] = [];
  for (const use of uses) {
    const source = isObjectName(use.name)
      ? await read(SOURCE_KINDS[use.kind], use.name)
      : undefined;
    if (wish.accepts(use, source?.metadata.annotations ?? {})) readings.push({ use, source });
  }
  return readings;
}

export function digestOf({ use, source }: Reading, digest: KeyedDigest): string {
  const keys = use.key === undefined ? keysIn(source).sort() : [use.key];
  return digest(keys.map((key) => [key, valueIn(source, key) ?? null]));
}

/** Why no new pod could start. */
export function lackIn({ use, source }: Reading): string | undefined {
  const isThere = use.key === undefined ? source : valueIn(source, use.key) !== undefined;
  if (isThere || use.isOptional) return undefined;
  return `${describeUse(source ? use : { ...use, key: undefined })} does not exist`;
}

/** A composed Secret that has been wiped or made again, and will have its keys back. */
export function isUnfilled({ source }: Reading): boolean {
  if (!source || !isComposed(source)) return false;
  const keys = composedKeys(source.metadata.annotations);
  return keys.length === 0 || keys.some((key) => !Object.hasOwn(source.data, key));
}

export function isComposed(source: Source): boolean {
  return "type" in source && asksForKeys(source.metadata.annotations);
}

function keysIn(source: Source | undefined): string[] {
  const binary = source && "binaryData" in source ? source.binaryData : {};
  return [...Object.keys(source?.data ?? {}), ...Object.keys(binary)];
}

function valueIn(source: Source | undefined, key: string): string | undefined {
  if (!source) return undefined;
  return (
    own(source.data, key) ?? ("binaryData" in source ? own(source.binaryData, key) : undefined)
  );
}
