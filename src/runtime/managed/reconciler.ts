import { listSome, messageOf } from "../../formats/messages.ts";
import { hasStatus } from "../../kube/errors.ts";
import type { ReconcileContext } from "../controller/reconciler.ts";
import { type ReasonMessage, stalled, waiting } from "../resource/conditions.ts";
import { knownReason } from "../resource/reasons.ts";
import type { ResourceScope } from "../resource/scope.ts";
import { ConnectionSecret } from "../secrets/connection-secret.ts";
import { AtMostOnce, type GracePeriods } from "./at-most-once.ts";
import {
  type ConnectionDetails,
  CREATE_DESPITE,
  type ExternalClient,
  type ExternalResource,
  type ManagedKind,
  type ManagedSpec,
  type ManagedStatus,
  type OwnerLookup,
  REMOTE_ID,
} from "./external-client.ts";
import type { ManagedOptions } from "./options.ts";
import {
  decideOwnership,
  enforceOwnership,
  nothingToAdoptError,
  type OwnershipIndex,
  serverChangedError,
} from "./ownership.ts";
import { RETAINED_BY, wasAdopted } from "./retention.ts";

const POLL_MS = 3000;

export interface ManagedDeps<Spec, Status extends ManagedStatus, R extends ExternalResource> {
  readonly managed: ManagedKind<Spec, Status, R>;
  readonly options: ManagedOptions;
  readonly owners: OwnershipIndex;
  readonly resource: ResourceScope<Spec, Status>;
  readonly context: ReconcileContext<GracePeriods>;
  readonly client: ExternalClient<R>;
  /** Whether the external resource is to outlive its object. */
  isRetained(): boolean;
}

/**
 * One reconcile of one managed object. It never creates twice because of three rules:
 *
 * 1. `status.creation: Requested` is written before a create, guarded by the object's version.
 * 2. An external resource carries its object's uid, so one that was created can be found again.
 * 3. While the status says Requested, "not found" is final only after the grace period.
 */
export class ManagedReconciler<
  Spec extends ManagedSpec,
  Status extends ManagedStatus,
  R extends ExternalResource,
> {
  private readonly creation: AtMostOnce;

  constructor(private readonly deps: ManagedDeps<Spec, Status, R>) {
    const { context, resource } = deps;
    const isRequested = (): boolean => resource.status.creation === "Requested";
    this.creation = new AtMostOnce("create", context.state, isRequested);
  }

  async reconcile(): Promise<ReasonMessage> {
    const { resource, client, managed } = this.deps;
    const { finalizer, noun } = managed;
    const external = (await this.getRecorded()) ?? (await this.adoptOrCreate());
    await resource.ensureFinalizer(finalizer, { [REMOTE_ID]: external.id });
    await this.publish(await client.observe?.(external));
    await this.publish((await client.reconcile(external)) || undefined);

    const id = this.id ?? external.id;
    if (managed.isReplaceable) await resource.ensureFinalizer(finalizer, { [REMOTE_ID]: id });
    else await this.reportDuplicates(id);
    if (this.toAdopt) enforceOwnership({ noun, ownedId: id, adoption: { id: this.toAdopt } });

    const notes = (resource.status.conditions ?? [])
      .filter(({ type }) => type === "Drifted" || type === "Duplicated")
      .map(({ type }) => ` See the condition ${type}.`);
    return { reason: "Available", message: `The ${noun} ${id} is available.${notes.join("")}` };
  }

  async delete(): Promise<void> {
    const { resource, client, managed, context } = this.deps;
    await client.prepareDelete?.();
    const external = (await this.getRecorded()) ?? (await this.findBeforeDeleting());
    if (!external) return;

    // With the id and its origin persisted, a later reconcile cannot go on to delete a duplicate.
    await resource.patchStatus();
    await client.delete(external);
    if (await client.get(external.id)) {
      throw waiting(
        "Deleting",
        `Waiting for the ${managed.noun} ${external.id} to be deleted.`,
        POLL_MS,
      );
    }
    context.log.info({ id: external.id }, "Deleted the external resource");
  }

  private get id(): string | undefined {
    return this.deps.managed.idOf(this.deps.resource.status);
  }

  /** The id that the spec asks to adopt, unless that has been done. */
  private get toAdopt(): string | undefined {
    const { spec, status } = this.deps.resource;
    const isDone = this.deps.managed.isReplaceable && status.adopted === spec.adopt;
    return isDone || spec.adopt === this.id ? undefined : spec.adopt;
  }

  /** Undefined for a kind that has no Secret, or writes it itself. */
  private get secret(): ConnectionSecret | undefined {
    const { client, managed, resource, context } = this.deps;
    if (!client.observe || !managed.secretNameOf) return undefined;
    return new ConnectionSecret(resource, managed.secretNameOf(resource), context);
  }

  private async publish(details: ConnectionDetails | undefined): Promise<void> {
    if (!details) return;
    const { secret } = this;
    if (!secret) throw new Error("A kind with connection details needs secretNameOf and observe.");
    if (details.isComplete) await secret.replaceKeys(details.values);
    else await secret.mergeKeys(details.values);
    details.afterPublish?.();
  }

  /** The external resource that the status names, if it exists. */
  private async getRecorded(): Promise<R | undefined> {
    const { resource, client } = this.deps;
    const { id } = this;
    if (!id) return undefined;

    const { found, isPending } = await this.creation.find(() => client.get(id));
    if (!found && isPending) throw this.createPendingError();
    resource.status.creation = undefined;
    this.creation.settle();
    if (found) resource.status.origin ??= wasAdopted(resource.metadata) ? "Adopted" : "Created";
    return found;
  }

  /** Finds, adopts or creates an external resource for an object that has none. */
  private async adoptOrCreate(): Promise<R> {
    const { found, isPending } = await this.findByOwner();
    if (!this.recover(found)) {
      if (isPending) throw this.createPendingError();
      if (this.toAdopt) return this.adopt(this.toAdopt);
      this.assertSafeToCreate(found);
      await this.create();
    }
    const external = await this.getRecorded();
    if (external) return external;
    throw waiting("Creating", `Waiting for the ${this.deps.managed.noun} to appear.`, POLL_MS);
  }

  private async findBeforeDeleting(): Promise<R | undefined> {
    const { resource, managed, client } = this.deps;
    const { id } = this;
    if (id && client.location?.former) throw serverChangedError(managed.noun, id, client.location);
    if (id && resource.status.origin) return undefined;
    // A previous operator may have been stopped in the middle of a create.
    if (!id) resource.status.creation ??= "Requested";

    const { found, isPending } = await this.findByOwner();
    if (this.recover(found)) return this.getRecorded();
    if (isPending) throw this.createPendingError();
    return undefined;
  }

  /** Records an external resource that carries this object's uid. Returns whether there was one. */
  private recover({ ownedIds }: OwnerLookup): boolean {
    const { resource, managed } = this.deps;
    // A resource that has vanished is never swapped for a duplicate, which may be empty.
    if (this.id && resource.status.origin && !managed.isReplaceable) return false;
    const found = ownedIds.find((id) => id !== this.id && !this.overriddenIds().includes(id));
    if (!found) return false;
    managed.setId(resource.status, found);
    resource.status.origin = "Created";
    return true;
  }

  private assertSafeToCreate({ ownedIds, sameNameIds }: OwnerLookup): void {
    const { resource, managed, client } = this.deps;
    const { creation } = resource.status;
    if (managed.isReplaceable && (this.id || creation)) return;

    const { annotations, finalizers, uid } = resource.metadata;
    enforceOwnership({
      noun: managed.noun,
      vanishedId: this.id,
      location: client.location,
      earlierIds: [this.id ?? annotations[REMOTE_ID] ?? [], ownedIds, sameNameIds].flat(),
      // Chandler writes `creation` before it adds the finalizer, so one without it came from elsewhere.
      unexplainedUid: finalizers?.includes(managed.finalizer) && !creation ? uid : undefined,
      override: {
        ids: this.overriddenIds(),
        command: (ids) =>
          `${resource.kubectl("annotate")} --overwrite ${CREATE_DESPITE}=${ids.join(",")}`,
      },
    });
  }

  private async create(): Promise<void> {
    const { resource, client, managed, context } = this.deps;
    const { secret } = this;
    // Nothing is created whose connection details could not then be published.
    await secret?.read();
    const request = await client.prepareCreate();
    await secret?.dryRunCreate();
    // Last, so that an object with an invalid spec does not keep the name from another.
    await secret?.claim();

    const created = await this.creation.send<R>({
      recordIntent: () => this.recordCreateIntent(),
      request,
      onRejected() {
        resource.status.creation = "Refused";
      },
    });
    const { id } = created;
    managed.setId(resource.status, id);
    resource.status.origin = "Created";
    context.log.info({ id }, "Created the external resource");
    try {
      await resource.ensureFinalizer(managed.finalizer, { [REMOTE_ID]: id });
    } catch (error) {
      if (hasStatus(error, 404, 409)) await this.deleteIfOwnerIsGone(created);
      throw error;
    }
  }

  /** The API server ignores a finalizer that is added while it carries out a delete. No later reconcile would follow. */
  private async deleteIfOwnerIsGone(created: R): Promise<void> {
    const { client, managed, context, isRetained } = this.deps;
    if (isRetained()) return;
    const { id } = created;
    try {
      if (await context.getSelfUncached(managed.kind)) return;
      await client.delete(created);
      context.log.info({ id }, "Deleted the external resource, whose object is gone");
    } catch (error) {
      const message =
        "The object of this external resource may be gone. If it is, delete the resource yourself";
      context.log.error({ id, error: messageOf(error) }, message);
    }
  }

  private async recordCreateIntent(): Promise<void> {
    const { resource, client, managed } = this.deps;
    managed.setId(resource.status, undefined);
    resource.status.origin = undefined;
    // After a rejection, its cause stays in the condition rather than flicker at each attempt.
    if (resource.status.creation !== "Refused") {
      resource.setReadyWithoutEvent(waiting("Creating", `Creating the ${managed.noun}.`));
    }
    resource.status.creation = "Requested";
    client.recordCreateIntent?.();
    await resource.patchStatus();
    await resource.ensureFinalizer(managed.finalizer);
    if (wasAdopted(resource.metadata)) {
      await resource.patchMetadata({ annotations: { [RETAINED_BY]: null } });
    }
  }

  private async adopt(id: string): Promise<R> {
    const { resource, client, managed, context, owners, options } = this.deps;
    const { noun, kind } = managed;
    const { namespace } = resource.metadata;
    const isListed = options.adoptNamespaces.some((entry) => entry === "*" || entry === namespace);
    if (client.usesOperatorCredentials && !isListed) {
      const cause = `Namespace ${namespace} may not adopt with the operator's own credentials.`;
      const fix = "Add it to the operator's --adopt-namespaces, or give it credentials of its own.";
      throw stalled("AdoptionNotAllowed", `${cause} ${fix}`);
    }

    const external = await client.get(id);
    if (!external) throw nothingToAdoptError(noun, id);
    const candidates = (await context.listAllNamespaces(kind)).filter(
      (other) => client.mayBeHeldBy?.(external, other) ?? true,
    );
    const owner = owners.ownerOf(external, resource.metadata, candidates);
    const who = owner?.namespace === namespace ? owner.name : "an object in another namespace";
    const decision = decideOwnership({ noun, adoption: { id, owner: owner && who } });
    if (decision.action === "refuse") {
      // Read the owner, so that its deletion enqueues this object.
      if (owner) await context.get(kind, owner);
      throw decision.error;
    }

    managed.setId(resource.status, id);
    resource.status.origin = "Adopted";
    resource.status.adopted = id;
    resource.status.creation = undefined;
    resource.setReady(waiting("Adopting", `Adopting the ${noun} ${id}.`));
    await owners.claim(id, resource.metadata, () => resource.patchStatus());
    return external;
  }

  private async reportDuplicates(id: string): Promise<void> {
    const { resource, client, managed, options } = this.deps;
    const maxAgeMs = resource.isRetryRequested ? 0 : options.pollIntervalMs;
    const { ownedIds } = await client.findByOwner(performance.now() - maxAgeMs);
    const others = ownedIds.filter(
      (other) => other !== id && !this.overriddenIds().includes(other),
    );
    const message =
      `${listSome(others)} also carries this object's uid, and is not the ${managed.noun} in use. ` +
      "Chandler will never delete it: check it for data, and delete it yourself.";
    resource.setCondition(
      "Duplicated",
      others.length > 0 ? { reason: "DuplicateFound", message } : undefined,
    );
  }

  /** One cached list serves many objects, unless this one needs the outcome of its own create. */
  private findByOwner(): Promise<{ found: OwnerLookup; isPending: boolean }> {
    const { resource, client, options } = this.deps;
    return this.creation.find((isPending) => {
      const now = performance.now();
      if (isPending) return client.findByOwner(now - POLL_MS);
      if (resource.status.creation === "Requested")
        return client.findByOwner(this.creation.gracePeriodEnd);
      return client.findByOwner(
        resource.isRetryRequested ? now : now - options.creationGracePeriodMs,
      );
    });
  }

  private createPendingError(): Error {
    const { managed, options, resource } = this.deps;
    const ready = resource.status.conditions?.find(({ type }) => type === "Ready");
    const looking = `Looking for the ${managed.noun} for ${options.creationGracePeriodMs / 1000} s, in case it was created.`;
    // Why the outcome is unknown matters more than this wait, so it stays in the condition.
    const cause = ready?.status === "False" ? ready : { reason: "Creating", message: "" };
    const message = `${cause.message.replace(looking, "").trim()} ${looking}`.trim();
    return waiting(knownReason(cause.reason), message, this.creation.retryAfterMs);
  }

  private overriddenIds(): string[] {
    const listed = this.deps.resource.metadata.annotations[CREATE_DESPITE] ?? "";
    return listed.split(",").map((id) => id.trim());
  }
}
