import * as z from "zod";
import { messageOf } from "../../formats/messages.ts";
import { UserError } from "../../formats/user-error.ts";
import { Secret } from "../../kube/builtin.ts";
import { HIDDEN, type View } from "../../kube/view.ts";
import { HttpClient } from "../../net/http.ts";
import { NotReady } from "../../runtime/conditions.ts";
import {
  entriesOf,
  forecastsOf,
  foreseeDeletion,
  type Neighbourhood,
  type Parsed,
  secretRef,
} from "../../runtime/custom-inspection.ts";
import type { Examination, Finding, Forecast, Inspector } from "../../runtime/inspection.ts";
import { Caller } from "./api/caller.ts";
import { loadConfig, NAMES } from "./config/search.ts";
import { type AddonSpec, type AddonStatus, kindFor } from "./kinds.ts";
import { PRODUCTS, type Product } from "./products.ts";
import { secretNameOf } from "./publish.ts";
import { CLEVER_SETTINGS } from "./settings.ts";

type Addon = Parsed<AddonSpec, AddonStatus>;

export const INSPECTOR: Inspector = {
  kinds: PRODUCTS,
  examine,
  entries: (view, namespace) =>
    forEachProduct((product) =>
      entriesOf(kindFor(product), view, namespace, (one) => around(one, view)),
    ),
  predecessor: {
    names: [NAMES[1], NAMES[0]],
    preview: (view, namespace) =>
      forEachProduct((product) =>
        forecastsOf(kindFor(product), view, namespace, (one) => foresee(product, one, view)),
      ),
    advice: [
      'Never run "helm uninstall" on it. Its chart would delete the CRDs, and with them the add-ons.',
      "Start Chandler with the same configuration files or variables.",
      "Clever Cloud itself was not asked. Chandler refreshes each Secret from there, and migrates nothing unasked.",
    ],
  },
};

async function forEachProduct<T>(work: (product: Product) => Promise<T[]>): Promise<T[]> {
  return (await Promise.all(PRODUCTS.map(work))).flat();
}

async function around(addon: Addon, view: View): Promise<Neighbourhood> {
  const { namespace } = addon.metadata;
  const needs = (addon.spec.variablesFrom ?? []).map(({ secretRef: source, keys }) => ({
    from: secretRef(source.namespace || namespace, source.name),
    keys: keys && Object.values(keys),
  }));
  for (const name of NAMES) {
    const hasCredentials = typeof (await view.get(Secret, { namespace, name })) === "object";
    if (hasCredentials) needs.push({ from: secretRef(namespace, name), keys: undefined });
  }
  return { needs, publishes: secretNameOf(addon) };
}

async function foresee(product: Product, addon: Addon, view: View): Promise<Omit<Forecast, "ref">> {
  const { metadata, status } = addon;
  const changes = (line: string): Omit<Forecast, "ref"> => ({ effect: "changes", lines: [line] });
  if (metadata.deletionTimestamp) return foreseeDeletion(addon.spec, "its add-on");
  if (!status?.addon) {
    if (!metadata.finalizers?.includes(product.finalizer))
      return changes("A NEW add-on is created, and billed.");
    const lines = [
      "It has no add-on on record. One is looked for by name, and if there is none, it stalls.",
    ];
    return { effect: "unknown", lines };
  }

  const name = secretNameOf(addon);
  const secret = await view.get(Secret, { namespace: metadata.namespace, name });
  if (!secret) return changes(`The Secret ${name} is created.`);
  const isOwned =
    secret === HIDDEN ||
    secret.metadata.ownerReferences?.some((owner) => owner.name === metadata.name);
  if (!isOwned) return { effect: "stalls", lines: [`The Secret ${name} is not this object's.`] };
  const line =
    product.shape === "config"
      ? "As before, its variables are set to the spec's, so any that were added in the console go."
      : `It keeps ${status.addon}. The Secret ${name} gets any variable that has changed since.`;
  return { effect: "unknown", lines: [line] };
}

/** Tries only credentials that the command was given, and searches for none. */
async function examine({ settings, env }: Examination): Promise<Finding[]> {
  const file = settings.get(CLEVER_SETTINGS.config) ?? settings.file;
  if (!file && !env.CLEVER_OPERATOR_API_TOKEN) return [];
  try {
    const { credentials, endpoint, origin } = await loadConfig(env, file, []);
    if (!credentials) return [];
    const http = new HttpClient({ env, timeoutMs: 10_000, maxBytes: 2 ** 20 });
    const account = `the credentials in ${origin}`;
    const caller = new Caller({ http, credentials, endpoint, account, observe: () => {} });
    await caller.call({
      what: "log in",
      method: "GET",
      path: "/v2/self",
      reply: z.object({ id: z.string() }),
    });
    return [{ outcome: "ok", message: `Clever Cloud accepts ${account}.` }];
  } catch (error) {
    if (!(error instanceof UserError || error instanceof NotReady)) throw error;
    const cure = 'Check the configuration. "clever login" makes a new token.';
    return [{ outcome: "problem", message: messageOf(error), cure }];
  }
}
