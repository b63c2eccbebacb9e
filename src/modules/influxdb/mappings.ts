import { stalled } from "../../runtime/conditions.ts";
import type { Draft } from "../../runtime/draft.ts";
import type { Dbrps } from "./api/dbrps.ts";
import { hasReason } from "./api/errors.ts";
import type { BucketSpec, Mapping } from "./specs.ts";
import type { BucketStatus } from "./statuses.ts";

const keyOf = ({ database, retentionPolicy }: Mapping): string => `${database}/${retentionPolicy}`;

/** Makes the DBRP mappings that the spec lists, and removes those that it has ceased to list. */
export async function syncMappings(
  draft: Draft<BucketSpec, BucketStatus>,
  dbrps: Dbrps,
): Promise<void> {
  const { spec, status } = draft;
  const wanted = new Map(spec.dbrp?.map((mapping) => [keyOf(mapping), mapping]));
  const asked = [...new Set([...(status.dbrp ?? []), ...wanted.keys()])];
  if (asked.length === 0) return;
  // On record first, so that none is left behind if the spec changes during a crash.
  if (asked.length !== status.dbrp?.length) {
    status.dbrp = asked;
    await draft.saveStatus();
  }

  const live = await dbrps.list();
  for (const key of asked) {
    const found = live.find(
      ({ database, retention_policy }) => `${database}/${retention_policy}` === key,
    );
    const mapping = wanted.get(key);
    if (found && !mapping) await dbrps.delete(found.id);
    if (found && mapping?.default && !found.default) await dbrps.makeDefault(found.id);
    if (!found && mapping) await dbrps.create(mapping).catch(explainConflict);
  }
  status.dbrp = wanted.size > 0 ? [...wanted.keys()] : undefined;
}

function explainConflict(error: unknown): never {
  if (!hasReason(error, "Conflict")) throw error;
  throw stalled(
    "MappingConflict",
    `${error.message} Remove it from the other bucket, or mend spec.dbrp.`,
  );
}
