import { type StringMap, tryParseJson } from "../../formats/json.ts";
import { quote } from "../../formats/messages.ts";
import { ConfigMap } from "../../kube/builtin.ts";
import { isObjectName } from "../../kube/object.ts";
import { chosenKeys } from "../../runtime/chosen-keys.ts";
import { stalled, waiting } from "../../runtime/conditions.ts";
import { readSourceSecret } from "../../runtime/grants.ts";
import type { Context } from "../../runtime/reconciler.ts";
import { RESERVED_VARIABLES } from "./protocol/order.ts";
import type { ModuleSpec, VarsFrom } from "./specs.ts";

/** Reads an object's variables, and remembers which of them came from Secrets. */
export class Values {
  readonly secrets: string[] = [];

  constructor(
    private readonly namespace: string,
    private readonly context: Context<unknown>,
  ) {}

  /** Each as JSON text. */
  async vars({ vars = {}, varsFrom = [] }: ModuleSpec): Promise<StringMap> {
    const entries: [string, string][] = [];
    for (const from of varsFrom) {
      for (const [name, text] of await this.read(from)) {
        entries.push([
          name,
          from.json?.includes(name) ? checkedJson(name, text) : JSON.stringify(text),
        ]);
      }
    }
    const given = Object.entries(vars).map(([name, value]) => [name, JSON.stringify(value)]);
    return Object.fromEntries([...entries, ...given]);
  }

  async env({ env = {}, envFrom = [] }: ModuleSpec): Promise<StringMap> {
    const entries: [string, string][] = [];
    for (const from of envFrom) entries.push(...(await this.read(from)));
    const all = Object.fromEntries([...entries, ...Object.entries(env)]);
    for (const [name, value] of Object.entries(all)) {
      if (RESERVED_VARIABLES.test(name)) {
        throw stalled(
          "InvalidSpec",
          `${quote(name)} would change how Terraform is run. Take it out of env and envFrom.`,
        );
      }
      if (/^$|[=\0]/.test(name) || value.includes("\0")) {
        throw stalled(
          "InvalidSpec",
          `${quote(name)} cannot be an environment variable, by its name or its value.`,
        );
      }
    }
    return all;
  }

  async read({ secretRef, configMapRef, keys }: VarsFrom): Promise<[string, string][]> {
    if (!secretRef) {
      const name = configMapRef?.name ?? "";
      return chosenKeys(await this.configMap(name), keys, `the ConfigMap ${name}`);
    }
    const source = { namespace: secretRef.namespace || this.namespace, name: secretRef.name };
    const { data } = await readSourceSecret(source, this.namespace, this.context);
    const entries = chosenKeys(data, keys, `the Secret ${source.name}`);
    this.secrets.push(...entries.map(([, value]) => value));
    return entries;
  }

  /** All its data, in base64. */
  async configMap(name: string): Promise<StringMap> {
    if (!isObjectName(name))
      throw stalled("InvalidSpec", `${quote(name)} cannot name a ConfigMap.`);
    const found = await this.context.get(ConfigMap, { namespace: this.namespace, name });
    if (!found)
      throw waiting("MissingSource", `Waiting for the ConfigMap ${quote(name)} to be created.`);
    return { ...found.binaryData, ...inBase64(found.data) };
  }
}

export function inBase64(texts: StringMap): StringMap {
  return Object.fromEntries(
    Object.entries(texts).map(([key, text]) => [key, Buffer.from(text).toString("base64")]),
  );
}

function checkedJson(name: string, text: string): string {
  const json = text.trim();
  if (tryParseJson(json) !== undefined) return json;
  throw stalled(
    "BadValue",
    `The value for ${quote(name)} is not JSON. Mend it, or take it out of "json".`,
  );
}
