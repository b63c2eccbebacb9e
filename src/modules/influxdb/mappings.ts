import { quote } from "../../formats/messages.ts";
import { stalled } from "../../runtime/conditions.ts";
import type { Draft } from "../../runtime/draft.ts";
import { hasReason } from "../../runtime/managed/remote-error.ts";
import type { Dbrps } from "./api/dbrps.ts";
import type { BucketSpec, Mapping } from "./specs.ts";
import type { BucketStatus } from "./statuses.ts";

const keyOf = ({ database, retentionPolicy }: Mapping): string => `${database}/${retentionPolicy}`;

/**
 * Makes the DBRP mappings that the spec lists, and removes those that it has ceased to list. Returns
 * what it had to leave different.
 */
export async function syncMappings(
  draft: Draft<BucketSpec, BucketStatus>,
  dbrps: Dbrps,
): Promise<string[]> {
  const { spec, status, metadata } = draft;
  refuseTwoDefaults(spec.dbrp ?? []);
  const wanted = new Map(spec.dbrp?.map((mapping) => [keyOf(mapping), mapping]));
  const asked = [...new Set([...(status.dbrp ?? []), ...wanted.keys()])];
  if (asked.length === 0) return [];
  // On record first, so that none is left behind if the spec changes during a crash.
  if (asked.length !== status.dbrp?.length) {
    status.dbrp = asked;
    await draft.saveStatus();
  }

  const live = new Map(
    (await dbrps.list()).map((found) => [`${found.database}/${found.retention_policy}`, found]),
  );
  for (const [key, { id }] of live)
    if (asked.includes(key) && !wanted.has(key)) await dbrps.delete(id);
  for (const [key, mapping] of wanted)
    if (!live.has(key)) await dbrps.create(mapping).catch(explainConflict);
  status.dbrp = wanted.size > 0 ? [...wanted.keys()] : undefined;

  const demoted = [...live].filter(([key, found]) => wanted.get(key)?.default && !found.default);
  // Another Bucket may want the same, and writes must not go now to one bucket and now to the other.
  if (status.observedGeneration === metadata.generation && !draft.isRetryRequested) {
    return demoted.map(
      ([key]) => `Another mapping has taken the place of ${quote(key)} as the default.`,
    );
  }
  for (const [, { id }] of demoted) await dbrps.makeDefault(id);
  return [];
}

function refuseTwoDefaults(mappings: readonly Mapping[]): void {
  const databases = mappings.filter((mapping) => mapping.default).map(({ database }) => database);
  const twice = databases.find((database, index) => databases.indexOf(database) !== index);
  if (twice === undefined) return;
  throw stalled(
    "InvalidSpec",
    `spec.dbrp gives the database ${quote(twice)} two defaults. Keep one.`,
  );
}

function explainConflict(error: unknown): never {
  if (!hasReason(error, "Conflict")) throw error;
  throw stalled(
    "MappingConflict",
    `${error.message} Remove it from the other bucket, or mend spec.dbrp.`,
  );
}
