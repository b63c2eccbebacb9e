import { own, type StringMap } from "../../formats/json.ts";
import type { ConfigMap, Secret } from "../../kube/builtin.ts";
import type { ObjectName, OwnerReference } from "../../kube/object.ts";
import { externalSecretAmong } from "../../runtime/composed-secret.ts";
import { fromBase64, type Value } from "./template/value.ts";

export type MaterialKind = "Secret" | "ConfigMap";

export interface MaterialName extends ObjectName {
  readonly kind: MaterialKind;
}

/** A Secret or a ConfigMap as composition sees it, whether from the cluster or from a file. */
export interface Material extends MaterialName {
  readonly annotations: StringMap;
  /** Values in base64. */
  readonly encoded: StringMap;
  /** Values as text, which only a ConfigMap has. */
  readonly plain: StringMap;
  /** Values that have been decoded, for the next Secret that is composed from them. */
  readonly decoded: Map<string, Value>;
  readonly type?: string;
  readonly immutable?: boolean;
  readonly owners?: readonly Pick<OwnerReference, "apiVersion" | "kind" | "name">[];
}

export function idOf({ kind, namespace, name }: MaterialName): string {
  return `${kind}/${namespace}/${name}`;
}

export function keysOf({ encoded, plain }: Material): string[] {
  return [...Object.keys(encoded), ...Object.keys(plain)];
}

export function materialOf(object: Secret | ConfigMap): Material {
  return "type" in object ? secretMaterial(object) : configMapMaterial(object);
}

export function storedValue({ encoded, plain, decoded }: Material, key: string): Value | undefined {
  const known = decoded.get(key);
  if (known !== undefined) return known;
  const text = own(encoded, key);
  if (text === undefined) return own(plain, key);
  const value = fromBase64(text);
  decoded.set(key, value);
  return value;
}

export function secretMaterial({ metadata, data, type, immutable }: Secret): Material {
  const { namespace, name, annotations, ownerReferences: owners } = metadata;
  const content = { encoded: data, plain: {}, decoded: new Map(), type, immutable };
  return { kind: "Secret", namespace, name, annotations, owners, ...content };
}

function configMapMaterial({ metadata, data, binaryData }: ConfigMap): Material {
  const { namespace, name, annotations } = metadata;
  return {
    kind: "ConfigMap",
    namespace,
    name,
    annotations,
    encoded: binaryData,
    plain: data,
    decoded: new Map(),
  };
}

export function externalSecretOf({ owners }: Material): string | undefined {
  return externalSecretAmong(owners);
}
