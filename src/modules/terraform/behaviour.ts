import { UserError } from "../../formats/user-error.ts";
import { type Explanation, NotReady, stalled, waiting } from "../../runtime/conditions.ts";
import type { CustomKind } from "../../runtime/custom-kind.ts";
import type { Behaviour } from "../../runtime/custom-reconciler.ts";
import type { Draft } from "../../runtime/draft.ts";
import { retains } from "../../runtime/managed/controller.ts";
import type { Policy } from "../../runtime/managed/settings.ts";
import type { Context } from "../../runtime/reconciler.ts";
import type { Blueprint } from "./blueprint.ts";
import { Convergence } from "./converge.ts";
import { Custody } from "./custody.ts";
import type { Sightings } from "./executors/executor.ts";
import { removeAccount } from "./executors/job.ts";
import { DamagedVault, Vault } from "./protocol/vault.ts";
import { mirror } from "./report.ts";
import { holdsSlot } from "./slots.ts";
import type { RunnableSpec } from "./specs.ts";
import type { RunnableStatus } from "./statuses.ts";
import type { Workshop } from "./supervisor.ts";
import { RELEASE_STATE, Teardown } from "./teardown.ts";
import { Visit } from "./visit.ts";

export class TerraformBehaviour<Spec extends RunnableSpec, Status extends RunnableStatus>
  implements Behaviour<Spec, Status, Sightings>
{
  readonly kind: CustomKind<Spec, Status>;
  readonly finalizer: string;
  readonly recheckMs: number;

  constructor(
    private readonly blueprint: Blueprint<Spec, Status>,
    private readonly workshop: Workshop,
    private readonly policy: Policy,
  ) {
    this.kind = blueprint.kind;
    this.finalizer = blueprint.finalizer;
    this.recheckMs = policy.driftMs;
  }

  newMemory(): Sightings {
    return {};
  }

  async apply(draft: Draft<Spec, Status>, context: Context<Sightings>): Promise<Explanation> {
    const { blueprint, workshop } = this;
    const isNew = !draft.status.state;
    const custody = await this.begin(draft, context);
    try {
      const vault = await this.open(custody, draft);
      if (isNew && draft.status.phase !== "Ready") {
        mirror({ draft, context }, vault);
        draft.setReadiness(waiting("Pending", "Preparing the first run."));
        await draft.saveStatus();
      }
      const explanation = await new Convergence(
        new Visit(blueprint, workshop, draft, context, vault),
      ).run();
      custody.refuseSecondAdoption();
      return explanation;
    } catch (error) {
      throw explained(error);
    }
  }

  /** A run that has changed nothing is called off. One that has must be able to save the state. */
  async whileSuspended(draft: Draft<Spec, Status>, context: Context<Sightings>): Promise<void> {
    if (!holdsSlot(draft.status)) return;
    const custody = await this.begin(draft, context);
    try {
      const vault = await this.open(custody, draft);
      await new Visit(this.blueprint, this.workshop, draft, context, vault).supervise(() => false);
    } catch (error) {
      throw explained(error);
    }
  }

  async cleanUp(draft: Draft<Spec, Status>, context: Context<Sightings>): Promise<void> {
    const custody = await this.begin(draft, context);
    const isRetained = (): boolean => retains(draft, this.policy);
    const isLetGo = (): boolean =>
      isRetained() || draft.metadata.annotations[RELEASE_STATE] === "true";
    const own = await custody.findLatest();
    const secret = own ?? (isLetGo() ? undefined : await custody.regain(this.finalizer));
    let isWorthKeeping = true;
    try {
      const vault = secret && new Vault(custody.shelf, secret);
      if (!isLetGo()) custody.refuseIfLost(vault);
      if (vault) {
        await new Teardown(new Visit(this.blueprint, this.workshop, draft, context, vault)).run(
          isRetained,
        );
        isWorthKeeping = "tfstate" in vault.ledger.blobs || "snapshot" in vault.ledger.blobs;
      }
    } catch (error) {
      if (!(error instanceof DamagedVault && isLetGo())) throw explained(error);
    }

    // On record first, or after a crash the Secret's absence would look like a loss.
    await draft.saveStatus();
    if (this.workshop.executor === "job") await removeAccount({ draft, context });
    if (secret) await custody.release(secret, isLetGo() && isWorthKeeping);
  }

  private async open(custody: Custody, { status }: Draft<Spec, Status>): Promise<Vault> {
    try {
      const vault = await custody.establish(this.finalizer);
      custody.refuseIfLost(vault);
      return vault;
    } catch (error) {
      // Nothing more will be heard of the run.
      if ((error instanceof NotReady || error instanceof UserError) && holdsSlot(status))
        status.run = undefined;
      throw error;
    }
  }

  private async begin(draft: Draft<Spec, Status>, context: Context<Sightings>): Promise<Custody> {
    const { blueprint } = this;
    const isInherited = !draft.status.state && draft.metadata.finalizers?.includes(this.finalizer);
    if (isInherited) await blueprint.clearUp?.({ draft, context });
    return new Custody({ draft, context }, blueprint.optionsOf(draft.metadata.name, draft.spec));
  }
}

function explained(error: unknown): unknown {
  if (error instanceof DamagedVault) {
    return stalled(
      "StateDamaged",
      `${error.message} Restore the Secret, or use "chandler state push --force".`,
    );
  }
  return error instanceof UserError ? stalled("StateUnusable", error.message) : error;
}
