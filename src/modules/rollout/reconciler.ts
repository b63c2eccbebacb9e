import { hasStatus } from "../../kube/errors.ts";
import type { Kind } from "../../kube/kind.ts";
import {
  formatAnnotationWarnings,
  RESTART_BASELINE,
  RESTARTED_FOR,
  ROLL,
  UNKNOWN_ANNOTATION,
  WARNING,
} from "../../runtime/annotations.ts";
import type {
  ReconcileContext,
  ReconcileResult,
  Reconciler,
} from "../../runtime/controller/reconciler.ts";
import { type ReasonMessage, ReconcileError } from "../../runtime/resource/conditions.ts";
import type { StatusState } from "../../runtime/resource/reasons.ts";
import { type Decision, DecisionMaker, type RolloutDeps } from "./decision.ts";
import type { RollReporter } from "./events.ts";
import { lintWorkload } from "./policy.ts";
import { formatRollState, parseRollState, rollProblem } from "./roll-state.ts";
import { DEPLOYMENTS, nameOf, type Workload } from "./workload.ts";
import { areSame, type OwnAnnotations, ownAnnotations, WorkloadState } from "./workload-state.ts";

type Context = ReconcileContext<WorkloadState>;

export class RolloutReconciler implements Reconciler<Workload, WorkloadState> {
  readonly name: string;
  readonly workers = 16;

  constructor(
    readonly kind: Kind<Workload>,
    private readonly deps: RolloutDeps,
    private readonly reporter: RollReporter,
  ) {
    this.name = `rollout-${kind.plural}`;
  }

  selects(workload: Workload): boolean {
    if (workload.metadata.deletionTimestamp) return false;
    return (
      Object.values(ownAnnotations(workload)).some(Boolean) ||
      // One edit may have removed all its annotations, and others must not go on waiting for it.
      this.deps.scheduler.has(workload) ||
      // Its opt-in may be on the Deployment that has its template.
      workload.workloadRef !== undefined ||
      this.deps.observer.policyOf(workload) !== undefined ||
      lintWorkload(workload).length > 0
    );
  }

  stateOf(workload: Workload): StatusState {
    const { baseline, roll, warning } = ownAnnotations(workload);
    const state = parseRollState(roll);
    if (rollProblem(state, nameOf(workload))) return "Stalled";
    if (state.roll?.phase === "Rolling") return "Waiting";
    if (warning) return "Warning";
    return baseline || workload.workloadRef ? "Ready" : "Waiting";
  }

  newState(): WorkloadState {
    return new WorkloadState();
  }

  async reconcile(cached: Workload, context: Context): Promise<ReconcileResult> {
    await this.deps.scheduler.load(context);
    if (await isBehindOwnWrite(cached, this.kind, context)) return {};
    let decision: Decision | undefined;
    try {
      const observed = await this.deps.observer.observe(cached, context);
      if (observed) {
        decision = await new DecisionMaker(observed, this.deps, context).decide();
        return await this.apply(observed.workload, decision, context);
      }
      // A baseline that outlived the opt-in would roll the workload when it next opted in.
      this.deps.scheduler.report(cached, undefined, undefined);
      return await this.apply(cached, { baseline: undefined, state: {}, warnings: [] }, context);
    } catch (error) {
      const { baseline, roll } = context.state.known ?? ownAnnotations(cached);
      const state = parseRollState(roll);
      // With a workloadRef, the first of the two writes may have been made.
      if (hasStatus(error, 400, 403, 409, 422) && !cached.workloadRef)
        context.state.isStartUnconfirmed = false;
      // Other workloads must not wait for a roll that this one may be unable to make. A conflict
      // usually comes from a status update by the workload's controller, so the workload keeps its turn.
      const keepsTurn = hasStatus(error, 409) && context.state.mayBlockOthers;
      const request = keepsTurn ? decision?.request : undefined;
      if (!context.state.isStartUnconfirmed)
        this.deps.scheduler.report(cached, state.roll, request);
      if (!(error instanceof ReconcileError)) throw error;
      return this.apply(cached, { baseline, state, warnings: [error.message] }, context);
    }
  }

  private async apply(
    workload: Workload,
    decision: Decision,
    context: Context,
  ): Promise<ReconcileResult> {
    const { state } = context;
    const present = ownAnnotations(workload);
    const before = parseRollState((state.known ?? present).roll);
    const warning = warningFor(workload, decision);
    const wanted = {
      baseline: decision.baseline,
      roll: formatRollState(decision.state),
      warning: warning?.message,
    };

    const needsWrite = decision.start !== undefined || !areSame(wanted, present);
    const isRepair = needsWrite && !decision.start && areSame(wanted, state.known);
    const waitMs = isRepair ? state.claimRepair(performance.now()) : 0;
    if (waitMs > 0) return { requeueAfterMs: Math.min(waitMs, decision.recheckMs ?? waitMs) };
    if (decision.start) state.starting(decision.baseline);
    if (needsWrite) await this.write(workload, wanted, decision.start?.mark, context);

    const isNewWarning = warning && warning.message !== (state.known ?? present).warning;
    state.known = wanted;
    if (isNewWarning) context.event({ type: "Warning", ...warning });
    if (decision.start) state.rolled(performance.now());
    this.reporter.report(workload, before, decision, context);
    // Its own write does not enqueue it, and the roll that has begun must be watched from now.
    const isFollowed = decision.start && decision.state.roll;
    return { requeueAfterMs: isFollowed ? 0 : decision.recheckMs };
  }

  /** The baseline and the roll are one write, so that no crash can lose a roll or make a second. */
  private async write(
    workload: Workload,
    { baseline, roll, warning }: OwnAnnotations,
    mark: string | undefined,
    context: Context,
  ): Promise<void> {
    const { templateOwner } = workload;
    const spec = mark && { template: { metadata: { annotations: { [RESTARTED_FOR]: mark } } } };
    if (spec && templateOwner) await context.patch(DEPLOYMENTS, templateOwner, { spec });
    const annotations = {
      [RESTART_BASELINE]: baseline ?? null,
      [ROLL]: roll ?? null,
      [WARNING]: warning ?? null,
    };
    await context.patch(this.kind, workload, {
      metadata: { annotations },
      spec: templateOwner ? undefined : spec,
    });
  }
}

/** If the reply to a roll's patch was lost, the roll counts as begun until the cache shows the object as it is. */
async function isBehindOwnWrite(
  cached: Workload,
  kind: Kind<Workload>,
  context: Context,
): Promise<boolean> {
  if (!context.state.isStartUnconfirmed) return false;
  const live = await context.getSelfUncached(kind);
  context.state.isStartUnconfirmed =
    live?.metadata.resourceVersion !== cached.metadata.resourceVersion;
  return context.state.isStartUnconfirmed;
}

function warningFor(workload: Workload, { state, warnings }: Decision): ReasonMessage | undefined {
  const problem = rollProblem(state, nameOf(workload));
  const typos = formatAnnotationWarnings(lintWorkload(workload));
  const message = [problem?.message, typos, ...warnings].filter(Boolean).join(" ");
  const reason = problem?.reason ?? (typos ? UNKNOWN_ANNOTATION : "CannotRoll");
  return message ? { reason, message } : undefined;
}
