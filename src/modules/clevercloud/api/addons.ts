import * as z from "zod";
import { type Index, IndexedMap } from "../../../formats/indexed-map.ts";
import type { StringMap } from "../../../formats/json.ts";
import { SingleFlightCache } from "../../../net/single-flight.ts";
import { SpooledList } from "../../../net/spooled-list.ts";
import { hasReason, ignoreNotFound } from "../../../runtime/managed/errors.ts";
import type { WriteGuard } from "../../../runtime/managed/rest-client.ts";
import { waiting } from "../../../runtime/resource/conditions.ts";
import type { Hosted } from "../products.ts";
import type { CleverCloudClient } from "./client.ts";
import { NotFoundError } from "./errors.ts";
import {
  Addon,
  CleverId,
  Features,
  HostedDetail,
  ListedAddon,
  Migration,
  Provider,
  Variables,
  Versions,
} from "./replies.ts";

/** How long our own creates and deletes are remembered, for the sake of a list that lags. */
const RECENT_MS = 10 * 60_000;
const CONFIGURE_GAP_MS = 3000;

export interface CreateAddonRequest {
  readonly name: string;
  readonly providerId: string;
  /** The plan's id. */
  readonly plan: string;
  readonly region: string;
  readonly options: StringMap;
}

export interface MigrationRequest {
  readonly planId: string;
  readonly region: string;
  readonly version: string;
}

/** Clever Cloud's API for one organisation. Its lists are shared by all the objects that use it. */
export class AddonsApi {
  readonly catalogue: SingleFlightCache<Provider[]>;
  private readonly base: string;
  private readonly listing: SingleFlightCache<{
    askedAt: number;
    addons: SpooledList<ListedAddon>;
  }>;
  private readonly versionsOf = new Map<string, SingleFlightCache<Versions>>();
  /** Add-ons that this process has created, or deleted if `addon` is undefined. */
  private readonly recent = new IndexedMap<{ at: number; addon?: ListedAddon }, ListedAddon>(
    ({ addon }) => addon,
  );
  private readonly justConfigured = new Set<string>();

  constructor(
    private readonly client: CleverCloudClient,
    readonly id: string,
    private readonly gracePeriodMs: number,
  ) {
    this.base = `/v2/organisations/${CleverId.parse(id)}/addons`;
    this.listing = new SingleFlightCache(async () => ({
      askedAt: performance.now(),
      addons: new SpooledList(await this.list("list add-ons", this.base, ListedAddon), ListedAddon),
    }));
    this.catalogue = new SingleFlightCache(() =>
      this.list("read the catalogue", `/v2/products/addonproviders?orgaId=${id}`, Provider),
    );
  }

  /** The ids of the add-ons for which an index gives this text, oldest first, from a list that is no older than `since`. */
  async addons(since: number, index: Index<ListedAddon>, text: string): Promise<string[]> {
    const { askedAt, addons } = await this.listing.since(since);
    const isRecent = ({ id }: ListedAddon): boolean =>
      (this.recent.get(id)?.at ?? Number.NEGATIVE_INFINITY) >= askedAt - this.gracePeriodMs;
    const byAge = [
      ...addons.find(index, text).filter((addon) => !isRecent(addon)),
      ...this.recent.find(index, text).filter(isRecent),
    ].sort((a, b) => (a.creationDate ?? 0) - (b.creationDate ?? 0));
    return byAge.map(({ id }) => id);
  }

  /** Fails unless the add-ons could be listed at `since` or later. */
  async assertListable(since: number): Promise<void> {
    await this.listing.since(since);
  }

  /** Undefined only if the API itself says that there is no such add-on. */
  addon(id: string): Promise<Addon | undefined> {
    return this.read(`read the add-on ${id}`, this.pathOf(id), Addon).catch(unlessGone);
  }

  async create(request: CreateAddonRequest, guard: WriteGuard): Promise<Addon> {
    const call = { what: "create the add-on", path: this.base, body: request, reply: Addon };
    const addon = await this.client.write("POST", call, guard);
    this.remember(addon.id, ListedAddon.parse(addon));
    return addon;
  }

  async delete(id: string, guard: WriteGuard): Promise<void> {
    const call = {
      what: `delete the add-on ${id}`,
      path: this.pathOf(id),
      reply: z.unknown(),
    };
    await this.client.write("DELETE", call, guard).catch(unlessGone);
    this.remember(id, undefined);
  }

  /** Undefined or empty while the add-on is being set up. */
  variables(id: string): Promise<StringMap | undefined> {
    return this.readSecrets("read the add-on's variables", `${this.pathOf(id)}/env`, Variables);
  }

  /** Undefined if there is no such application, or these credentials may not read it. */
  applicationVariables(id: string): Promise<StringMap | undefined> {
    const path = `/v2/organisations/${this.id}/applications/${CleverId.parse(id)}/env`;
    return this.readSecrets("read the application's variables", path, Variables).catch(
      (error: unknown) => {
        if (!(error instanceof NotFoundError || hasReason(error, "Forbidden"))) throw error;
        return undefined;
      },
    );
  }

  /** Undefined while the add-on is being set up, which is not the same as having none. */
  configuration({ realId }: Addon): Promise<StringMap | undefined> {
    return this.readSecrets("read the variables", configurationPath(realId), Variables);
  }

  features(provider: string, id: string): Promise<Features | undefined> {
    const path = `/v4/addon-providers/${provider}/addons/${CleverId.parse(id)}`;
    return this.readSecrets("read the add-on's details", path, Features);
  }

  /** This restarts linked applications, so it is rate-limited in case the variables come from the add-on's own Secret. */
  async configure({ realId }: Addon, variables: StringMap, guard: WriteGuard): Promise<void> {
    if (this.justConfigured.has(realId)) {
      throw waiting(
        "Updating",
        "The variables have changed again, and will be set shortly.",
        CONFIGURE_GAP_MS,
      );
    }
    this.justConfigured.add(realId);
    setTimeout(() => this.justConfigured.delete(realId), CONFIGURE_GAP_MS).unref();

    const body = Object.entries(variables).map(([name, value]) => ({ name, value }));
    const call = {
      path: configurationPath(realId),
      reply: z.unknown(),
      confidential: true,
      body,
    };
    await this.client.write("PUT", { ...call, what: "set the variables" }, guard);
  }

  hosted(provider: string, { realId }: Addon): Promise<Hosted | undefined> {
    const path = `/v4/addon-providers/${provider}/addons/${realId}`;
    return this.readSecrets("read the add-on's details", path, HostedDetail);
  }

  versions(provider: string, since: number): Promise<Versions> {
    const read = (): Promise<Versions> =>
      this.read("list versions", `/v4/addon-providers/${provider}`, Versions);
    const versions = this.versionsOf.get(provider) ?? new SingleFlightCache(read);
    this.versionsOf.set(provider, versions);
    return versions.since(since);
  }

  /** Oldest first. */
  async migrations(id: string): Promise<Migration[]> {
    const list = await this.read(
      "list migrations",
      `${this.pathOf(id)}/migrations`,
      z.array(Migration),
    ).catch((error: unknown): Migration[] => {
      // Clever Cloud's own client reads any 404 here as an empty list.
      if (!(error instanceof NotFoundError)) throw error;
      return [];
    });
    return list.sort((a, b) => a.requestDate.getTime() - b.requestDate.getTime());
  }

  migrate(id: string, request: MigrationRequest, guard: WriteGuard): Promise<Migration> {
    const call = { path: `${this.pathOf(id)}/migrations`, body: request, reply: Migration };
    return this.client.write("POST", { ...call, what: "start the migration" }, guard);
  }

  private read<T>(what: string, path: string, reply: z.ZodType<T>): Promise<T> {
    return this.client.get({ what, path, reply });
  }

  /** Of each entry, only the fields in its schema are kept as the reply is read. */
  private list<T extends object>(what: string, path: string, entry: z.ZodType<T>): Promise<T[]> {
    const list = { keep: (json: unknown): T => entry.parse(json) };
    return this.client.get({ what, path, reply: z.array(entry), list });
  }

  private readSecrets<T>(what: string, path: string, reply: z.ZodType<T>): Promise<T | undefined> {
    return this.client.get({ what, path, reply, confidential: true }).catch(ignoreNotFound);
  }

  private pathOf(id: string): string {
    return `${this.base}/${CleverId.parse(id)}`;
  }

  private remember(id: string, addon: ListedAddon | undefined): void {
    const entry = { at: performance.now(), addon };
    this.recent.set(id, entry);
    const forget = (): void => {
      if (this.recent.get(id) === entry) this.recent.delete(id);
    };
    setTimeout(forget, RECENT_MS + this.gracePeriodMs).unref();
  }
}

function configurationPath(realId: string): string {
  return `/v4/addon-providers/config-provider/addons/${realId}/env`;
}

/** The v2 API keeps the record of add-ons, so only its own 404 says that one is gone. */
function unlessGone(error: unknown): undefined {
  if (!(error instanceof NotFoundError && error.api === "v2")) throw error;
  return undefined;
}
