import { own } from "../../../formats/json.ts";
import { parseSettingsFile } from "../../../formats/settings-file.ts";
import { decodeText } from "../../../formats/text.ts";
import { UserError } from "../../../formats/user-error.ts";
import type { Secret } from "../../../kube/builtin.ts";
import { type Credentials, credentialsFrom, parseApiTable } from "./credentials.ts";

/** `config` is the documented key. `secret generate` writes `config.toml`. */
const KEYS = ["config", "config.toml", "config.yaml", "config.json"];
const MAX_KIB = 16;

/**
 * The credentials in a namespace's own Secret. Nothing of the operator's is mixed in. Its endpoint is
 * ignored: a tenant's own server could put any add-on's id into an object's status.
 */
export async function overrideCredentials({ metadata, data }: Secret): Promise<Credentials> {
  const key = KEYS.find((candidate) => own(data, candidate));
  if (!key) throw new UserError(`The Secret ${metadata.name} has no key "config".`);

  const origin = `The Secret ${metadata.name}, key ${key}`;
  const bytes = Buffer.from(data[key] ?? "", "base64");
  if (bytes.length > MAX_KIB * 1024) {
    throw new UserError(`${origin}: it is over ${MAX_KIB} KiB. Keep only the [api] table.`);
  }
  let file = decodeText(origin, bytes);
  // clever-kubernetes-operator wanted a second layer of base64.
  if (/^[A-Za-z0-9+/]+={0,2}$/.test(file.text.replace(/\s/g, ""))) {
    file = decodeText(origin, Buffer.from(file.text, "base64"));
  }
  const isToml = /^[ \t]*(\[|[-.\w]+[ \t]*=)/m.test(file.text);
  const values = await parseSettingsFile(file, isToml);

  const credentials = credentialsFrom(parseApiTable(values.api, origin), origin);
  if (!credentials) throw new UserError(`${origin}: there is no token in an [api] table.`);
  return credentials;
}
