import { isJsonObject, type Json, type JsonObject, objectAt, own } from "../../formats/json.ts";
import { messageOf } from "../../formats/messages.ts";
import { UserError } from "../../formats/user-error.ts";
import { hasStatus } from "../../kube/errors.ts";
import type { View } from "../../kube/view.ts";
import type { Environment } from "../../net/proxy.ts";
import { forecastsOf } from "../../runtime/custom-inspection.ts";
import type { Forecast, Predecessor } from "../../runtime/inspection.ts";
import { diffLines } from "./diff.ts";
import type { Pairing } from "./entries.ts";
import { describeObject, identityOf, titleOf } from "./identity.ts";
import { NopOperator } from "./kinds.ts";
import { isUpstreams } from "./objects/adoption.ts";
import { intentFor } from "./objects/intent.ts";
import { CHANNEL, CHANNEL_ID, type Live, readLive } from "./objects/live.ts";
import type { Placed } from "./objects/placement.ts";
import { ReleaseReader } from "./reader.ts";
import type { Entry } from "./specs.ts";

type Outlook = Omit<Forecast, "ref">;
const WORST_FIRST = ["stalls", "unknown", "changes"] as const;

export const PREDECESSOR: Predecessor = {
  names: ["nop-operator"],
  preview: (view, namespace, env) =>
    forecastsOf(NopOperator, view, namespace, async (_, object) => {
      const reader = new ReleaseReader(object, view.client);
      const outlooks: Outlook[] = [];
      for (const pairing of reader.pairings) {
        if (pairing.entry) outlooks.push(await foresee(pairing, pairing.entry, reader, view, env));
      }
      return together(outlooks);
    }),
  advice: [
    "Keep the ServiceAccount nop-operator and its Role. Releases are applied as that account.",
    "nop-operator needed rights over only four kinds. This prints what a release needs now: chandler role nop/NAME",
  ],
};

async function foresee(
  pairing: Pairing,
  entry: Entry,
  reader: ReleaseReader,
  { client }: View,
  env: Environment,
): Promise<Outlook> {
  const outlooks: Outlook[] = [];
  try {
    const { objects, unknown } = await reader.offered(pairing, entry, env);
    const lives = await Promise.all(objects.map((object) => readLive(client, object)));
    // It is ignored where a Deployment of nop-operator's is taken over.
    const keepsReplicas = lives.some(
      (live) => live?.json.kind === "Deployment" && isUpstreams(live, reader.owner),
    );
    const terms = { ...entry, replicas: keepsReplicas ? undefined : entry.replicas };
    outlooks.push(...objects.map((object, index) => fateOf(object, lives[index], terms, reader)));
    for (const item of unknown) {
      outlooks.push({
        effect: "changes",
        lines: [`+ ${describeObject(item)} is created, once its kind exists`],
      });
    }
  } catch (error) {
    if (!(error instanceof UserError) && !hasStatus(error, 403)) throw error;
    const cause = messageOf(error).replace(/ Apply the roles.*/, "");
    return { effect: "unknown", lines: [`Cannot preview from here. ${cause}`] };
  }
  const { effect, lines } = together(outlooks);
  return {
    effect,
    lines: lines.length > 0 ? [`${titleOf(pairing)}:`, ...lines.map((line) => `  ${line}`)] : [],
  };
}

function fateOf(
  object: Placed,
  live: Live | undefined,
  entry: Entry,
  { owner }: ReleaseReader,
): Outlook {
  const name = describeObject(object);
  if (!live) return { effect: "changes", lines: [`+ ${name} is created`] };
  if (!isUpstreams(live, owner) && !entry.adopt) {
    if (object.kind === "Namespace") return { effect: "unchanged", lines: [] };
    const lines = [
      `! ${name} was not made by nop-operator. Nothing is applied without adopt: true.`,
    ];
    return { effect: "stalls", lines };
  }
  const channel = identityOf(owner, entry);
  const intent = intentFor(object, {
    channel,
    replicas: entry.replicas,
    live,
    isAutoscaled: false,
  });
  delete objectAt(intent, "metadata", "labels")[CHANNEL_ID];
  delete objectAt(intent, "metadata", "annotations")[CHANNEL];
  const diff = diffLines(objectAt(partOf(live.json, intent)), intent);
  if (diff.length === 0) return { effect: "unchanged", lines: [] };
  return {
    effect: "changes",
    lines: [`~ ${name} is changed`, ...diff.map((line) => `    ${line}`)],
  };
}

/** The part of a live value that a manifest speaks of, and so without the server's defaults. */
function partOf(live: Json | undefined, wanted: Json | undefined): Json | undefined {
  if (Array.isArray(live) && Array.isArray(wanted)) {
    return live.map((item, index) => partOf(item, wanted[index] ?? item) ?? null);
  }
  // The server drops what is empty or false.
  if (live === undefined) return isBlank(wanted) ? wanted : undefined;
  if (!isJsonObject(live) || !isJsonObject(wanted)) return wanted === null ? null : live;
  const part: JsonObject = {};
  for (const [key, value] of Object.entries(wanted)) {
    const found = partOf(own(live, key), value);
    if (found !== undefined) part[key] = found;
  }
  return part;
}

function isBlank(value: Json | undefined): boolean {
  return !value || (typeof value === "object" && Object.keys(value).length === 0);
}

function together(outlooks: readonly Outlook[]): Outlook {
  const effect = WORST_FIRST.find((one) => outlooks.some((outlook) => outlook.effect === one));
  return { effect: effect ?? "unchanged", lines: outlooks.flatMap(({ lines }) => lines) };
}
