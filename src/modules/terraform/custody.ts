import { quote } from "../../formats/messages.ts";
import { Secret } from "../../kube/builtin.ts";
import { isObjectName } from "../../kube/object.ts";
import { stalled } from "../../runtime/conditions.ts";
import { hold } from "../../runtime/held-secret.ts";
import { CREATE_DESPITE, REMOTE_ID } from "../../runtime/managed/remote.ts";
import type { Options, Subject } from "./blueprint.ts";
import { KINDS } from "./kinds.ts";
import { MAX_PARTS } from "./protocol/ledger.ts";
import {
  holderName,
  isHeldBy,
  isPartOf,
  newVault,
  providingShelf,
  STATE_FINALIZER,
  STATE_OF,
} from "./protocol/shelves.ts";
import { mayList } from "./protocol/state.ts";
import { partName, type Shelf, Vault } from "./protocol/vault.ts";
import { resources } from "./report.ts";
import { RunnableStatus } from "./statuses.ts";

type StateRecord = NonNullable<RunnableStatus["state"]>;

/** Which state Secret is an object's: making it, adopting it, and letting it go. */
export class Custody {
  readonly shelf: Shelf;
  private readonly name: string;
  private readonly namespace: string;
  private readonly holder: string;

  constructor(
    private readonly subject: Subject,
    private readonly options: Options,
  ) {
    const { draft, context } = subject;
    const { namespace } = draft.metadata;
    this.namespace = namespace;
    this.name = draft.status.state?.secretName ?? (draft.spec.adopt || options.stateSecret);
    this.holder = holderName(draft.kind.kind, draft.metadata);
    this.shelf = providingShelf(
      {
        get: (name) => context.fetch(Secret, { namespace, name }),
        patch: (secret, data) => context.patch(Secret, secret, { data }),
      },
      (secret) => context.create(Secret, namespace, secret),
    );
  }

  /** The object's own state Secret, from the server: a state may just have been pushed to it. */
  async findLatest(): Promise<Secret | undefined> {
    // Read, so that a change to it wakes this object.
    await this.read();
    return isObjectName(this.name) ? this.ifOwn(await this.shelf.get(this.name)) : undefined;
  }

  /** For an object that was restored with its status, and is deleted before it has adopted its state. */
  async regain(finalizer: string): Promise<Secret | undefined> {
    return isState(await this.read()) && this.stateOnRecord() ? this.acquire(finalizer) : undefined;
  }

  /** Finds, adopts or makes it. The finalizer goes on the object first. */
  async establish(finalizer: string): Promise<Vault> {
    const { draft, context } = this.subject;
    const { status, spec } = draft;
    const secret = this.ifOwn(await this.read()) ?? (await this.acquire(finalizer));
    await draft.mark(finalizer, { [REMOTE_ID]: this.name });
    await hold(Secret, secret.metadata, STATE_FINALIZER, context);
    status.origin ??= spec.adopt === this.name ? "Adopted" : "Created";
    return new Vault(this.shelf, (await this.read()) ?? secret);
  }

  refuseSecondAdoption(): void {
    const { adopt } = this.subject.draft.spec;
    if (!adopt || adopt === this.name) return;
    throw stalled(
      "AlreadyHolding",
      `This object already has the state in ${this.name}. Remove spec.adopt.`,
    );
  }

  /** Stalls if a state that listed resources has gone, unless a person has said to start afresh. */
  refuseIfLost(vault: Vault | undefined): void {
    const state = this.stateOnRecord();
    if (!state || vault?.ledger.state || vault?.ledger.blobs.tfstate) return;
    throw stalled(
      "StateLost",
      `The state in the Secret ${this.name} listed ${resources(state.resources)}, and is gone. What it listed may still exist. ` +
        `Restore it with "chandler state push". To forget that: ${this.waiver(lossOf(state))}`,
    );
  }

  /** Takes Chandler's hold off the Secret and its parts, and deletes them unless they are to be kept. */
  async release(secret: Secret, isKept: boolean): Promise<void> {
    const { context } = this.subject;
    const all = [secret];
    while (all.length <= MAX_PARTS) {
      const part = await this.shelf.get(partName(this.name, all.length));
      if (!part || !isPartOf(this.name, part)) break;
      all.push(part);
    }
    // From the end, so that whatever a crash leaves is found again.
    for (const { metadata } of all.reverse()) {
      if (!isKept) await context.delete(Secret, { ...secret, metadata });
      const left = await this.shelf.get(metadata.name);
      const finalizers = left?.metadata.finalizers?.filter((name) => name !== STATE_FINALIZER);
      if (left) await context.patch(Secret, left, { metadata: { finalizers } });
    }
  }

  /** What the status says of a state that listed resources, unless a person has written that off. */
  private stateOnRecord(): StateRecord | undefined {
    const { metadata, status } = this.subject.draft;
    const { state } = status;
    const isWaived = state && metadata.annotations[CREATE_DESPITE] === lossOf(state);
    return state && mayList(state) && !isWaived ? state : undefined;
  }

  private ifOwn(secret: Secret | undefined): Secret | undefined {
    const recordedUid = this.subject.draft.status.state?.secretUid;
    return secret && isHeldBy(secret, this.holder, recordedUid) ? secret : undefined;
  }

  private async read(): Promise<Secret | undefined> {
    const { namespace, name } = this;
    if (isObjectName(name)) return this.subject.context.get(Secret, { namespace, name });
    if (this.subject.draft.metadata.deletionTimestamp) return undefined;
    throw stalled(
      "InvalidSpec",
      `${quote(name)} cannot name a Secret. Mend spec.state.secretName or spec.adopt.`,
    );
  }

  private async acquire(finalizer: string): Promise<Secret> {
    const { draft, context } = this.subject;
    const existing = await this.read();
    // After a restore the status names the Secret by a uid that it no longer has, and nothing is lost.
    if (!isState(existing)) this.refuseIfLost(undefined);
    if (existing && !isState(existing)) {
      const cure =
        'Set spec.state.secretName to another name. To bring a state in, use "chandler state push".';
      throw stalled(
        "SecretConflict",
        `The Secret ${this.name} is not a state of Chandler's. ${cure}`,
      );
    }
    if (draft.spec.adopt === this.name && (existing || !draft.status.state))
      return this.adopt(existing, finalizer);

    const earlier = draft.status.state ? undefined : draft.metadata.annotations[REMOTE_ID];
    if (existing) {
      const afresh = draft.status.state ? "" : " For a new, empty one, use another name.";
      const cure = `To take it over, set spec.adopt: ${this.name}.${afresh}`;
      throw stalled("PossibleCopy", `The Secret ${this.name} has another object's state. ${cure}`);
    }
    if (earlier && draft.metadata.annotations[CREATE_DESPITE] !== earlier) {
      const cause = `This looks like a copy or a restored backup of the object whose state was in ${quote(earlier)}.`;
      throw stalled(
        "PossibleCopy",
        `${cause} To take that over, set spec.adopt. For a new, empty state: ${this.waiver(earlier)}`,
      );
    }
    await draft.mark(finalizer);
    return context.create(Secret, this.namespace, newVault(this.name, this.holder));
  }

  private async adopt(secret: Secret | undefined, finalizer: string): Promise<Secret> {
    const { draft, context } = this.subject;
    if (!secret)
      throw stalled("NothingToAdopt", `There is no Secret ${this.name}. Mend spec.adopt.`);
    for (const kind of KINDS) {
      const holder = (await context.list(kind, this.namespace)).find(
        ({ metadata, status }) =>
          metadata.uid !== draft.metadata.uid &&
          (RunnableStatus.safeParse(status).data?.state?.secretName === this.name ||
            secret.metadata.annotations[STATE_OF] === holderName(kind.kind, metadata)),
      );
      const cure = "Delete that object with deletionPolicy: Retain, or remove spec.adopt.";
      if (holder)
        throw stalled("AlreadyHeld", `${this.name} is held by ${holder.metadata.name}. ${cure}`);
    }
    const { hasOwnBackend = this.options.hasOwnBackend } = new Vault(this.shelf, secret).ledger;
    if (hasOwnBackend !== this.options.hasOwnBackend) {
      const backend = hasOwnBackend ? "Module" : "Secret";
      throw stalled(
        "InvalidBackend",
        `${this.name} was made with spec.state.backend: ${backend}. Set that.`,
      );
    }
    await draft.mark(finalizer);
    return context.patch(Secret, secret, {
      metadata: { annotations: { [STATE_OF]: this.holder } },
    });
  }

  private waiver(value: string): string {
    const word = /^[-\w./]+$/.test(value) ? value : "<that name>";
    return `${this.subject.draft.kubectl("annotate")} --overwrite ${CREATE_DESPITE}=${word}`;
  }
}

function isState(secret: Secret | undefined): boolean {
  return secret !== undefined && STATE_OF in secret.metadata.annotations;
}

function lossOf({ secretUid, serial }: StateRecord): string {
  return `${secretUid}/${serial}`;
}
