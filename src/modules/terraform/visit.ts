import type { Draft } from "../../runtime/draft.ts";
import type { Context } from "../../runtime/reconciler.ts";
import type { Blueprint, Options } from "./blueprint.ts";
import type { Launch, Sightings } from "./executors/executor.ts";
import { isActive, type Run } from "./protocol/ledger.ts";
import type { Engine } from "./protocol/order.ts";
import type { Vault } from "./protocol/vault.ts";
import { mirror } from "./report.ts";
import { holdsSlot } from "./slots.ts";
import type { RunnableSpec } from "./specs.ts";
import type { RunnableStatus } from "./statuses.ts";
import { Supervisor, type Workshop } from "./supervisor.ts";

/** One pass over an object that has its vault. */
export class Visit<Spec extends RunnableSpec, Status extends RunnableStatus> implements Launch {
  readonly options: Options;
  readonly supervisor: Supervisor;

  constructor(
    readonly blueprint: Blueprint<Spec, Status>,
    readonly workshop: Workshop,
    readonly draft: Draft<Spec, Status>,
    readonly context: Context<Sightings>,
    readonly vault: Vault,
  ) {
    this.options = blueprint.optionsOf(draft.metadata.name, draft.spec);
    this.supervisor = new Supervisor(this, workshop);
  }

  get label(): string {
    return this.blueprint.label;
  }

  get engine(): Engine {
    return this.workshop.engine;
  }

  get sightings(): Sightings {
    return this.context.memory;
  }

  /** Looks after the run in progress, and brings the status up to date with the ledger. */
  async supervise(isStillWanted: (run: Run) => boolean): Promise<void> {
    const { draft, vault } = this;
    const hadSlot = holdsSlot(draft.status);
    if (draft.isRetryRequested) draft.status.retryRequested = true;

    await this.supervisor.watch(isStillWanted);
    mirror(this, vault);
    const { run } = vault.ledger;
    if (!hadSlot || isActive(run)) return;
    // A request that was made during a run cannot be a person's word on how that run ended.
    if (run?.outcome === "Unknown") draft.status.retryRequested = undefined;
    draft.afterSave(() => this.workshop.slots.announceFree());
  }
}
