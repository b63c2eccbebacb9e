// Requests a rotation, and reads how far it has got, with the user's own RBAC permissions.
import * as z from "zod";
import { own } from "../formats/json.ts";
import { listSome, quote } from "../formats/messages.ts";
import { UserError } from "../formats/user-error.ts";
import { Secret } from "../kube/builtin.ts";
import type { Client } from "../kube/client.ts";
import type { ApiResource, Kind } from "../kube/kind.ts";
import { Metadata, type ObjectName } from "../kube/object.ts";
import { secretDeriver } from "../operator/modules.ts";
import { ERROR, REVOKE_NOW, ROTATE_AT } from "../runtime/annotations.ts";
import type { Holders } from "../runtime/consumers/holder-query.ts";
import { findHolders } from "../runtime/consumers/holders.ts";
import { CommonSpec } from "../runtime/resource/definition.ts";
import { DRAINING, type HolderStatus, RotationStatus } from "../runtime/rotation/types.ts";

const GENERATE = "chandler.dev/generate.";
const ROTATE_KEY = "chandler.dev/rotate.";
const NOT_SEEN = 'The operator has yet to act on the request. Run "chandler doctor".';

export interface RotationProgress {
  /** What has happened so far, in order. */
  readonly steps: readonly string[];
  readonly holders: readonly HolderStatus[];
  /** The last step, once the rotation is over. */
  readonly outcome?: string;
  /** What it waits for. */
  readonly blocker?: string;
}

/** Throws if the rotation cannot go on until someone acts. */
export type ReadProgress = () => Promise<RotationProgress>;

const RotatedObject = z.object({
  metadata: Metadata,
  spec: CommonSpec.prefault({}),
  status: RotationStatus.prefault({}),
});
type RotatedObject = z.infer<typeof RotatedObject>;

export async function rotateCredential(
  client: Client,
  resource: ApiResource,
  name: ObjectName,
  revokeNow: boolean,
): Promise<ReadProgress> {
  const kind = { ...resource, schema: RotatedObject };
  const before = await mustGet(client, kind, name);
  if (before.spec.suspend)
    throw new UserError(`The ${kind.kind} ${name.name} is suspended. Unset spec.suspend.`);
  if (before.metadata.deletionTimestamp)
    throw new UserError(`The ${kind.kind} ${name.name} is being deleted.`);
  const request = new Date().toISOString();
  const annotations = { [ROTATE_AT]: request, ...(revokeNow && { [REVOKE_NOW]: request }) };
  await client.patch(kind, name, { metadata: { annotations } });
  const earlier = [before.status.lastHandledRotateAt, before.metadata.annotations[ROTATE_AT]];
  let issued: RotationStatus | undefined;
  return async () => {
    const object = await mustGet(client, kind, name);
    // A later request by someone else may take the place of this one.
    if (!earlier.includes(object.status.lastHandledRotateAt)) issued ??= object.status;
    return issued
      ? drainProgress(before.status, issued, object.status)
      : requestProgress(before.status, object);
  };
}

function requestProgress(
  before: RotationStatus,
  { metadata, status }: RotatedObject,
): RotationProgress {
  const isWithdrawn = [undefined, status.lastHandledRotateAt].includes(
    metadata.annotations[ROTATE_AT],
  );
  if (isWithdrawn && !status.minting) {
    const cause = `Nothing was rotated: ${ROTATE_AT} was changed back, as by a GitOps tool.`;
    throw new UserError(`${cause} Give it a new value where the object is defined.`);
  }
  // An object that was stalled before may be repaired by this very rotation.
  const stall = conditionMessage(status, "Stalled");
  if (stall && stall !== conditionMessage(before, "Stalled")) throw new UserError(stall);
  const cause =
    stall ?? conditionMessage(status, "Reconciling") ?? conditionMessage(status, DRAINING);
  const steps = cause ? [`Not started yet. ${cause}`] : [];
  return { steps, holders: status.holders ?? [], blocker: cause ?? NOT_SEEN };
}

/** @param issued The first status that had the new credential. Later rotations are not waited for. */
function drainProgress(
  before: RotationStatus,
  { id, secretName, issuedAt = "" }: RotationStatus,
  status: RotationStatus,
): RotationProgress {
  const steps = [`Issued ${id}, signed in with it, and published it in secret/${secretName}.`];
  if (!status.previous?.some(({ replacedAt = "" }) => replacedAt <= issuedAt)) {
    const outcome = before.id ? `Revoked ${before.id}.` : "There is none to revoke.";
    return { steps, holders: [], outcome };
  }
  const draining = conditionMessage(status, DRAINING);
  const holders = status.holders ?? [];
  if (draining && holders.length === 0) steps.push(draining);
  const problem = conditionMessage(status, "Stalled") ?? conditionMessage(status, "Reconciling");
  return { steps, holders, blocker: [draining, problem].filter(Boolean).join(" ") };
}

function conditionMessage({ conditions }: RotationStatus, type: string): string | undefined {
  return conditions?.find((condition) => condition.type === type)?.message;
}

export async function rotateGeneratedKeys(
  client: Client,
  name: ObjectName,
  key: string | undefined,
): Promise<ReadProgress> {
  const before = await mustGet(client, Secret, name);
  const generated = Object.keys(before.metadata.annotations).flatMap((annotation) =>
    annotation.startsWith(GENERATE) ? annotation.slice(GENERATE.length) : [],
  );
  if (generated.length === 0) {
    const fix = `Rotate the object that issues its credential: chandler explain -n ${name.namespace} secret/${name.name}`;
    throw new UserError(`The Secret ${name.name} has no generated key. ${fix}`);
  }
  if (key !== undefined && !generated.includes(key))
    throw new UserError(`${quote(key)} is not generated. These are: ${listSome(generated)}.`);

  const keys = key === undefined ? generated : [key];
  const annotation = key === undefined ? ROTATE_AT : ROTATE_KEY + key;
  const annotations = { [annotation]: new Date().toISOString() };
  await client.patch(Secret, name, { metadata: { annotations } });

  const deriver = await secretDeriver();
  let changes: Holders["changes"] = {};
  return async () => {
    const { data, metadata } = await mustGet(client, Secret, name);
    if (keys.some((one) => own(data, one) === own(before.data, one))) {
      const error = metadata.annotations[ERROR];
      if (error && error !== before.metadata.annotations[ERROR]) throw new UserError(error);
      return { steps: [], holders: [], blocker: error ?? NOT_SEEN };
    }
    const found = await findHolders({ secret: name, keys, changes }, client, deriver);
    changes = { ...changes, ...found.changes };
    return keyProgress(keys, name.namespace, found);
  };
}

function keyProgress(keys: readonly string[], namespace: string, found: Holders): RotationProgress {
  const holders = found.holders.map(({ ref, fix }) => ({
    kind: ref.kind,
    name: ref.namespace === namespace ? ref.name : `${ref.name} in ${ref.namespace}`,
    fix,
  }));
  const gaps = found.unknown.map(({ message }) => message);
  const blockers = [...holders.map(({ kind, name, fix }) => `${kind}/${name}: ${fix}`), ...gaps];
  return {
    steps: [`Generated a new ${listSome(keys)}.`, ...gaps],
    holders,
    outcome: blockers.length === 0 ? "No pod holds the old value." : undefined,
    blocker: blockers.join("\n"),
  };
}

async function mustGet<T>(client: Client, kind: Kind<T>, name: ObjectName): Promise<T> {
  const object = await client.get(kind, name);
  if (object) return object;
  throw new UserError(
    `There is no ${kind.kind} ${quote(name.name)} in namespace ${name.namespace}.`,
  );
}
