import { own, type StringMap } from "../formats/json.ts";
import { listSome, quote } from "../formats/messages.ts";
import { Secret } from "../kube/builtin.ts";
import { apiVersionOf, type Resource } from "../kube/kind.ts";
import { isDataKey, isObjectName, type Metadata, type OwnerReference } from "../kube/object.ts";
import { stalled } from "./conditions.ts";
import type { Context } from "./reconciler.ts";

/** The keys that `mirror` wrote, and so may remove. */
const PUBLISHED_KEYS = "chandler.dev/published-keys";

export interface Owner {
  readonly kind: Resource;
  readonly metadata: Metadata;
}

/** The Secret in which an object publishes its credentials. Others' keys and metadata stay. */
export class OwnedSecret {
  constructor(
    private readonly owner: Owner,
    private readonly name: string,
    private readonly context: Context<unknown>,
  ) {}

  /** The Secret, if there is one. Stalls if it is somebody else's. */
  async read(): Promise<Secret | undefined> {
    const { name } = this;
    if (!isObjectName(name)) {
      throw stalled("InvalidSpec", `${quote(name)} cannot name a Secret. Set spec.secretName.`);
    }
    const secret = await this.context.get(Secret, {
      namespace: this.owner.metadata.namespace,
      name,
    });
    if (!secret || secret.metadata.ownerReferences?.some((ref) => this.isOwner(ref))) return secret;
    const cure = "Delete it, or set spec.secretName to another name.";
    throw stalled("SecretConflict", `The Secret ${quote(name)} is not this object's. ${cure}`);
  }

  /** Sets these keys. None is ever removed or blanked, since a service's answer may be partial. */
  async update(values: StringMap): Promise<void> {
    const secret = await this.read();
    const entries = Object.entries(values).filter(
      ([key, value]) => value !== "" || !own(secret?.data ?? {}, key),
    );
    await this.write(secret, Object.fromEntries(entries), [], {});
  }

  /** Makes these the published keys, and removes any that were published before. */
  async mirror(values: StringMap): Promise<void> {
    const secret = await this.read();
    const listed = secret?.metadata.annotations[PUBLISHED_KEYS];
    const published = listed?.split(",") ?? Object.keys(secret?.data ?? {});
    const removed = published.filter((key) => !Object.hasOwn(values, key));
    const keys = Object.keys(values).sort().join(",");
    await this.write(secret, values, removed, keys === listed ? {} : { [PUBLISHED_KEYS]: keys });
  }

  private async write(
    secret: Secret | undefined,
    values: StringMap,
    removed: readonly string[],
    annotations: StringMap,
  ): Promise<void> {
    refuseInvalidKeys(Object.keys(values));
    const changed = Object.entries(values)
      .map(([key, value]): [string, string] => [key, Buffer.from(value).toString("base64")])
      .filter(([key, encoded]) => own(secret?.data ?? {}, key) !== encoded);
    const data = Object.fromEntries([...changed, ...removed.map((key) => [key, null])]);

    const { namespace, uid } = this.owner.metadata;
    const references = secret?.metadata.ownerReferences ?? [];
    const others = references.filter((reference) => !this.isOwner(reference));
    const isOwned = references.some((reference) => reference.uid === uid);
    const metadata = {
      annotations,
      ...(!isOwned && { ownerReferences: [...others, this.reference()] }),
    };

    if (secret && isOwned && Object.keys({ ...data, ...annotations }).length === 0) return;
    if (secret) await this.context.patch(Secret, secret, { metadata, data });
    else
      await this.context.create(Secret, namespace, {
        metadata: { name: this.name, ...metadata },
        data,
      });
    this.context.log.info(
      { secret: this.name, keys: listSome(Object.keys(data)) },
      "Published keys",
    );
  }

  /** A reference with another uid is to a predecessor, which is gone, since it had our name. */
  private isOwner({ apiVersion, kind, name }: OwnerReference): boolean {
    const { kind: resource, metadata } = this.owner;
    return (
      apiVersion.startsWith(`${resource.group}/`) &&
      kind === resource.kind &&
      name === metadata.name
    );
  }

  private reference(): OwnerReference {
    const { kind, metadata } = this.owner;
    const { name, uid } = metadata;
    return { apiVersion: apiVersionOf(kind), kind: kind.kind, name, uid, controller: true };
  }
}

export function refuseInvalidKeys(keys: readonly string[]): void {
  const invalid = keys.filter((key) => !isDataKey(key)).map(quote);
  if (invalid.length === 0) return;
  const rule = 'Use letters, digits, "-", "_" and ".".';
  throw stalled("InvalidKey", `${listSome(invalid)} cannot be a Secret's key. ${rule}`);
}
