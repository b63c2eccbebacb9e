// What keeps replaced credentials from being revoked, as the object's status shows it.
import { listSome } from "../../formats/messages.ts";
import type { Holder, Holders } from "../consumers/holder-query.ts";
import type { ReasonMessage } from "../resource/conditions.ts";
import type { HolderStatus } from "./types.ts";

const OVERDUE_MS = 86_400_000;
const HOLDERS_IN_STATUS = 20;
const HOLDERS_IN_MESSAGE = 5;
const PODS_IN_STATUS = 3;

/** For one replaced credential. */
export interface Blockers extends Pick<Holders, "holders" | "unknown"> {
  readonly id: string;
  /** In milliseconds since the epoch, as is the next. */
  readonly replacedAt: number;
  readonly overlapEndsAt: number;
  readonly hasSessions: boolean;
}

export interface DrainSubject {
  /** Such as "token". */
  readonly noun: string;
  readonly namespace: string;
  readonly secretName: string;
  readonly revokeCommand: string;
}

export interface DrainReport {
  readonly condition: ReasonMessage;
  readonly holders: HolderStatus[];
}

export function isHeld({ holders, unknown, hasSessions }: Blockers): boolean {
  return holders.length > 0 || unknown.length > 0 || hasSessions;
}

/** The status is readable in one namespace, so it names nothing of any other. */
export function reportDrain(
  all: readonly Blockers[],
  { noun, namespace, secretName, revokeCommand }: DrainSubject,
  now: number,
): DrainReport {
  const found = all.flatMap(({ holders }) => holders);
  const unknown = all.flatMap((blockers) => blockers.unknown);
  const local = new Map(
    found
      .filter(({ ref }) => ref.namespace === namespace)
      .map((holder) => [`${holder.ref.kind}/${holder.ref.name}`, holderStatus(holder)]),
  );
  const lines = [...local].map(([name, { fix }]) => `${name}: ${fix.replace(/\.$/, "")}.`);
  const unnamed = lines.length - HOLDERS_IN_MESSAGE;
  const overlapEndsAt = Math.max(...all.map((blockers) => blockers.overlapEndsAt));
  const late = all.filter((blockers) => blockers.overlapEndsAt <= now && isHeld(blockers));

  const sentences = [
    `The ${noun} ${listSome(all.map(({ id }) => id))} is revoked once nothing holds it` +
      (overlapEndsAt > now ? `, and not before ${new Date(overlapEndsAt).toISOString()}.` : "."),
    ...lines.slice(0, HOLDERS_IN_MESSAGE),
    unnamed > 0 && `${unnamed} more hold it: see status.holders.`,
    found.some(({ ref, deletedSecret }) => ref.namespace !== namespace && deletedSecret) &&
      "A pod in another namespace may hold it through a deleted Secret. The operator's log names the workload and the Secret.",
    found.some(({ ref, deletedSecret }) => ref.namespace !== namespace && !deletedSecret) &&
      `It is held in another namespace. Whoever may read there can run: chandler explain -n ${namespace} secret/${secretName}.`,
    ...unknown.map((gap) =>
      gap.namespace === undefined || gap.namespace === namespace
        ? gap.message
        : "The operator lacks the RBAC permission to list pods or Secrets in a namespace that the Secret is shared with.",
    ),
    unknown.length > 0 &&
      'Its holders are unknown until the operator has the roles that "chandler manifests" prints.',
    all.some(({ hasSessions }) => hasSessions) &&
      "The server has open sessions on it, as from a connection pooler or a client outside the cluster. Close them.",
    late.length > 0 && `To revoke it whoever holds it, run: ${revokeCommand}`,
  ];
  const isOverdue = late.some(({ replacedAt }) => now - replacedAt >= OVERDUE_MS);
  let reason = late.length > 0 ? "CredentialHeld" : "Draining";
  if (isOverdue) reason = "DrainOverdue";
  return {
    condition: { reason, message: [...new Set(sentences.filter(Boolean))].join(" ") },
    holders: [...local.values()].slice(0, HOLDERS_IN_STATUS),
  };
}

function holderStatus({ ref: { kind, name }, pods, fix }: Holder): HolderStatus {
  return { kind, name, pods: pods.length > 0 ? pods.slice(0, PODS_IN_STATUS) : undefined, fix };
}
