import { isUtf8 } from "node:buffer";
import { own, type StringMap } from "../../formats/json.ts";
import { quote, suggestion } from "../../formats/messages.ts";
import type { Secret } from "../../kube/builtin.ts";
import { stalled, waiting } from "../../runtime/conditions.ts";
import { readSourceSecret } from "../../runtime/grants.ts";
import { refuseInvalidKeys } from "../../runtime/owned-secret.ts";
import type { Context } from "../../runtime/reconciler.ts";
import type { AddonSpec } from "./kinds.ts";

/**
 * All of a ConfigProvider's variables, since a PUT of some would take the rest away. Undefined if the
 * spec says nothing of them, which must not be taken as a wish to have none.
 */
export async function configuredVariables(
  { variables, variablesFrom }: AddonSpec,
  namespace: string,
  context: Context<unknown>,
): Promise<StringMap | undefined> {
  if (!variables && !variablesFrom) return undefined;
  const entries: [string, string][] = [];
  for (const { secretRef, keys } of variablesFrom ?? []) {
    const source = { namespace: secretRef.namespace ?? namespace, name: secretRef.name };
    const secret = await readSourceSecret(source, namespace, context);
    const chosen = keys
      ? Object.entries(keys)
      : Object.keys(secret.data).map((key) => [key, key] as const);
    for (const [variable, key] of chosen) entries.push([variable, textOf(secret, key)]);
  }
  const all = Object.fromEntries([...entries, ...Object.entries(variables ?? {})]);
  refuseInvalidKeys(Object.keys(all));
  return all;
}

function textOf({ metadata, data }: Secret, key: string): string {
  const encoded = own(data, key);
  const what = `key ${quote(key)} in the Secret ${metadata.name}`;
  if (encoded === undefined) {
    throw waiting("MissingKey", `Waiting for the ${what}.${suggestion(key, Object.keys(data))}`);
  }
  const bytes = Buffer.from(encoded, "base64");
  if (!isUtf8(bytes))
    throw stalled("BadValue", `The ${what} is not text. Leave it out with "keys".`);
  return bytes.toString();
}
