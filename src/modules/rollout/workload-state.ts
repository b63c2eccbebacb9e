import { RESTART_BASELINE, ROLL, WARNING } from "../../runtime/annotations.ts";
import { Debouncer } from "./debounce.ts";
import { RollMonitor } from "./monitor.ts";
import type { Workload } from "./workload.ts";

/** After this many attempts at the patch that starts a roll, other workloads no longer wait for it. */
const MAX_BLOCKING_ATTEMPTS = 3;
const REPAIR_SPACING_MS = 30_000;

/** The annotations that Chandler keeps on a workload. */
export interface OwnAnnotations {
  readonly baseline: string | undefined;
  readonly roll: string | undefined;
  readonly warning: string | undefined;
}

export function ownAnnotations({ metadata: { annotations } }: Workload): OwnAnnotations {
  return {
    baseline: annotations[RESTART_BASELINE],
    roll: annotations[ROLL],
    warning: annotations[WARNING],
  };
}

export function areSame(a: OwnAnnotations, b: OwnAnnotations | undefined): boolean {
  return a.baseline === b?.baseline && a.roll === b?.roll && a.warning === b?.warning;
}

export interface PodCount {
  /** Those that certainly started with the present data. */
  readonly current: number;
  readonly outdated: number;
}

/** What is kept of one workload between reconciles. Times are by `performance.now()`. */
export class WorkloadState {
  readonly debouncer = new Debouncer();
  readonly monitor = new RollMonitor();
  /** What is known to be in effect. `kubectl rollout undo` or a sync may put older annotations on the object. */
  known: OwnAnnotations | undefined;
  rolledAt = Number.NEGATIVE_INFINITY;
  /** The last count, and the versions of the workload and its data for which it was made. */
  pods: { readonly key: string; readonly count: PodCount } | undefined;
  /** Whether the roll that is due or under way gets Events. Undefined until its data has settled. */
  hasEvents: boolean | undefined;
  isQueueAnnounced = false;
  /** This process has seen the workload with no roll due, while it was watching pods. */
  wasUpToDate = false;
  isStartUnconfirmed = false;
  /** How often in a row the patch that starts a roll has been sent, for `attemptedBaseline`. */
  private startAttempts = 0;
  private attemptedBaseline: string | undefined;
  private repairedAt = Number.NEGATIVE_INFINITY;

  /** If the reply is lost, only the object can say whether the roll was made. */
  starting(baseline: string | undefined): void {
    this.known = undefined;
    if (baseline !== this.attemptedBaseline) this.startAttempts = 0;
    this.attemptedBaseline = baseline;
    this.startAttempts++;
    this.isStartUnconfirmed = this.mayBlockOthers;
  }

  get mayBlockOthers(): boolean {
    return this.startAttempts <= MAX_BLOCKING_ATTEMPTS;
  }

  rolled(now: number): void {
    this.isStartUnconfirmed = false;
    this.rolledAt = now;
    this.noRollIsDue();
  }

  noRollIsDue(): void {
    this.startAttempts = 0;
    this.debouncer.reset();
  }

  /** How long until annotations that another manager has reverted are written again. Counts it if that is now. */
  claimRepair(now: number): number {
    const waitMs = this.repairedAt + REPAIR_SPACING_MS - now;
    if (waitMs <= 0) this.repairedAt = now;
    return waitMs;
  }
}
