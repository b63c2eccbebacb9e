import { sha256 } from "../../formats/digest.ts";
import type { Metadata } from "../../kube/object.ts";
import { qualifiedName } from "../../runtime/managed/ownership.ts";
import type { ListedAddon } from "./api/replies.ts";
import { legacyUidIn } from "./compat/take-over.ts";

const MAX_QUALIFIED_NAME = 60;

/**
 * An add-on's name: clever-kubernetes-operator's `kubernetes::<Kind>::<uid>`, and then the object's
 * qualified name, which identifies an object that was restored from Git with a new uid and no status.
 */
export function addonName(kind: string, metadata: Metadata, cluster: string | undefined): string {
  return `kubernetes::${kind}::${metadata.uid}::${shortQualifiedName(metadata, cluster)}`;
}

export function shortQualifiedName(metadata: Metadata, cluster: string | undefined): string {
  const full = qualifiedName(metadata, cluster);
  if (full.length <= MAX_QUALIFIED_NAME) return full;
  const hash = sha256(full).slice(0, 12);
  return `${full.slice(0, MAX_QUALIFIED_NAME - 13)}~${hash}`;
}

export interface ParsedName {
  readonly kind?: string;
  readonly uid?: string;
  readonly objectName?: string;
}

/** Reads this form, and both of clever-kubernetes-operator's. */
export function parseAddonName(name: string): ParsedName {
  const legacyUid = legacyUidIn(name);
  if (legacyUid !== undefined) return { uid: legacyUid };
  const [prefix, kind, uid, objectName] = name.split("::");
  return prefix === "kubernetes" ? { kind, uid, objectName } : {};
}

export function ownerUidOf({ name }: Pick<ListedAddon, "name">): string | undefined {
  return parseAddonName(name ?? "").uid;
}

/** The owner's kind and qualified name, as `KIND::NAME`. */
export function ownerNameOf({ name }: Pick<ListedAddon, "name">): string | undefined {
  const { kind, objectName } = parseAddonName(name ?? "");
  return objectName && `${kind}::${objectName}`;
}
