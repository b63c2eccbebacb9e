import { own, type StringMap, tryParseJson } from "../../formats/json.ts";
import { quote } from "../../formats/messages.ts";
import { ConfigMap } from "../../kube/builtin.ts";
import { isObjectName } from "../../kube/object.ts";
import { chosenKeys } from "../../runtime/chosen-keys.ts";
import { type NotReady, stalled, waiting } from "../../runtime/conditions.ts";
import { readSourceSecret } from "../../runtime/grants.ts";
import type { Context } from "../../runtime/reconciler.ts";
import { checkEnvironment } from "./check-environment.ts";
import { hasUtf16Mark, savedText, seemsUtf16 } from "./saved-text.ts";
import type { ModuleSpec, VarsFrom } from "./specs.ts";

const MIB = 2 ** 20;
const MAX_READ_BYTES = 16 * MIB;

/** Reads an object's variables, and remembers which of them came from Secrets. */
export class Values {
  readonly secrets: string[] = [];
  private bytesRead = 0;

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
    checkEnvironment(all);
    return all;
  }

  /** A Secret's keys as lines of text, with no space around them. Those that are needed must be text. */
  async credentials(name: string, needed: readonly string[]): Promise<StringMap> {
    const entries: [string, string][] = [];
    for (const [key, encoded] of Object.entries(await this.secret({ name }))) {
      const text = savedText(encoded);
      if (text !== undefined) entries.push([key, text.trim()]);
      else if (needed.includes(key))
        throw unreadable(key, `the Secret ${name}`, "is not UTF-8 or UTF-16 text");
    }
    this.secrets.push(...entries.map(([, text]) => text));
    return Object.fromEntries(entries);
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

  private async secret({
    namespace,
    name,
  }: NonNullable<VarsFrom["secretRef"]>): Promise<StringMap> {
    const source = { namespace: namespace || this.namespace, name };
    return (await readSourceSecret(source, this.namespace, this.context)).data;
  }

  private async read(from: VarsFrom): Promise<[string, string][]> {
    const { secretRef, configMapRef, keys, json = [] } = from;
    const name = secretRef?.name ?? configMapRef?.name ?? "";
    const holder = `the ${secretRef ? "Secret" : "ConfigMap"} ${name}`;
    const data = secretRef ? await this.secret(secretRef) : await this.configMap(name);
    const chosen = keys
      ? Object.entries(keys)
      : Object.keys(data).map((key) => [key, key] as const);

    return chosen.flatMap(([variable, key]) => {
      const encoded = own(data, key) ?? "";
      // JSON means the same in any encoding. Of a string, only its author knows which bytes are meant.
      const text = json.includes(variable) && seemsUtf16(encoded) ? savedText(encoded) : undefined;
      if (!text && hasUtf16Mark(encoded)) throw unreadable(key, holder, "is UTF-16");
      const entries: [string, string][] = text
        ? [[variable, text]]
        : chosenKeys(data, { [variable]: key }, holder);
      for (const [, value] of entries) this.note(value, Boolean(secretRef));
      return entries;
    });
  }

  private note(value: string, isSecret: boolean): void {
    if (isSecret) this.secrets.push(value);
    this.bytesRead += Buffer.byteLength(value);
    if (this.bytesRead <= MAX_READ_BYTES) return;
    const cause = `varsFrom and envFrom give over ${MAX_READ_BYTES / MIB} MiB.`;
    throw stalled("TooLarge", `${cause} Choose fewer with "keys".`);
  }
}

export function inBase64(texts: StringMap): StringMap {
  return Object.fromEntries(
    Object.entries(texts).map(([key, text]) => [key, Buffer.from(text).toString("base64")]),
  );
}

function unreadable(key: string, holder: string, fault: string): NotReady {
  return stalled("BadValue", `The key ${quote(key)} in ${holder} ${fault}. Save it as UTF-8.`);
}

function checkedJson(name: string, text: string): string {
  const json = text.trim();
  if (tryParseJson(json) !== undefined) return json;
  throw stalled(
    "BadValue",
    `The value for ${quote(name)} is not JSON. Mend it, or take it out of "json".`,
  );
}
