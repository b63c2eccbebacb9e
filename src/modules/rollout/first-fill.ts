import * as z from "zod";
import { isJsonObject, type JsonObject, objectAt } from "../../formats/json.ts";
import { Secret } from "../../kube/builtin.ts";
import type { Kind, Resource } from "../../kube/kind.ts";
import { isNewer } from "../../kube/object.ts";
import type { Context } from "../../runtime/reconciler.ts";
import { RESTART_ON_CHANGE, RESTARTED_FOR } from "./annotations.ts";
import { isComposed, isUnfilled, type Reading } from "./readings.ts";
import { hasOptedIn } from "./wish.ts";
import type { Workload } from "./workload.ts";

const Write = z.object({
  manager: z.string().default(""),
  time: z.string().default(""),
  fieldsV1: z.custom<JsonObject>(isJsonObject).default({}),
});
type Write = z.infer<typeof Write>;

const Writes = z
  .object({ metadata: z.object({ managedFields: z.array(Write).default([]) }) })
  .transform(({ metadata }) => metadata.managedFields);

/**
 * For a workload with no baseline: the Secrets that were composed only after it opted in. If both were
 * applied while the operator was down, its pods have started without those keys. The times compared
 * are both the API server's.
 */
export async function filledSinceOptIn(
  kind: Resource,
  workload: Workload,
  readings: readonly Reading[],
  context: Context<unknown>,
): Promise<Reading[]> {
  const composed = readings.filter(
    (one) => one.source && isComposed(one.source) && !isUnfilled(one),
  );
  // Reloader's annotations may be years older than the setting that gives them effect.
  if (composed.length === 0 || !hasOptedIn(workload) || RESTARTED_FOR in workload.podAnnotations)
    return [];
  const writesOf = (resource: Resource): Kind<Write[]> => ({ ...resource, schema: Writes });
  const optIn = (await context.fetch(writesOf(kind), workload.metadata))?.find(isOptIn);
  if (!optIn) return [];

  const filled: Reading[] = [];
  for (const source of new Set(composed.flatMap((reading) => reading.source ?? []))) {
    const writes = await context.fetch(writesOf(Secret), source.metadata);
    const { time = "" } =
      writes?.find(({ manager, fieldsV1 }) => manager === "chandler" && fieldsV1["f:data"]) ?? {};
    // The times are whole seconds.
    const isLater =
      time === optIn.time
        ? isNewer(source.metadata.resourceVersion, workload.metadata.resourceVersion)
        : time > optIn.time;
    if (isLater) filled.push(...composed.filter((reading) => reading.source === source));
  }
  return filled;
}

function isOptIn({ fieldsV1 }: Write): boolean {
  const names = [fieldsV1, objectAt(fieldsV1, "f:spec", "f:template")].flatMap((fields) =>
    Object.keys(objectAt(fields, "f:metadata", "f:annotations")),
  );
  return names.includes(`f:${RESTART_ON_CHANGE}`);
}
