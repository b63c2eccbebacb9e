import { stalled } from "../../runtime/conditions.ts";
import { isTerminating } from "../../runtime/namespaces.ts";
import { isCurrent, retryInMs } from "./next-step.ts";
import { isActive, type Ledger, type Run } from "./protocol/ledger.ts";
import { digestOf } from "./protocol/order.ts";
import { mayList } from "./protocol/state.ts";
import * as report from "./report.ts";
import type { RunnableSpec } from "./specs.ts";
import type { RunnableStatus } from "./statuses.ts";
import type { Visit } from "./visit.ts";

/** A person's word that the state has been saved, or is not wanted. */
export const RELEASE_STATE = "chandler.dev/release-state";
/** With the value `spec`: destroy with the spec as it is now, in place of the snapshot. */
const DESTROY_FROM = "chandler.dev/destroy-from";

/** One pass over an object that is being deleted. It returns once the vault can be let go. */
export class Teardown<Spec extends RunnableSpec, Status extends RunnableStatus> {
  constructor(private readonly visit: Visit<Spec, Status>) {}

  async run(isRetained: () => boolean): Promise<void> {
    const { visit } = this;
    const { draft, vault, supervisor } = visit;
    const isReleased = draft.metadata.annotations[RELEASE_STATE] === "true";
    draft.status.plan = undefined;
    await visit.supervise(({ action }) => action === "destroy" && !isRetained() && !isReleased);
    const { run } = vault.ledger;
    if (isActive(run)) throw report.inProgress(visit, run, supervisor.note);

    const isUnknown = run?.outcome === "Unknown";
    if (isReleased || !(isUnknown || this.mayListResources(vault.ledger))) return;
    await this.refuseIfStateWouldGo(isRetained());
    if (isRetained()) return;
    if (isUnknown && !draft.status.retryRequested) throw report.unknown(visit, run);
    if (this.mayListResources(vault.ledger)) await this.destroy();
  }

  private mayListResources({ run, state, blobs }: Ledger): boolean {
    if (run?.action === "destroy" && run.outcome === "Applied") return Boolean(state?.resources);
    // What a failed apply left in another backend is not known.
    if (this.visit.options.hasOwnBackend) return "snapshot" in blobs || Boolean(state?.resources);
    return state ? mayList(state) : "tfstate" in blobs;
  }

  private async refuseIfStateWouldGo(isRetained: boolean): Promise<void> {
    const { draft, context, vault, workshop } = this.visit;
    const { namespace, name } = draft.metadata;
    const isNamespaceGoing = await isTerminating(namespace, context);
    const isSecretGoing = isNamespaceGoing || vault.secret.metadata.deletionTimestamp !== undefined;
    const wouldGo = isRetained
      ? isSecretGoing && !this.visit.options.hasOwnBackend
      : isNamespaceGoing && workshop.executor === "job";
    if (!wouldGo) return;

    const cause = isRetained
      ? "The state is to be retained, but its Secret is being deleted."
      : "No Job can start in a namespace that is being deleted, so nothing has been destroyed.";
    const pull = `chandler state pull -n ${namespace} ${draft.kind.kind.toLowerCase()}/${name} > terraform.tfstate`;
    const release = `${draft.kubectl("annotate")} ${RELEASE_STATE}=true`;
    throw stalled(
      "StateHeld",
      `${cause} Save the state, to use it elsewhere: ${pull}. Then let it go: ${release}`,
    );
  }

  /** Deleting the object was the approval. */
  private async destroy(): Promise<never> {
    const { visit } = this;
    const { blueprint, draft, vault, supervisor } = visit;
    const { run, blobs } = vault.ledger;
    const isFromSpec = !blobs.snapshot || draft.metadata.annotations[DESTROY_FROM] === "spec";
    const recipe = isFromSpec ? await blueprint.recipeOf(visit, visit.engine) : undefined;
    const wanted = {
      inputs: `destroy ${recipe ? digestOf(recipe) : "snapshot"}`,
      generation: draft.metadata.generation ?? 0,
    };

    if (run && isCurrent(run, wanted) && !draft.status.retryRequested)
      this.backOff(run, isFromSpec);

    const hasBegun = await supervisor.begin({
      action: "destroy",
      inputs: wanted.inputs,
      isDriftCheck: false,
      recipe,
    });
    const { run: begun } = vault.ledger;
    if (!hasBegun || !begun) throw report.queued(visit.workshop.slots.limit);
    report.mirror(visit, vault);
    throw isActive(begun) ? report.inProgress(visit, begun, supervisor.note) : report.failed(begun);
  }

  private backOff(run: Run, isFromSpec: boolean): void {
    const { draft } = this.visit;
    const wayOut = " To delete only this object, set spec.deletionPolicy: Retain.";
    if (run.outcome === "Applied") {
      throw stalled("ResourcesLeft", `The state still lists resources after the destroy.${wayOut}`);
    }
    const waitMs = retryInMs(run, Date.now());
    if (waitMs <= 0) return;
    draft.recheckWithin(waitMs);
    const command = `${draft.kubectl("annotate")} ${DESTROY_FROM}=spec`;
    const toUseSpec = ` It uses the source and variables that were last applied. To use the spec's: ${command}`;
    throw report.failed(run, `${wayOut}${isFromSpec ? "" : toUseSpec}`);
  }
}
