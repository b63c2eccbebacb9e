import type { Index } from "../../formats/indexed-map.ts";
import { hasStatus } from "../../kube/errors.ts";
import { keyOf, type ObjectName } from "../../kube/object.ts";
import type { CustomKind, CustomObject } from "../resource/definition.ts";

export interface SecretClaim {
  /** The Secret that the object publishes. */
  readonly name: string;
  /** Its status shows that an external resource exists or has been requested. */
  readonly isRecorded: boolean;
}

export interface Claimant {
  readonly kind: CustomKind;
  readonly object: CustomObject;
}

interface IndexReader {
  findByIndex(
    kind: CustomKind,
    index: Index<CustomObject>,
    text: string,
    namespace: string,
  ): Promise<CustomObject[]>;
}

interface ClaimingKind {
  claimOf(object: CustomObject): SecretClaim | undefined;
  readonly bySecretName: Index<CustomObject>;
}

/**
 * Reserves the name of a Secret that does not exist yet for one object, across all kinds. Creating an
 * empty Secret would do that too, but would let pods start without their credentials.
 */
export class SecretClaims {
  private readonly kinds = new Map<CustomKind, ClaimingKind>();
  /** Claims that no status may show yet: the claimant's uid, by the Secret's key. */
  private readonly pending = new Map<string, string>();
  private readonly parsed = new WeakMap<CustomObject, SecretClaim | undefined>();

  register<Spec, Status>(
    kind: CustomKind<Spec, Status>,
    claimIn: (parts: {
      metadata: CustomObject["metadata"];
      spec: Spec;
      status: Status;
    }) => SecretClaim,
  ): void {
    const claimOf: ClaimingKind["claimOf"] = (object) => {
      if (!this.parsed.has(object)) {
        const spec = kind.spec.safeParse(object.spec).data;
        const status = kind.status.safeParse(object.status).data;
        const { metadata } = object;
        this.parsed.set(object, spec && status ? claimIn({ metadata, spec, status }) : undefined);
      }
      return this.parsed.get(object);
    };
    this.kinds.set(kind, { claimOf, bySecretName: (object) => claimOf(object)?.name });
  }

  /** Claims the name for the object with this uid, or returns the object that has it. */
  async claim(
    secret: ObjectName,
    uid: string,
    context: IndexReader,
  ): Promise<Claimant | undefined> {
    const lists = [...this.kinds].map(async ([kind, { claimOf, bySecretName }]) => {
      const found = await context
        .findByIndex(kind, bySecretName, secret.name, secret.namespace)
        .catch(unlessForbidden);
      return found.map((object) => ({ kind, object, isRecorded: claimOf(object)?.isRecorded }));
    });
    const candidates = (await Promise.all(lists)).flat();

    // Nothing is awaited from here on, so of two claims at once the second sees the first.
    const key = keyOf(secret);
    const recorded = candidates.filter(({ isRecorded }) => isRecorded);
    const holder =
      candidates.find(({ object }) => object.metadata.uid === this.pending.get(key)) ??
      recorded.find(({ object }) => object.metadata.uid === uid) ??
      recorded[0];
    if (holder && holder.object.metadata.uid !== uid) return holder;
    this.pending.set(key, uid);
    return undefined;
  }

  /** The Secret exists, and its owner reference has taken the place of the claim. */
  release(secret: ObjectName): void {
    this.pending.delete(keyOf(secret));
  }
}

/** A kind that the operator may not list is not reconciled either, and must not hold up the others. */
function unlessForbidden(error: unknown): CustomObject[] {
  if (!hasStatus(error, 403)) throw error;
  return [];
}
