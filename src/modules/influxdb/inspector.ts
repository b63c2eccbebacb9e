import type { View } from "../../kube/view.ts";
import {
  entriesOf,
  type Neighbourhood,
  type Parsed,
  secretRef,
} from "../../runtime/custom-inspection.ts";
import { type Inspector, type Ref, refTo } from "../../runtime/inspection.ts";
import { tokenSecretOf } from "./connections.ts";
import { Bucket, Config, KINDS, Organization, Token } from "./kinds.ts";
import { PREDECESSOR } from "./predecessor.ts";
import type { ConfigSpec, MemberSpec, TokenSpec } from "./specs.ts";
import type { TokenStatus } from "./statuses.ts";
import { secretNameOf } from "./token/secret.ts";

export const INSPECTOR: Inspector = {
  kinds: KINDS,
  predecessor: PREDECESSOR,
  entries: async (view, namespace) => [
    ...(await entriesOf(Config, view, namespace, aroundConfig)),
    ...(await entriesOf(Organization, view, namespace, (one) => ({
      needs: [{ from: configOf(one) }],
    }))),
    ...(await entriesOf(Bucket, view, namespace, (one) => aroundMember(one, view))),
    ...(await entriesOf(Token, view, namespace, (one) => aroundToken(one, view))),
  ],
};

function aroundConfig(config: Parsed<ConfigSpec, unknown>): Neighbourhood {
  const { namespace, name } = tokenSecretOf(config);
  const { caSecretName } = config.spec;
  const ca = caSecretName
    ? [{ from: secretRef(config.metadata.namespace, caSecretName), keys: ["ca.crt"] }]
    : [];
  return { needs: [{ from: secretRef(namespace, name), keys: ["token"] }, ...ca] };
}

function configOf({ metadata, spec }: Parsed<MemberSpec, unknown>): Ref {
  return refTo(Config, { namespace: metadata.namespace, name: spec.configName });
}

async function aroundMember(
  member: Parsed<MemberSpec, unknown>,
  view: View,
): Promise<Neighbourhood> {
  const from = configOf(member);
  const config = await view.get(Config, from);
  const orgName =
    typeof config === "object" ? Config.spec.safeParse(config.spec).data?.orgName : undefined;
  return { needs: [{ from }, ...(await makersOf(Organization, [orgName], from.namespace, view))] };
}

async function aroundToken(
  token: Parsed<TokenSpec, TokenStatus>,
  view: View,
): Promise<Neighbourhood> {
  const { needs = [] } = await aroundMember(token, view);
  const buckets = (token.spec.permissions ?? [])
    .filter(({ resourceType }) => resourceType === "buckets")
    .map(({ resourceName }) => resourceName);
  return {
    needs: [...needs, ...(await makersOf(Bucket, buckets, token.metadata.namespace, view))],
    publishes: secretNameOf(token),
  };
}

/** The objects that make the things which InfluxDB knows by these names. */
async function makersOf(
  kind: typeof Organization | typeof Bucket,
  names: readonly (string | undefined)[],
  namespace: string,
  view: View,
): Promise<{ from: Ref }[]> {
  return (await view.list(kind, namespace))
    .filter(({ spec, metadata }) => names.includes(String(spec.name || metadata.name)))
    .map(({ metadata }) => ({ from: refTo(kind, metadata) }));
}
