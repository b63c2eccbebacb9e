import { listSome } from "../../formats/messages.ts";
import { ApiError, ForbiddenError, hasStatus } from "../../kube/errors.ts";
import type { Kind } from "../../kube/kind.ts";
import { managedFieldsOf } from "../../kube/managed-fields.ts";
import { COMPOSED_FROM, COMPOSED_KEYS, ERROR, WARNING } from "../../runtime/annotations.ts";
import { CONFIG_KINDS, type ConfigObject } from "../../runtime/consumers/pod-refs.ts";
import type {
  ReconcileContext,
  ReconcileResult,
  Reconciler,
} from "../../runtime/controller/reconciler.ts";
import type { StatusState } from "../../runtime/resource/reasons.ts";
import { isTarget } from "./annotations.ts";
import { authorshipOf, hasComposedValue } from "./authorship.ts";
import { changesFor, dataPatchFor, isEmpty, type SecretChanges } from "./changes.ts";
import { type Composition, compose, obsoleteKeys, refused } from "./compose.ts";
import { conflictingManagerWarning } from "./conflicting-manager.ts";
import {
  type DataKind,
  type DataObject,
  type DataObjectRef,
  dataObjectOf,
  externalSecretOf,
} from "./data-object.ts";
import { SecretDrift } from "./drift.ts";
import { JobQueue, type PendingValues } from "./generated/background.ts";
import type { RotationScheduler } from "./generated/schedule.ts";
import { GeneratedWriter } from "./generated/writer.ts";
import { type Baseline, baselineOf, recompose } from "./incremental.ts";
import { inputRecord } from "./input-record.ts";
import { type Problem, summarize } from "./problem.ts";
import { loadSourceGraph } from "./source-graph.ts";
import type { SourceNode } from "./source-node.ts";

interface TargetState {
  readonly drift: SecretDrift;
  /** The keys or hashes that are being made. */
  pending?: PendingValues;
  baseline?: Baseline;
  /** The value of composed-from after the last reconcile, whether or not it was written. */
  record?: string;
}

type TargetContext = ReconcileContext<TargetState>;

/** Composes the Secrets, or the ConfigMaps, whose annotations ask for keys. */
export class TargetReconciler implements Reconciler<ConfigObject, TargetState> {
  readonly name: string;
  readonly kind: Kind<ConfigObject>;
  readonly workers = 16;
  /** One source often serves hundreds of targets, and need be decoded only once for them all. */
  private readonly sources = new WeakMap<ConfigObject, DataObject>();
  private readonly jobs = new JobQueue();

  constructor(
    private readonly dataKind: DataKind,
    private readonly scheduler: RotationScheduler,
  ) {
    this.kind = CONFIG_KINDS[dataKind];
    this.name = this.kind.plural;
  }

  selects({ metadata }: ConfigObject): boolean {
    return isTarget(this.dataKind, metadata.annotations) && !metadata.deletionTimestamp;
  }

  stateOf({ metadata: { annotations } }: ConfigObject): StatusState {
    if (ERROR in annotations) return "Stalled";
    if (WARNING in annotations) return "Warning";
    return COMPOSED_KEYS in annotations ? "Ready" : "Waiting";
  }

  newState(): TargetState {
    return { drift: new SecretDrift() };
  }

  async reconcile(object: ConfigObject, context: TargetContext): Promise<ReconcileResult> {
    const target = dataObjectOf(object);
    try {
      const node = await loadSourceGraph(target, (name) => this.readSource(name, context));
      return await this.converge(object, node, context);
    } catch (error) {
      // Roles that were written for Secrets alone must not make the operator unready.
      if (error instanceof ForbiddenError && target.kind === "ConfigMap") {
        warn([{ reason: "RequestRefused", message: error.message }], context, true);
        return { failed: true };
      }
      // The data stays as it is, but the server may still accept an annotation that says why.
      if (isTerminalError(error)) {
        const problem: Problem = { reason: "RequestRefused", message: error.message };
        await store(object, refused(target, [problem]), undefined, context).catch(ignoreRefusal);
      }
      throw error;
    }
  }

  private async converge(
    object: ConfigObject,
    node: SourceNode,
    context: TargetContext,
  ): Promise<ReconcileResult> {
    const writer = new GeneratedWriter(node, context, this.jobs);
    const schedule = node.spec?.generators.size
      ? await this.scheduler.check(node, context)
      : undefined;
    if (schedule && !(await writer.storeValues(schedule))) return {};
    node.warnings.push(...(schedule?.warnings ?? []));

    const { state } = context;
    const composition =
      (state.baseline && recompose(node, state.baseline)) ??
      compose(node, await removableKeys(node, context));
    if (composition.awaitedHashes) {
      await writer.storeHashes(composition.awaitedHashes);
      return {};
    }
    state.pending = undefined;
    const record = inputRecord(node, composition, state.record);
    const { requeueAfterMs } = await store(object, composition, record, context);
    const { lastApplied } = state.drift;
    state.baseline = lastApplied && baselineOf(node, composition, lastApplied);
    const waits = [requeueAfterMs, schedule?.requeueAfterMs].filter((ms) => ms !== undefined);
    return waits.length > 0 ? { requeueAfterMs: Math.min(...waits) } : {};
  }

  private async readSource(
    name: DataObjectRef,
    context: TargetContext,
  ): Promise<DataObject | undefined> {
    const found = await context.get(CONFIG_KINDS[name.kind], name);
    if (!found) return undefined;
    const object = this.sources.get(found) ?? dataObjectOf(found);
    this.sources.set(found, object);
    return object;
  }
}

async function removableKeys(node: SourceNode, context: TargetContext): Promise<string[]> {
  const obsolete = obsoleteKeys(node);
  if (obsolete.length === 0) return [];
  // If the object is newer than the cached one, the write that follows fails on its resourceVersion.
  const live = await context.getUncached(authorshipOf(node.object.kind), node.object);
  const { lastApplied } = context.state.drift;
  return obsolete.filter((key) => live && hasComposedValue(live, key, lastApplied));
}

/**
 * Brings a target to its composition with at most one write.
 * @param record The value for composed-from. Undefined leaves that annotation as it is.
 */
async function store(
  object: ConfigObject,
  composition: Composition,
  record: string | undefined,
  context: TargetContext,
): Promise<ReconcileResult> {
  const target = dataObjectOf(object);
  const kind = CONFIG_KINDS[target.kind];
  if (externalSecretOf(target)) {
    if (composition.problems.length > 0) warn(composition.problems, context, true);
    return {};
  }

  const { drift } = context.state;
  const now = performance.now();
  drift.dropExpiredWarning(now);
  const plan = (): SecretChanges => {
    const changes = changesFor(target, withWarning(composition, drift.warning));
    return withRecord(changes, target, record, context.state);
  };

  let changes = plan();
  if (isEmpty(changes)) {
    drift.lastApplied = target;
    context.state.record = record ?? context.state.record;
    return { requeueAfterMs: drift.warningExpiresInMs(now) };
  }

  const { keys, annotations } = drift.undone(changes);
  const undone = keys.length > 0 ? keys : annotations;
  const waitMs = undone.length > 0 ? drift.limiter.waitMs(now) : 0;
  if (waitMs > 0) {
    context.log.info({ waitMs: Math.round(waitMs) }, "Delaying a repair");
    return { requeueAfterMs: waitMs };
  }
  if (undone.length > 0 && drift.limiter.isFlapping(now)) {
    drift.warning = conflictingManagerWarning(
      (await context.getUncached(managedFieldsOf(kind), target)) ?? [],
      undone,
    );
    changes = plan();
  }

  const patch = {
    metadata: { annotations: changes.annotations },
    ...dataPatchFor(target, changes.data),
  };
  drift.lastApplied = dataObjectOf(await context.patch(kind, object, patch));
  context.state.record = record ?? context.state.record;
  if (undone.length > 0) drift.limiter.repaired(now);
  announce(changes, withWarning(composition, drift.warning), keys, context);
  return { requeueAfterMs: drift.warningExpiresInMs(now) };
}

/** A Secret that is up to date, and has never had the record of its inputs, gets that with its next write. */
function withRecord(
  changes: SecretChanges,
  target: DataObject,
  record: string | undefined,
  { record: remembered = record, drift }: TargetState,
): SecretChanges {
  const stored = target.annotations[COMPOSED_FROM];
  const hasHadOne = (stored ?? drift.lastApplied?.annotations[COMPOSED_FROM]) !== undefined;
  const canWait = !hasHadOne && record === remembered && isEmpty(changes);
  if (record === undefined || record === (stored ?? "") || canWait) return changes;
  return { ...changes, annotations: { ...changes.annotations, [COMPOSED_FROM]: record || null } };
}

function withWarning(composition: Composition, warning: Problem | undefined): Composition {
  return warning ? { ...composition, warnings: [warning, ...composition.warnings] } : composition;
}

/** Events go with a write, so a restart repeats none. An ordinary update gets only a log line. */
function announce(
  changes: SecretChanges,
  { problems, warnings, released }: Composition,
  repaired: readonly string[],
  context: TargetContext,
): void {
  const recordNormal = (reason: string, message: string): void =>
    context.event({ type: "Normal", reason, message });

  const written = Object.keys(changes.data);
  if (written.length > 0) context.log.info({ keys: listSome(written) }, "Wrote composed keys");
  if (repaired.length > 0) {
    recordNormal(
      "Repaired",
      `Put back ${listSome(repaired)}. To change a composed key, edit its template.`,
    );
  }
  if (released.length > 0) {
    recordNormal(
      "KeysKept",
      `No template asks for ${listSome(released)} any more. The value is kept, because it may have been set by hand or the Secret cannot lose the key.`,
    );
  }
  if (changes.annotations[ERROR] === null)
    recordNormal("Composed", "The error is fixed, and the keys are composed.");
  if (changes.annotations[ERROR]) warn(problems, context);
  if (changes.annotations[WARNING]) warn(warnings, context);
}

function warn(problems: readonly Problem[], context: TargetContext, once = false): void {
  const reason = problems[0]?.reason ?? "";
  const message = summarize(problems);
  context.log.warn({ reason, problem: message }, "Secret needs attention");
  context.event({ type: "Warning", reason, message, once });
}

/** RBAC, admission or validation refused the request, and will do so again until a user acts. */
function isTerminalError(error: unknown): error is ApiError {
  return hasStatus(error, 400, 403, 413, 422);
}

function ignoreRefusal(error: unknown): void {
  if (!(error instanceof ApiError)) throw error;
}
