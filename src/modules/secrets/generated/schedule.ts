// Rotation by `every=`. A rotation drops the value before last, so it waits while pods may hold that.
import { own } from "../../../formats/json.ts";
import { listSome } from "../../../formats/messages.ts";
import type { SecretDeriver } from "../../../runtime/consumers/derivation.ts";
import { logDeletedSecrets } from "../../../runtime/consumers/holder-fixes.ts";
import type { Holders } from "../../../runtime/consumers/holder-query.ts";
import { findHolders } from "../../../runtime/consumers/holders.ts";
import type { ManagerDeps } from "../../../runtime/controller/context.ts";
import type { ReconcileContext } from "../../../runtime/controller/reconciler.ts";
import { GENERATE } from "../annotations.ts";
import type { Problem } from "../problem.ts";
import type { SourceNode } from "../source-node.ts";
import { type KeyRecord, previousKey, recordsIn } from "./record.ts";
import { generatedSecretRef, type Schedule } from "./store.ts";

/** A pod may end just before its watch begins. So holders are also polled, ever less often. */
const POLL = { minMs: 1000, maxMs: 300_000, shareOfWait: 0.2 };
/** Timers do not follow the clock through a suspended machine. */
const MAX_SLEEP_MS = 3600_000;
/** For all keys together, to keep the annotation small. For further Secrets, their last write counts. */
const MAX_STORED_CHANGES = 1000;

export interface ScheduleCheck extends Schedule {
  readonly warnings: readonly Problem[];
  /** When to check again. Undefined if no key has a schedule. */
  readonly requeueAfterMs: number | undefined;
}

interface KeyCheck {
  readonly isDue?: boolean;
  readonly changes?: KeyRecord["changes"];
  readonly warning?: Problem;
  readonly afterMs?: number;
}

export class RotationScheduler {
  constructor(
    private readonly deps: Pick<ManagerDeps, "client" | "pods">,
    private readonly deriver: SecretDeriver,
  ) {}

  async check(node: SourceNode, context: ReconcileContext<unknown>): Promise<ScheduleCheck> {
    const records = recordsIn(node.generatedSecret);
    const checks: [string, KeyCheck][] = [];
    for (const [key, { everyMs }] of node.spec?.generators ?? []) {
      // A Secret that cannot be composed would not get the new value.
      if (everyMs !== undefined && node.problems.length === 0 && !node.object.immutable)
        checks.push([key, await this.checkKey(node, key, everyMs, records.get(key), context)]);
    }
    const waits = checks.flatMap(([, { afterMs }]) => afterMs ?? []);
    return {
      due: new Set(checks.filter(([, { isDue }]) => isDue).map(([key]) => key)),
      changes: new Map(checks.map(([key, { changes }]) => [key, changes])),
      warnings: checks.flatMap(([, { warning }]) => warning ?? []),
      requeueAfterMs: waits.length > 0 ? Math.min(MAX_SLEEP_MS, ...waits) : undefined,
    };
  }

  private async checkKey(
    node: SourceNode,
    key: string,
    everyMs: number,
    record: KeyRecord | undefined,
    context: ReconcileContext<unknown>,
  ): Promise<KeyCheck> {
    const stored = node.generatedSecret?.encoded ?? {};
    const ageMs = record?.madeAt ? Date.now() - Date.parse(record.madeAt) : undefined;
    // Storing a value or writing it to the Secret is still to come, and either leads to another check.
    if (ageMs === undefined || own(stored, key) !== own(node.object.encoded, key))
      return { afterMs: pollMs(ageMs ?? 0) };
    const leftMs = everyMs - ageMs;
    // From here on, a pod that starts in the same second as the rotation is known to be new.
    await this.deps.pods.isAllowed(node.object.namespace, context);
    if (!own(stored, previousKey(key)))
      return leftMs > 0 ? { afterMs: leftMs } : { isDue: true, afterMs: POLL.minMs };
    if (leftMs > 0 && record?.changes) return { afterMs: leftMs };

    const found = await this.holdersOf(node, key, record, context);
    if (leftMs <= 0 && found.holders.length + found.unknown.length === 0)
      return { isDue: true, afterMs: POLL.minMs };
    const hasSpread = found.holders.every(({ pods }) => pods.length > 0);
    const changes = hasSpread && !record?.changes ? storableChanges(found, node) : undefined;
    if (leftMs > 0) return { changes, afterMs: Math.min(leftMs, pollMs(ageMs)) };
    logDeletedSecrets(found.holders, context.log);
    return { changes, warning: waitingWarning(node, key, found), afterMs: pollMs(-leftMs) };
  }

  /** The search starts at `<name>-generated`, so it also finds the keys that are made from this one. */
  private async holdersOf(
    { object }: SourceNode,
    key: string,
    record: KeyRecord | undefined,
    context: ReconcileContext<unknown>,
  ): Promise<Holders> {
    const { client, pods } = this.deps;
    const found = await findHolders(
      {
        secret: generatedSecretRef(object),
        keys: [key],
        changes: record?.changes,
        createdVersion: (pod) => pods.createdVersion(pod),
      },
      client,
      this.deriver,
    );
    for (const { ref, pods: names } of found.holders)
      for (const name of names) pods.watchExit({ namespace: ref.namespace, name }, context);
    return found;
  }
}

function pollMs(waitedMs: number): number {
  return Math.min(POLL.maxMs, Math.max(POLL.minMs, waitedMs * POLL.shareOfWait));
}

function storableChanges({ changes }: Holders, { spec }: SourceNode): KeyRecord["changes"] {
  const share = Math.floor(MAX_STORED_CHANGES / (spec?.generators.size ?? 1));
  return Object.fromEntries(Object.entries(changes).slice(0, share));
}

/** The annotation is readable in one namespace, so it names nothing of any other. */
function waitingWarning({ object }: SourceNode, key: string, found: Holders): Problem {
  const { namespace, name } = object;
  const certain = found.holders.filter(({ deletedSecret }) => !deletedSecret);
  const local = certain.filter(({ ref }) => ref.namespace === namespace);
  const names = local.map(({ ref }) => `${ref.kind}/${ref.name}`).sort();
  const sentences = [
    "its scheduled rotation waits until nothing holds the value from before the last one.",
    names.length > 0 && `It is held by ${listSome(names)}. Restart their pods.`,
    certain.length < found.holders.length &&
      "A pod may hold it through a deleted Secret. The operator's log names the workload and the Secret.",
    local.length < certain.length &&
      `It is held in another namespace: chandler explain -n ${namespace} secret/${name}.`,
    found.unknown.length > 0 &&
      'The operator lacks the RBAC permission to list pods or Secrets: apply the roles that "chandler manifests" prints.',
    `To rotate regardless, run: chandler rotate -n ${namespace} secret/${name} --key ${key}`,
  ];
  const message = sentences.filter(Boolean).join(" ");
  return { reason: "RotationWaiting", annotation: GENERATE + key, message };
}
