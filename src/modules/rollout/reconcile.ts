import type { Kind } from "../../kube/kind.ts";
import { describeSlips, UNKNOWN_ANNOTATION, WARNING } from "../../runtime/annotations.ts";
import { type Explanation, NotReady } from "../../runtime/conditions.ts";
import { digestFor } from "../../runtime/keyed-digest.ts";
import type { Context, Outcome, Reconciler } from "../../runtime/reconciler.ts";
import type { State } from "../../runtime/standing.ts";
import { BASELINE, RESTARTED_FOR } from "./annotations.ts";
import { baselineBefore, compare, describeChanged, obstacleTo } from "./baseline.ts";
import { filledSinceOptIn } from "./first-fill.ts";
import type { NameIndex } from "./name-index.ts";
import { Pace } from "./pace.ts";
import { expand } from "./patterns.ts";
import { readAll } from "./readings.ts";
import { slipsOn, type Wish, wishOf } from "./wish.ts";
import { PAUSED, type Workload } from "./workload.ts";

export interface RollerOptions {
  readonly settleMs: number;
  readonly honoursReloader: boolean;
  readonly names: NameIndex | undefined;
}

/** What a workload's annotations should be. */
interface Verdict {
  readonly baseline: string | undefined;
  readonly warnings: readonly (string | undefined)[];
  readonly roll?: { readonly mark: string; readonly cause: string };
}

export class Roller implements Reconciler<Workload, Pace> {
  readonly name: string;
  readonly workers = 16;

  constructor(
    readonly kind: Kind<Workload>,
    private readonly options: RollerOptions,
  ) {
    this.name = `rollout-${kind.plural}`;
  }

  selects(workload: Workload): boolean {
    const { annotations, deletionTimestamp } = workload.metadata;
    const hasTraces = BASELINE in annotations || WARNING in annotations;
    return (
      !deletionTimestamp &&
      (hasTraces ||
        !!wishOf(workload, this.options.honoursReloader) ||
        slipsOn(workload).length > 0)
    );
  }

  stateOf({ metadata: { annotations } }: Workload): State {
    if (WARNING in annotations) return "Warning";
    return BASELINE in annotations ? "Ready" : "Waiting";
  }

  newMemory(): Pace {
    return new Pace();
  }

  async reconcile(workload: Workload, context: Context<Pace>): Promise<Outcome> {
    const wish = wishOf(workload, this.options.honoursReloader);
    // A baseline that outlived the wish would roll the workload when it next opted in.
    if (!wish) return this.store(workload, { baseline: undefined, warnings: [] }, context);
    try {
      const verdict = await this.judge(workload, wish, context);
      if (typeof verdict === "number") return { requeueAfterMs: verdict };
      return await this.store(workload, verdict, context);
    } catch (error) {
      if (!(error instanceof NotReady)) throw error;
      const baseline = workload.metadata.annotations[BASELINE];
      return this.store(workload, { baseline, warnings: [error.message] }, context);
    }
  }

  /** A number is how long to wait for the data to settle, with nothing written. */
  private async judge(
    workload: Workload,
    wish: Wish,
    context: Context<Pace>,
  ): Promise<Verdict | number> {
    const { namespace, annotations, generation } = workload.metadata;
    const { names, settleMs } = this.options;
    const pace = context.memory;
    const { uses, warning } = await expand(
      wish,
      async (kind) => names?.list(kind, namespace, context) ?? [],
    );
    const readings = await readAll(uses, wish, (kind, name) =>
      context.get(kind, { namespace, name }),
    );
    const digest = await digestFor(workload.metadata, context);
    const known = pace.baseline ?? annotations[BASELINE];
    const filled = known ? [] : await filledSinceOptIn(this.kind, workload, readings, context);
    if (filled.length > 0) pace.baseline = baselineBefore(filled, readings, digest);
    const before = pace.baseline ?? known;
    const { baseline, changed } = compare(before, readings, digest);
    const warnings = [warning, workload.isPaused ? PAUSED : workload.hindrance];
    if (changed.length === 0) {
      pace.endBurst();
      return { baseline, warnings };
    }

    const now = performance.now();
    const waitMs = Math.max(
      pace.settlesInMs(baseline, settleMs, now),
      pace.rolledAt + wish.spacingMs - now,
    );
    if (waitMs > 0) return waitMs;
    const obstacle = obstacleTo(changed, readings);
    if (obstacle || workload.isPaused) {
      pace.hold();
      return { baseline: before, warnings: [obstacle, ...warnings] };
    }
    const roll = { mark: digest(baseline, generation), cause: describeChanged(changed) };
    return { baseline, warnings, roll };
  }

  /** The baseline and the roll are one write, so that no crash can lose a roll or make a second. */
  private async store(
    workload: Workload,
    verdict: Verdict,
    context: Context<Pace>,
  ): Promise<Outcome> {
    const { baseline, roll } = verdict;
    const pace = context.memory;
    const present = workload.metadata.annotations;
    const warning = warningFor(workload, verdict);
    const isWarned = warning?.message === present[WARNING];
    if (roll || baseline !== present[BASELINE] || !isWarned) {
      const isRepair = !roll && baseline === pace.baseline && warning?.message === pace.warning;
      const waitMs = isRepair ? pace.repairsInMs(performance.now()) : 0;
      if (waitMs > 0) return { requeueAfterMs: waitMs };

      // If the reply is lost, only the object can say which baseline is in effect.
      if (roll) pace.baseline = undefined;
      const annotations = { [BASELINE]: baseline ?? null, [WARNING]: warning?.message ?? null };
      const spec = roll && {
        template: { metadata: { annotations: { [RESTARTED_FOR]: roll.mark } } },
      };
      await context.patch(this.kind, workload, { metadata: { annotations }, spec });
    }

    pace.baseline = baseline;
    pace.warning = warning?.message;
    if (warning && !isWarned) context.event({ type: "Warning", ...warning });
    if (roll) announce(roll.cause, workload, context);
    return {};
  }
}

function warningFor(workload: Workload, { warnings }: Verdict): Explanation | undefined {
  const slips = describeSlips(slipsOn(workload));
  const message = [slips, ...warnings].filter(Boolean).join(" ");
  return message ? { reason: slips ? UNKNOWN_ANNOTATION : "CannotRoll", message } : undefined;
}

/** An ordinary roll gets no Event, which would double the writes. Its own controller records it. */
function announce(cause: string, { hindrance }: Workload, context: Context<Pace>): void {
  context.memory.rolled(performance.now());
  context.log.info({ cause }, "Rolled");
  if (!hindrance) return;
  const message = `There is new data in ${cause}. ${hindrance}`;
  context.event({ type: "Warning", reason: "CannotRoll", message });
}
