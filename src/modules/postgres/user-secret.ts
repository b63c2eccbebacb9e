import type { StringMap } from "../../formats/json.ts";
import type { ConnectedServer } from "./connector.ts";
import { addressOf } from "./server-config.ts";
import type { Login } from "./sql/pool.ts";

/** The keys that change in a rotation. */
export const CREDENTIAL_KEYS = ["username", "password", "uri"];
/** All that `secretValues` can give. */
export const PUBLISHED_KEYS = [
  "type",
  "host",
  "port",
  "database",
  ...CREDENTIAL_KEYS,
  "sslmode",
  "ca.crt",
];

export interface Credential {
  /** The login's name. */
  readonly id: string;
  readonly password: string;
}

/** How an application connects. */
export function applicationLogin(
  { spec, config }: ConnectedServer,
  database: string,
  { id, password }: Credential,
): Login {
  const { host, port } = spec.applicationAddress ?? config.admin;
  return { host, port, database, user: id, password };
}

/** The well-known entries of the Service Binding specification, and how to verify the server. */
export function secretValues({ config }: ConnectedServer, login: Login): StringMap {
  const { host, port, database, user, password } = login;
  const userInfo = `${encodeURIComponent(user)}:${encodeURIComponent(password)}`;
  return {
    type: "postgresql",
    host,
    port: String(port),
    database,
    username: user,
    password,
    sslmode: config.sslMode,
    uri: `postgresql://${userInfo}@${addressOf(login)}/${encodeURIComponent(database)}?sslmode=${config.sslMode}`,
    ...(config.ca && { "ca.crt": config.ca }),
  };
}
