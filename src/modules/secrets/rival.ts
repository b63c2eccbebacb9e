import * as z from "zod";
import { listSome, quote } from "../../formats/messages.ts";
import { Secret } from "../../kube/builtin.ts";
import type { Kind } from "../../kube/kind.ts";
import type { Problem } from "./problem.ts";

const Manager = z.object({
  manager: z.string().default(""),
  time: z.string().default(""),
  fieldsV1: z.object({ "f:data": z.record(z.string(), z.unknown()).optional() }).optional(),
});
type Manager = z.infer<typeof Manager>;

/** Who has written a Secret. The cache drops this, as it is needed only in a fight. */
export const SecretManagers: Kind<Manager[]> = {
  ...Secret,
  schema: z
    .object({ metadata: z.object({ managedFields: z.array(Manager).default([]) }) })
    .transform(({ metadata }) => metadata.managedFields),
};

export function describeRival(managers: readonly Manager[], undone: readonly string[]): Problem {
  const message =
    `${nameRival(managers, undone)} keeps resetting ${listSome(undone)}, so repairs are slowed. ` +
    'Take these keys, and any empty "data:", out of its manifest, or have it ignore /data ' +
    "(Argo CD: ignoreDifferences with RespectIgnoreDifferences=true; Flux: spec.ignore).";
  return { reason: "Contested", message };
}

function nameRival(managers: readonly Manager[], keys: readonly string[]): string {
  const others = managers
    .filter(({ manager }) => manager !== "chandler")
    .toSorted((a, b) => a.time.localeCompare(b.time));
  const holder = others.findLast(({ fieldsV1 }) =>
    keys.some((key) => `f:${key}` in (fieldsV1?.["f:data"] ?? {})),
  );
  if (holder) return `The field manager ${quote(holder.manager)}`;

  // The server does not record who removed a key.
  const latest = others.at(-1);
  return latest ? `Something, most likely ${quote(latest.manager)},` : "Something";
}
