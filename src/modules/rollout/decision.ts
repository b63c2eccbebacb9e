// One reconcile of a workload that has opted in, up to the write.
import { isNewer } from "../../kube/object.ts";
import { StatefulSet } from "../../kube/workloads.ts";
import {
  formatAnnotationWarnings,
  RECONCILE_AT,
  RESTARTED_FOR,
} from "../../runtime/annotations.ts";
import { restartMark } from "../../runtime/consumers/freshness.ts";
import type { ReconcileContext } from "../../runtime/controller/reconciler.ts";
import type { Trace } from "./causes.ts";
import {
  baselineBefore,
  blockedReason,
  type ChecksumDiff,
  compare,
  describeChanged,
} from "./checksum.ts";
import { followRoll } from "./follow.ts";
import { type Wait, waitForOrder, waitForOwnRollout, waitForWindow } from "./gates.ts";
import { composedAfterOptIn } from "./initial-composition.ts";
import type { Observation, WorkloadObserver } from "./observer.ts";
import { type FindWorkload, restartOrder } from "./order.ts";
import { countPodsAfterChange, type PodDeps } from "./outdated-pods.ts";
import { isStaged } from "./policy.ts";
import type { ResolvedRef } from "./resolved-refs.ts";
import { parseRollState, type Roll, type RollState, sharedSources } from "./roll-state.ts";
import type { RollScheduler } from "./scheduler.ts";
import { newRoll, type RollRequest } from "./stages.ts";
import { kindOf, PAUSED, type Workload } from "./workload.ts";
import { ownAnnotations, type PodCount, type WorkloadState } from "./workload-state.ts";

/** The longest wait for a composed Secret to catch up with its sources. */
const COMPOSITION_WAIT_MS = 5 * 60_000;

export interface RolloutDeps extends PodDeps {
  readonly settleMs: number;
  readonly observer: WorkloadObserver;
  readonly scheduler: RollScheduler;
}

/** What a workload's annotations should be, and what it does next. */
export interface Decision {
  baseline: string | undefined;
  state: RollState;
  readonly warnings: (string | undefined)[];
  /** Set the pod template's mark to this. */
  start?: { readonly mark: string; readonly cause: string; readonly isBlind: boolean };
  /** The roll that is due, as the scheduler was told of it. */
  request?: RollRequest;
  /** A roll is due, and waits for this. */
  waitsFor?: string;
  recheckMs?: number;
}

export class DecisionMaker {
  private readonly workload: Workload;
  private readonly before: RollState;
  private readonly decision: Decision;
  /** Somebody has set `reconcile-at` to a new value. */
  private readonly isRequested: boolean;

  constructor(
    private readonly observed: Observation,
    private readonly deps: RolloutDeps,
    private readonly context: ReconcileContext<WorkloadState>,
  ) {
    const { workload, warning } = observed;
    const { baseline, roll } = context.state.known ?? ownAnnotations(workload);
    const reconcileAt = workload.metadata.annotations[RECONCILE_AT];
    this.workload = workload;
    const stored = parseRollState(roll);
    this.before = { ...stored, roll: deps.scheduler.lastRoll(workload, stored.roll) };
    this.isRequested = reconcileAt !== undefined && reconcileAt !== this.before.reconcileAt;
    this.decision = {
      baseline,
      state: { roll: this.before.roll, reconcileAt },
      warnings: [warning, workload.isPaused ? PAUSED : workload.strategyWarning],
    };
  }

  async decide(): Promise<Decision> {
    const { decision, workload, context } = this;
    const { refs, hmac } = this.observed;
    const order = await restartOrder(workload, this.findWorkload);
    decision.warnings.push(formatAnnotationWarnings(order.warnings));
    // With no controller, or no permission for pods, there is nothing by which to follow a roll.
    const canFollow =
      workload.progress !== undefined &&
      (await this.deps.pods.isAllowed(workload.metadata.namespace, context));
    const last = this.before.roll;
    if (last && canFollow) decision.state.roll = await this.follow(last);
    else if (!last?.failure) decision.state.roll = undefined;

    if (decision.baseline === undefined) {
      const composed = await composedAfterOptIn(kindOf(workload), workload, refs, context);
      if (composed.length > 0) decision.baseline = baselineBefore(composed, refs, hmac);
    }
    const diff = compare(decision.baseline, refs, hmac);
    if (diff.changed.length === 0) {
      context.state.wasUpToDate ||= canFollow;
      this.noRollIsDue(diff);
    } else if (canFollow) await this.schedule(diff, order.after);
    else await this.rollUnstaged(diff, order.after);
    return decision;
  }

  private noRollIsDue({ baseline }: ChecksumDiff): void {
    this.decision.baseline = baseline;
    this.context.state.noRollIsDue();
    this.deps.scheduler.report(this.workload, this.decision.state.roll, undefined);
  }

  private async follow(last: Roll): Promise<Roll> {
    const { workload, context, deps, observed } = this;
    const isResumed = this.isRequested && (last.phase === "Failed" || last.phase === "Undone");
    const isDismissed = deps.scheduler.isDismissed(workload, context) || isResumed;
    if (isResumed && last.phase === "Undone")
      this.decision.baseline = baselineBefore(observed.refs, observed.refs, observed.hmac);
    const roll = isDismissed ? { ...last, isEvidence: false } : last;
    const update = await followRoll(roll, observed, deps, context);
    this.recheckIn(update.recheckMs);
    return update.roll;
  }

  private async schedule(diff: ChecksumDiff, after: readonly Workload[]): Promise<void> {
    const { workload, decision } = this;
    const { scheduler } = this.deps;
    const traced = await this.trace(diff.changed);
    // Only the first of the two writes of a roll through a workloadRef was made, and the pods are rolling.
    if (workload.templateOwner && this.presentMark(diff)) return this.start(diff, traced, true);
    const isDown = workload.progress?.available === 0 || this.isStuck();
    const isBlocked = this.obstacleTo(diff);
    const hasSettled = !isBlocked && (await this.hasSettled(diff));
    const pods = hasSettled
      ? await countPodsAfterChange(workload, diff.changed, this.deps, this.context)
      : undefined;
    if (pods && this.needsNoRoll(pods, isDown)) return this.noRollIsDue(diff);

    const wait =
      this.ownRollout(pods) ?? (isDown ? undefined : await this.waitFor(after, traced.upstream));
    // No await from here on, so that no two workloads both find themselves the first.
    const request: RollRequest = {
      ...traced,
      isStaged: isStaged(workload),
      isHealthy: workload.progress?.isComplete === true,
      isHeld: isBlocked || isDown || wait !== undefined || workload.progress?.desired === 0,
      isRequested: this.isRequested && this.before.halt !== undefined,
    };
    decision.request = request;
    scheduler.report(workload, decision.state.roll, request);
    if (!hasSettled) {
      // Until the new data has settled, it is not known whether the halt is over.
      if (!isBlocked) decision.state = { ...this.before, roll: decision.state.roll };
      return;
    }
    this.admit(diff, request, wait, isDown);
  }

  /** A halted workload whose replacement pods have the bad value is rolled, so that it reports their failure. */
  private needsNoRoll({ current, outdated }: PodCount, isDown: boolean): boolean {
    return current > 0 && outdated === 0 && !(isDown && this.before.halt);
  }

  private admit(
    diff: ChecksumDiff,
    request: RollRequest,
    wait: Wait | undefined,
    isDown: boolean,
  ): void {
    const { workload, context } = this;
    const { scheduler } = this.deps;
    const stage = request.isHeld
      ? scheduler.haltFor(workload, request, context)
      : scheduler.admit(workload, request, context);
    if (isDown && !wait) this.start(diff, request, false);
    else if (stage?.type === "halt") this.halt(stage);
    else if (stage?.type === "wait")
      this.queue({ waitsFor: `${stage.workload}, which tries the change first` });
    else if (stage?.type === "noSlot")
      this.queue({ waitsFor: "one of the slots of --rollout-max-concurrent" });
    else if (wait) this.queue(wait);
    else this.start(diff, request, stage !== undefined);
  }

  /** A StatefulSet does not replace a pod that is not ready, so it cannot try a change until that pod recovers. */
  private isStuck(): boolean {
    const { workload, decision, deps, context } = this;
    const { roll } = decision.state;
    if (workload.kind !== StatefulSet.kind || !roll) return false;
    return deps.pods
      .marked(workload.metadata.namespace, roll.mark, context)
      .some(({ failure }) => failure);
  }

  /** Losing the permission for pods does not end a halt. */
  private async rollUnstaged(diff: ChecksumDiff, after: readonly Workload[]): Promise<void> {
    const { workload, decision, before } = this;
    this.deps.scheduler.report(workload, decision.state.roll, undefined);
    const isDown = workload.progress?.available === 0;
    const failed = !isDown && !this.isRequested && before.halt?.failed;
    if (
      failed &&
      sharedSources(failed.causes, (await this.trace(diff.changed)).upstream).length > 0
    ) {
      decision.state.halt = before.halt;
      return;
    }
    if (this.obstacleTo(diff) || !(await this.hasSettled(diff))) return;
    const wait = isDown ? undefined : await this.waitFor(after, {});
    if (wait) return this.queue(wait);
    decision.state.roll = undefined;
    this.markTemplate(diff, workload.progress !== undefined);
  }

  private trace(changed: readonly ResolvedRef[]): Promise<Trace> {
    const { workload, decision, deps, context } = this;
    return deps.tracer.trace(changed, workload, decision.state.roll, context);
  }

  /** Whether the pods that run are better than new ones would be, or the workload is paused. */
  private obstacleTo({ changed }: ChecksumDiff): boolean {
    const reason = blockedReason(changed, this.observed.refs);
    const { debouncer } = this.context.state;
    if (!reason && !this.workload.isPaused) return false;
    // A source that is being replaced is missing for a moment, which is no cause for a warning.
    const waitMs = debouncer.settlesInMs(reason ?? PAUSED, this.deps.settleMs, performance.now());
    // A new leader has not seen how long the source has been missing, but finds the warning.
    const isReported = ownAnnotations(this.workload).warning?.includes(reason ?? PAUSED);
    if (waitMs > 0 && !isReported) this.recheckIn(waitMs);
    else {
      debouncer.hold();
      this.decision.warnings.unshift(reason);
    }
    return true;
  }

  private async hasSettled({ baseline }: ChecksumDiff): Promise<boolean> {
    const { debouncer } = this.context.state;
    const now = performance.now();
    const waitMs = debouncer.settlesInMs(baseline, this.deps.settleMs, now);
    const leftMs = COMPOSITION_WAIT_MS - debouncer.quietMs(now);
    if (waitMs > 0) this.recheckIn(waitMs);
    else if (
      leftMs > 0 &&
      (await this.deps.tracer.isCompositionPending(this.observed.refs, this.context))
    )
      this.recheckIn(leftMs);
    else return true;
    return false;
  }

  private ownRollout(pods: PodCount | undefined): Wait | undefined {
    if (!pods || this.before.halt || this.decision.state.roll?.phase === "Failed") return undefined;
    return waitForOwnRollout(
      this.workload,
      pods,
      this.context.state.debouncer.quietMs(performance.now()),
    );
  }

  private async waitFor(
    after: readonly Workload[],
    upstream: RollRequest["upstream"],
  ): Promise<Wait | undefined> {
    const { workload, context } = this;
    const spacingMs = context.state.rolledAt + this.observed.policy.spacingMs - performance.now();
    if (spacingMs > 0) return { waitsFor: "the end of its pause-period", recheckMs: spacingMs };
    return (
      waitForWindow(workload, new Date()) ??
      waitForOrder(after, upstream, (other) => this.deps.observer.isDue(other, context))
    );
  }

  private halt({ workload, sources, failed }: NonNullable<RollState["halt"]>): void {
    const { decision, before } = this;
    this.context.state.debouncer.hold();
    decision.state.halt = { workload, sources, failed };
    if (!before.halt || !this.isRequested) return;
    // The request stays unanswered until the failed workload has recorded it, so a crash cannot lose it.
    decision.state.reconcileAt = before.reconcileAt;
    this.deps.scheduler.dismiss(this.workload.metadata.namespace, workload);
  }

  private queue({ waitsFor, recheckMs }: Wait): void {
    this.context.state.debouncer.hold();
    this.decision.waitsFor = waitsFor;
    this.recheckIn(recheckMs);
  }

  /** @param isAdmitted It has waited for its stage and a slot. */
  private start(diff: ChecksumDiff, trace: Trace, isAdmitted: boolean): void {
    const { decision, workload } = this;
    const mark = this.markTemplate(diff, false);
    const options = { mark, isStaged: isStaged(workload), isAdmitted };
    const roll = newRoll(decision.state.roll, trace, options);
    decision.state.roll = workload.progress?.desired === 0 ? undefined : roll;
    this.deps.scheduler.report(workload, decision.state.roll, undefined);
  }

  private markTemplate(diff: ChecksumDiff, isBlind: boolean): string {
    const newest = this.observed.refs
      .map(({ source }) => source?.metadata.resourceVersion ?? "0")
      .reduce((a, b) => (isNewer(a, b) ? a : b), "0");
    const mark = this.presentMark(diff) ?? restartMark(this.rollId(diff), newest);
    this.decision.baseline = diff.baseline;
    this.decision.start = { mark, cause: describeChanged(diff.changed), isBlind };
    return mark;
  }

  private presentMark(diff: ChecksumDiff): string | undefined {
    const mark = this.workload.podAnnotations[RESTARTED_FOR];
    return mark?.startsWith(this.rollId(diff)) ? mark : undefined;
  }

  /** With a workloadRef a roll takes two writes, so a retry must arrive at the same id. */
  private rollId({ baseline }: ChecksumDiff): string {
    const { metadata, templateOwner } = this.workload;
    return this.observed.hmac(
      baseline,
      templateOwner ? this.before.roll?.mark : metadata.generation,
    );
  }

  private readonly findWorkload: FindWorkload = async (kind, name) => {
    const { namespace } = this.workload.metadata;
    if (!kind.isOptional) return this.context.get(kind, { namespace, name });
    return (await this.context.list(kind, namespace)).find(
      ({ metadata }) => metadata.name === name,
    );
  };

  private recheckIn(ms: number | undefined): void {
    if (ms !== undefined) this.decision.recheckMs = Math.min(ms, this.decision.recheckMs ?? ms);
  }
}
