import { randomBytes } from "node:crypto";
import { hasStatus, MissingPermission } from "../../kube/errors.ts";
import type { DestinationPolicy } from "../../net/destination.ts";
import { CREATE_DESPITE } from "../../runtime/managed/remote.ts";
import type { Executor, Launch, Verdict } from "./executors/executor.ts";
import { CALLED_OFF, type Failure, finished, isActive, type Run } from "./protocol/ledger.ts";
import type { Engine, Order, Recipe } from "./protocol/order.ts";
import { jsonBlob } from "./protocol/vault.ts";
import { mirror, runStatusOf } from "./report.ts";
import type { Slots } from "./slots.ts";

/** A run that ends well says so in the state Secret, which is watched. This is for the others. */
const POLL_MS = 2000;
const QUEUED_POLL_MS = 15_000;

export interface Workshop {
  readonly executors: Readonly<Record<Run["executor"], Executor>>;
  /** The one for new runs. */
  readonly executor: Run["executor"];
  readonly engine: Engine;
  readonly slots: Slots;
  readonly destinations: DestinationPolicy;
}

export interface Request
  extends Pick<Run, "action" | "inputs" | "isDriftCheck" | "planId" | "changes"> {
  readonly recipe?: Recipe;
}

/** Starts an object's runs and sees them end. It never waits for one. */
export class Supervisor {
  /** Why the run has not started, if that is known. */
  note: string | undefined;

  constructor(
    private readonly launch: Launch,
    private readonly workshop: Workshop,
  ) {}

  /** Returns false if it has to wait for a slot. */
  async begin({ recipe, ...request }: Request): Promise<boolean> {
    const { draft, vault, options } = this.launch;
    const { executor, executors, slots, destinations } = this.workshop;
    executors[executor].check(this.launch);

    const generation = draft.metadata.generation ?? 0;
    const last = vault.ledger.run;
    const isAgain = last?.inputs === request.inputs && last.generation === generation;
    const run: Run = {
      ...request,
      id: randomBytes(5).toString("hex"),
      phase: "Requested",
      executor,
      generation,
      startedAt: new Date().toISOString(),
      failures: isAgain ? last.failures : 0,
      failure: isAgain && last.outcome === "Failed" ? last.failure : undefined,
    };
    // The write is guarded, so no run starts for a spec or an approval that has since been changed.
    const hasSlot = await slots.take(this.launch, () => {
      draft.status.run = runStatusOf(this.launch, run);
      return draft.saveStatus();
    });
    if (!hasSlot) {
      draft.recheckWithin(QUEUED_POLL_MS);
      return false;
    }

    const { approval, driftPolicy, timeoutMs, hasOwnBackend } = options;
    const order: Order = {
      recipe,
      approval,
      driftPolicy,
      forgets: draft.metadata.annotations[CREATE_DESPITE],
      timeoutMs,
      destinations,
    };
    await vault
      .write({ run, hasOwnBackend }, { order: jsonBlob(order) })
      .catch((error: unknown) => {
        // A run that never began must not hold its slot.
        mirror(this.launch, vault);
        draft.afterSave(() => slots.announceFree());
        throw error;
      });
    draft.status.retryRequested = undefined;
    await this.watch();
    return true;
  }

  /** Looks after the run in progress, if there is one. Afterwards the ledger says whether there still is. */
  async watch(isStillWanted: (run: Run) => boolean = () => true): Promise<void> {
    const { draft, vault, sightings } = this.launch;
    const { run } = vault.ledger;
    if (!isActive(run)) return;
    if (sightings.runId !== run.id)
      Object.assign(sightings, {
        runId: run.id,
        parts: undefined,
        beat: undefined,
        child: undefined,
      });

    // The ledger's word is not enough to start a runner on.
    const isOurs = draft.status.run?.id === run.id && run.executor === this.workshop.executor;
    if (run.phase === "Requested" && !isOurs) return this.callOff(run);
    if (run.phase !== "Applying" && !isStillWanted(run)) return this.callOff(run);

    const verdict = await (run.phase === "Requested" ? this.start(run) : this.inspect(run));
    this.note = verdict.note;
    if (verdict.failure) await this.giveUp(run, verdict.failure);
    else draft.recheckWithin(POLL_MS);
  }

  private async start(run: Run): Promise<Verdict> {
    try {
      await this.admit(run);
      return await this.workshop.executors[run.executor].start(this.launch, run);
    } catch (error) {
      // A quota or a policy may refuse it for good, and it must not hold a slot meanwhile.
      if (error instanceof MissingPermission || !hasStatus(error, 400, 403, 422)) throw error;
      return { failure: { reason: "RunnerFailed", message: error.message } };
    }
  }

  private async inspect(run: Run): Promise<Verdict> {
    const verdict = await this.workshop.executors[run.executor].inspect(this.launch, run);
    if (!verdict.failure && this.launch.vault.ledger.parts > 0) await this.admit(run);
    return verdict;
  }

  /** Makes the parts that the ledger asks for, which a runner cannot do itself. */
  private async admit(run: Run): Promise<void> {
    const { vault, sightings } = this.launch;
    const { parts } = vault.ledger;
    if (sightings.parts === parts) return;
    await vault.provide(parts);
    await this.workshop.executors[run.executor].admit(this.launch, run);
    sightings.parts = parts;
  }

  /** The write fails if the runner has just gone on, and the runner's next write fails after it. */
  private async callOff(run: Run): Promise<void> {
    const failure = { reason: CALLED_OFF, message: "The run was no longer wanted." };
    // With no inputs it is current for nothing, so no back-off follows.
    await this.launch.vault.write(
      { run: finished({ ...run, inputs: "" }, "Failed", failure) },
      { order: null },
    );
    await this.workshop.executors[run.executor].abandon(this.launch, run);
  }

  /** The write fails if the runner has got further than the cache shows. */
  private async giveUp(run: Run, failure: Failure): Promise<void> {
    const outcome = run.phase === "Applying" ? "Unknown" : "Failed";
    await this.launch.vault.write({ run: finished(run, outcome, failure) });
    if (run.phase === "Requested")
      await this.workshop.executors[run.executor].abandon(this.launch, run);
  }
}
