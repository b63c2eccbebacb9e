import { quote } from "../../../formats/messages.ts";
import type { Secret } from "../../../kube/builtin.ts";
import { stalled, waiting } from "../../../runtime/conditions.ts";
import { isSendableTo, SEND_ONLY_TO } from "../../../runtime/grants.ts";
import { certificatesIn, textOf } from "../../../runtime/secret-values.ts";
import type { Entry } from "../specs.ts";
import { headerFor } from "./login.ts";

export interface Credentials {
  /** The only origin that gets the header, wherever an index or a redirect may lead. */
  readonly origin: string;
  readonly authorization: string | undefined;
  readonly ca: string | undefined;
}

export function secretNamesOf({ credentialsSecretName, caSecretName }: Entry): string[] {
  return [credentialsSecretName, caSecretName].filter((name) => name !== undefined);
}

export function credentialsFor(
  entry: Entry,
  origin: string,
  secrets: readonly Secret[],
): Credentials {
  const named = (name: string): Secret => {
    const secret = secrets.find(({ metadata }) => metadata.name === name);
    if (secret) return secret;
    throw waiting("MissingSource", `Waiting for the Secret ${quote(name)} to be created.`);
  };
  const { credentialsSecretName: login, caSecretName, caBundle } = entry;
  const authorities = [
    caBundle && certificatesIn(caBundle, "caBundle"),
    caSecretName &&
      certificatesIn(
        textOf(named(caSecretName), "ca.crt"),
        `The key "ca.crt" of the Secret ${caSecretName}`,
      ),
  ];
  return {
    origin,
    authorization: login ? authorizationIn(named(login), origin) : undefined,
    ca: authorities.join("") || undefined,
  };
}

function authorizationIn(secret: Secret, origin: string): string {
  const { name } = secret.metadata;
  if (!isSendableTo(secret, origin)) {
    const cause = `The Secret ${name} is marked ${SEND_ONLY_TO}, and not for ${origin}.`;
    throw stalled("RestrictedSource", `${cause} Mend the URL, or that annotation.`);
  }
  if (secret.type === "kubernetes.io/service-account-token") {
    const cause = `The Secret ${name} is a ServiceAccount's token, which is sent to no other server.`;
    throw stalled("RestrictedSource", `${cause} Name another.`);
  }
  return headerFor(secret);
}
