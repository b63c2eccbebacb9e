import { type ControllerFactory, controllerFor } from "../controller/controller.ts";
import type { ReconcileContext } from "../controller/reconciler.ts";
import { ReconcileError, waiting } from "../resource/conditions.ts";
import { type ResourceHandler, ResourceReconciler } from "../resource/reconciler.ts";
import type { ResourceScope } from "../resource/scope.ts";
import { GracePeriods } from "./at-most-once.ts";
import type {
  ExternalResource,
  ManagedKind,
  ManagedSpec,
  ManagedStatus,
} from "./external-client.ts";
import type { ManagedOptions } from "./options.ts";
import { OwnershipIndex } from "./ownership.ts";
import { ManagedReconciler } from "./reconciler.ts";
import { wasAdopted } from "./retention.ts";

export function managedController<
  Spec extends ManagedSpec,
  Status extends ManagedStatus,
  R extends ExternalResource,
>(managed: ManagedKind<Spec, Status, R>, options: ManagedOptions): ControllerFactory {
  return controllerFor(({ secretClaims }) => {
    const { kind, secretNameOf } = managed;
    if (secretNameOf) {
      secretClaims.register(kind, (object) => ({
        name: secretNameOf(object),
        isRecorded: Boolean(managed.idOf(object.status)) || object.status.creation === "Requested",
      }));
    }
    return new ResourceReconciler(handlerFor(managed, options));
  });
}

function handlerFor<
  Spec extends ManagedSpec,
  Status extends ManagedStatus,
  R extends ExternalResource,
>(
  managed: ManagedKind<Spec, Status, R>,
  options: ManagedOptions,
): ResourceHandler<Spec, Status, GracePeriods> {
  const { kind, finalizer, noun } = managed;
  const owners = new OwnershipIndex(({ status }) => {
    const parsed = kind.status.safeParse(status);
    return parsed.success ? managed.idOf(parsed.data) : undefined;
  });
  const begin = async (
    resource: ResourceScope<Spec, Status>,
    context: ReconcileContext<GracePeriods>,
  ): Promise<ManagedReconciler<Spec, Status, R>> => {
    context.state.follow(resource);
    const client = await managed.connect(resource, context);
    const { status } = resource;
    if (!managed.idOf(status) && !status.creation) await client.takeOver?.();
    const isRetained = (): boolean => retains(resource, options);
    return new ManagedReconciler({
      managed,
      options,
      owners,
      resource,
      context,
      client,
      isRetained,
    });
  };

  const retain = async (
    resource: ResourceScope<Spec, Status>,
    context: ReconcileContext<GracePeriods>,
  ): Promise<void> => {
    await managed.retain?.(resource, context);
    context.log.info({ id: managed.idOf(resource.status) }, "Retained the external resource");
  };

  const release = async (
    resource: ResourceScope<Spec, Status>,
    context: ReconcileContext<GracePeriods>,
  ): Promise<void> => {
    // Neither of these needs credentials, so Retain always lets the object go.
    if (resource.status.creation === "Refused") return;
    if (retains(resource, options)) return retain(resource, context);

    const others = resource.metadata.finalizers?.filter((name) => name !== finalizer) ?? [];
    if (others.length > 0) {
      const message = `The ${noun} is deleted once these finalizers are removed: ${others.join(", ")}.`;
      throw waiting("WaitingForFinalizers", message);
    }
    try {
      const reconciler = await begin(resource, context);
      // An object that another operator left may only now turn out to have adopted its resource.
      await (retains(resource, options) ? retain(resource, context) : reconciler.delete());
    } catch (error) {
      if (!(error instanceof ReconcileError) || error.state === "waiting") throw error;
      const fix = `To delete only this object and leave the ${noun}, set spec.deletionPolicy: Retain.`;
      throw new ReconcileError(
        error.state,
        error.reason,
        `${error.message} ${fix}`,
        error.retryAfterMs,
      );
    }
  };

  return {
    kind,
    finalizer,
    resyncMs: options.pollIntervalMs,
    newState: () => new GracePeriods(options.creationGracePeriodMs),

    async reconcile(resource, context) {
      // `kubectl replace` strips the finalizer. It must come back even while the service is down.
      const { status } = resource;
      if (managed.idOf(status) || status.creation === "Requested")
        await resource.ensureFinalizer(finalizer);
      return (await begin(resource, context)).reconcile();
    },

    async finalize(resource, context) {
      await release(resource, context);
      await managed.finalize?.(resource, context, retains(resource, options));
    },
  };
}

export function retains(
  { metadata, spec, status }: ResourceScope<ManagedSpec, ManagedStatus>,
  options: ManagedOptions,
): boolean {
  if (spec.deletionPolicy) return spec.deletionPolicy === "Retain";
  return status.origin === "Adopted" || wasAdopted(metadata) || options.retainsByDefault;
}
