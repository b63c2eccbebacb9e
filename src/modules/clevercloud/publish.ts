import { isDeepStrictEqual } from "node:util";
import { own, type StringMap } from "../../formats/json.ts";
import { failing, waiting } from "../../runtime/conditions.ts";
import { OwnedSecret } from "../../runtime/owned-secret.ts";
import type { Addon } from "./api/replies.ts";
import { configuredVariables } from "./variables.ts";
import type { Visit } from "./visit.ts";

/** How long it is normal for a new add-on to have no variables. */
const SET_UP_MS = 5 * 60_000;
const POLL_MS = 3000;

export function secretNameOf({
  spec,
  metadata,
}: Pick<Visit["draft"], "spec" | "metadata">): string {
  return spec.secretName ?? `${metadata.name}-secrets`;
}

export function secretOf(visit: Visit): OwnedSecret {
  return new OwnedSecret(visit.draft, secretNameOf(visit.draft), visit.context);
}

/** Brings the Secret, and the fields of the status that come from it, up to date. */
export async function publish(visit: Visit, addon: Addon): Promise<void> {
  if (visit.product.shape === "config") await publishConfiguration(visit, addon);
  else await publishVariables(visit, addon);
  visit.draft.status.secretName = secretNameOf(visit.draft);
}

/** A ConfigProvider's variables go the other way: from the spec to Clever Cloud. */
async function publishConfiguration(visit: Visit, addon: Addon): Promise<void> {
  const { api, draft, context } = visit;
  const wanted = await configuredVariables(draft.spec, draft.metadata.namespace, context);
  const current = await api.configuration(addon);
  if (wanted && !isDeepStrictEqual(current, wanted)) {
    await api.configure(addon, wanted, () => context.assertLeading());
    context.log.info({ id: addon.id }, "Set the add-on's variables");
  }
  await secretOf(visit).mirror(wanted ?? current);
}

async function publishVariables(visit: Visit, addon: Addon): Promise<void> {
  const { product, draft } = visit;
  const variables = await readVariables(visit, addon);
  const { url, admin_url: adminUrl } = product.urls ?? {};
  if (!Object.values(variables).some(Boolean) || (url && !variables[url] && !draft.status.url)) {
    const message = `The add-on ${addon.id} has not given its variables. The Secret waits for them.`;
    const isNew = Date.now() - (addon.creationDate ?? 0) < SET_UP_MS;
    throw isNew ? waiting("NoVariables", message, POLL_MS) : failing("NoVariables", message);
  }
  await secretOf(visit).update(variables);

  const valueAt = (key: string | undefined): string | undefined => key && own(variables, key);
  const { status } = draft;
  status.url = withoutLogin(valueAt(url)) || status.url;
  status.admin_url = withoutLogin(valueAt(adminUrl)) || status.admin_url;
  status.version = valueAt(product.versionKey) || status.version;
}

/** More people can read a status than a Secret. */
function withoutLogin(url: string | undefined): string | undefined {
  return url?.replace(/\/\/[^/]*@/, "//");
}

async function readVariables({ product, api }: Visit, addon: Addon): Promise<StringMap> {
  const variables = (await api.variables(addon.id)) ?? {};
  const lacking = Object.entries(product.hosted?.variables ?? {}).filter(
    ([key]) => !variables[key],
  );
  const detail =
    product.hosted && lacking.length > 0 && (await api.hosted(product.hosted.provider, addon));
  if (!detail) return variables;

  const filled = lacking.map(([key, pick]) => [key, pick(detail)]).filter(([, value]) => value);
  return { ...variables, ...Object.fromEntries(filled) };
}
