import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { parseSettingsFile } from "../../../formats/settings-file.ts";
import { readTextFile } from "../../../formats/text.ts";
import { UserError } from "../../../formats/user-error.ts";
import type { Environment } from "../../../net/proxy.ts";
import { type ApiTable, type Credentials, credentialsFrom, parseApiTable } from "./credentials.ts";

/** The operator's name now, after the one that it had up to its version 0.7. The later wins. */
export const NAMES = ["clever-operator", "clever-kubernetes-operator"] as const;

const OperatorTable = z.object({ listen: z.string().optional() });
const Login = z.object({ token: z.string(), secret: z.string() });
const CleverTools = Login.or(
  z.object({ profiles: z.array(Login) }).transform(({ profiles }) => profiles[0]),
);

export interface CleverConfig {
  readonly credentials: Credentials | undefined;
  /** Where the token came from. */
  readonly origin: string;
  readonly endpoint: string | undefined;
  readonly listen: string | undefined;
}

export function searchPaths(env: Environment, root = "/", workingDirectory = "."): string[] {
  const homes = env.HOME ? [join(env.HOME, ".config"), join(env.HOME, ".local/share")] : [];
  const bases = [join(root, "usr/share"), join(root, "etc"), ...homes];
  const folders = [
    ...bases.flatMap((base) => NAMES.map((name) => join(base, name))),
    workingDirectory,
  ];
  return folders.flatMap((folder) =>
    ["toml", "yaml", "yml", "json"].map((type) => join(folder, `config.${type}`)),
  );
}

/** As clever-kubernetes-operator has it: variables are defaults, and files merge over them by key. */
export async function loadConfig(
  env: Environment,
  onlyFile: string | undefined,
  candidates: readonly string[] = searchPaths(env),
): Promise<CleverConfig> {
  let origin = "the CLEVER_OPERATOR_API_* variables";
  let api = tableFromVariables(env, origin);
  let listen = env.CLEVER_OPERATOR_OPERATOR_LISTEN;

  for (const path of onlyFile ? [onlyFile] : candidates.filter((file) => existsSync(file))) {
    const values = await parseSettingsFile(await readTextFile(path));
    const table = parseApiTable(values.api, path);
    if (table.token !== undefined) origin = path;
    api = { ...api, ...table };
    listen = OperatorTable.safeParse(values.operator).data?.listen ?? listen;
  }

  const login = env.HOME && join(env.HOME, ".config/clever-cloud/clever-tools.json");
  if (!api.token && !onlyFile && login && existsSync(login)) {
    origin = login;
    const profile = CleverTools.safeParse(await parseSettingsFile(await readTextFile(login))).data;
    api = { endpoint: api.endpoint, ...profile };
  }
  const credentials = credentialsFrom(api, origin);
  return {
    credentials,
    origin,
    endpoint: parseEndpoint(api.endpoint),
    listen: listen || undefined,
  };
}

function tableFromVariables(env: Environment, origin: string): ApiTable {
  const prefix = "CLEVER_OPERATOR_API_";
  const entries = Object.entries(env).filter(([name]) => name.startsWith(prefix));
  const table = entries.map(([name, value]) => [name.slice(prefix.length), value]);
  return parseApiTable(Object.fromEntries(table), origin);
}

/** Clever Cloud's documentation gives it with `/v2` at the end. */
function parseEndpoint(text: string | undefined): string | undefined {
  if (!text) return undefined;
  if (URL.canParse(text) && /^https?:/i.test(text)) return text.replace(/(\/v2)?\/*$/, "");
  throw new UserError("api.endpoint (CLEVER_OPERATOR_API_ENDPOINT) is not an http or https URL.");
}
