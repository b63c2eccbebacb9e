import type { StringMap } from "../../formats/json.ts";
import { quote } from "../../formats/messages.ts";
import { Secret } from "../../kube/builtin.ts";
import type { CreateRejected } from "../../runtime/managed/at-most-once.ts";
import { asRejection } from "../../runtime/managed/errors.ts";
import type {
  ConnectionDetails,
  ExternalClient,
  ExternalLocation,
  ExternalResource,
  OwnerLookup,
} from "../../runtime/managed/external-client.ts";
import { stalled } from "../../runtime/resource/conditions.ts";
import { addInUseFinalizer } from "../../runtime/secrets/in-use-finalizer.ts";
import type { Addon } from "./api/replies.ts";
import { type ResolvedPlan, resolvePlan } from "./catalogue.ts";
import { CREDENTIALS_FINALIZER } from "./client-factory.ts";
import { configuredVariables, syncConfiguration } from "./configuration.ts";
import { addonSecretName, connectionDetailsOf } from "./connection-details.ts";
import { observeFeatures } from "./features.ts";
import { addonName, ownerNameOf, ownerUidOf, shortQualifiedName } from "./names.ts";
import { checkDrift, followMigration } from "./plan-migration.ts";
import type { AddonScope } from "./scope.ts";
import type { AddonSpec } from "./types.ts";

type ExternalAddon = Addon & ExternalResource;

/** An add-on of any kind, as the managed reconciler sees it. */
export class AddonClient implements ExternalClient<ExternalAddon> {
  readonly usesOperatorCredentials: boolean;
  readonly location: ExternalLocation;
  private hasSeenAddon = false;
  private wasMigrating = false;

  constructor(private readonly scope: AddonScope) {
    this.usesOperatorCredentials = !scope.override;
    this.location = { current: `the organisation ${scope.api.id}` };
  }

  async get(id: string): Promise<ExternalAddon | undefined> {
    const { api, product, managedOptions } = this.scope;
    // The API answers 404 to an add-on's realId, as if it did not exist.
    if (!/^addon_[-\w]+$/.test(id)) {
      throw stalled(
        "InvalidSpec",
        `${quote(id)} is not an add-on's id. Use the one that starts with addon_.`,
      );
    }
    const addon = await api.addon(id);
    // New credentials that cannot see the organisation may get a 404 too. Listing its add-ons then fails.
    if (!addon && !this.hasSeenAddon)
      await api.assertListable(performance.now() - managedOptions.creationGracePeriodMs);
    this.hasSeenAddon ||= addon !== undefined;
    if (addon && addon.provider.id !== product.provider) {
      const message = `${id} has the provider ${quote(addon.provider.id)}, so it is not a ${product.kind}.`;
      throw stalled("WrongKind", `${message} Use an object of its own kind.`);
    }
    return addon && asExternalResource(addon);
  }

  async findByOwner(since: number): Promise<OwnerLookup> {
    const { api, product, resource, managedOptions } = this.scope;
    const { uid } = resource.metadata;
    const objectName = shortQualifiedName(resource.metadata, managedOptions.clusterName);
    const ownedIds = await api.addons(since, ownerUidOf, uid);
    const sameNameIds = (
      await api.addons(since, ownerNameOf, `${product.kind}::${objectName}`)
    ).filter((id) => !ownedIds.includes(id));
    return { ownedIds, sameNameIds };
  }

  async prepareCreate(): Promise<() => Promise<ExternalAddon | CreateRejected>> {
    const { api, product, resource, context, managedOptions } = this.scope;
    const { spec, status, metadata } = resource;
    // Nothing is bought whose variables could not then be set.
    await configuredVariables(spec, metadata.namespace, context);
    const choice = await resolvePlan(product, spec, api, resource.isRetryRequested);
    const name = addonName(product.kind, metadata, managedOptions.clusterName);
    const request = {
      name,
      providerId: product.provider,
      plan: choice.planId,
      region: choice.region,
      options: optionsOf(spec, choice),
    };
    return async () => {
      await this.protectCredentials();
      try {
        return asExternalResource(await api.create(request, () => context.assertLeading()));
      } catch (error) {
        const refusal = asRejection(error);
        status.organisation = undefined;
        return refusal;
      }
    };
  }

  recordCreateIntent(): void {
    this.scope.resource.status.organisation = this.scope.api.id;
  }

  async observe(addon: ExternalAddon): Promise<ConnectionDetails | undefined> {
    const { api, resource } = this.scope;
    const { status } = resource;
    status.organisation = api.id;
    status.plan = addon.plan.slug;
    status.planId = addon.plan.id;
    status.region = addon.region;

    await this.protectCredentials();
    this.wasMigrating = await followMigration(this.scope, addon);
    // A ConfigProvider's variables are published once `reconcile` has set them.
    return this.scope.product.shape === "config"
      ? undefined
      : connectionDetailsOf(this.scope, addon);
  }

  async reconcile(addon: ExternalAddon): Promise<ConnectionDetails | undefined> {
    const { product, resource } = this.scope;
    if (product.shape !== "config") {
      await observeFeatures(this.scope, addon);
      await checkDrift(this.scope, addon, this.wasMigrating);
      return undefined;
    }
    const secretName = addonSecretName(resource);
    return {
      values: await syncConfiguration(this.scope, addon, secretName),
      isComplete: true,
      afterPublish() {
        resource.status.secretName = secretName;
      },
    };
  }

  delete({ id }: ExternalAddon): Promise<void> {
    const { api, context } = this.scope;
    return api.delete(id, () => context.assertLeading());
  }

  private async protectCredentials(): Promise<void> {
    const { override, context } = this.scope;
    if (override)
      await addInUseFinalizer(Secret, override.metadata, CREDENTIALS_FINALIZER, context);
  }
}

function asExternalResource(addon: Addon): ExternalAddon {
  return { ...addon, creatorUid: ownerUidOf(addon) };
}

/** The API takes every option as text. */
function optionsOf({ options = {} }: AddonSpec, { version, isShared }: ResolvedPlan): StringMap {
  if (version === undefined) return {};
  const { encryption, kibana, apm } = options;
  if (encryption && isShared) {
    const fix = "Choose another spec.instance.plan, or set spec.options.encryption: false.";
    throw stalled("InvalidOption", `A database on a shared plan cannot be encrypted. ${fix}`);
  }
  const services = [
    { name: "kibana", enabled: kibana },
    { name: "apm", enabled: apm },
  ];
  return {
    version,
    encryption: String(encryption),
    ...(kibana !== undefined && { services: JSON.stringify(services) }),
  };
}
