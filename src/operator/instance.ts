import * as z from "zod";
import { tryParseJson } from "../formats/json.ts";
import type { Metadata } from "../kube/object.ts";
import type { Settings } from "../runtime/setting.ts";
import { LABELS } from "./rbac.ts";
import { SETTINGS } from "./settings.ts";
import { VERSION } from "./version.ts";

/** On the Lease, from which `chandler doctor` learns what to check. */
const INSTANCE = "chandler.dev/instance";

const Instance = z.object({
  version: z.string(),
  modules: z.array(z.string()),
  /** None means all. */
  namespaces: z.array(z.string()),
  account: z.string().optional(),
});
export type Instance = z.infer<typeof Instance>;

export function instanceOf(settings: Settings): Instance {
  return {
    version: VERSION,
    modules: settings.get(SETTINGS.modules),
    namespaces: settings.get(SETTINGS.namespace),
  };
}

export function leaseMetadata(instance: Instance): object {
  return { labels: LABELS, annotations: { [INSTANCE]: JSON.stringify(instance) } };
}

export function instanceOn({ annotations }: Metadata): Instance | undefined {
  return Instance.safeParse(tryParseJson(annotations[INSTANCE] ?? "")).data;
}
