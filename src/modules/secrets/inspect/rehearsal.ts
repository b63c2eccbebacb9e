import { ConfigMap, Secret } from "../../../kube/builtin.ts";
import { HIDDEN, type View } from "../../../kube/view.ts";
import { isTarget } from "../annotations.ts";
import { type Composition, compose } from "../compose.ts";
import { gather, type Node } from "../gather.ts";
import { depositFor, withDeposit } from "../generated/keeper.ts";
import { type Material, type MaterialName, materialOf } from "../material.ts";

/** What the operator would make of a Secret now. */
export interface Rehearsal {
  readonly node: Node;
  /** Undefined if the caller may not read all that it is made from. */
  readonly composition: Composition | undefined;
  /** The keys that are due a new value. */
  readonly generates: readonly string[];
}

export async function rehearseAll(view: View, namespace: string | undefined): Promise<Rehearsal[]> {
  const [secrets] = await Promise.all([
    view.list(Secret, namespace),
    view.list(ConfigMap, namespace),
  ]);
  const rehearsals: Rehearsal[] = [];
  for (const secret of secrets) {
    const { annotations, deletionTimestamp } = secret.metadata;
    if (isTarget(annotations) && !deletionTimestamp) rehearsals.push(await rehearse(secret, view));
  }
  return rehearsals;
}

async function rehearse(secret: Secret, view: View): Promise<Rehearsal> {
  let isWhole = true;
  const read = async (name: MaterialName): Promise<Material | undefined> => {
    const found = await view.get<Secret | ConfigMap>(
      name.kind === "Secret" ? Secret : ConfigMap,
      name,
    );
    if (found !== HIDDEN) return found && materialOf(found);
    isWhole = false;
    return undefined;
  };
  const node = await gather(materialOf(secret), read);
  if (!isWhole) return { node, composition: undefined, generates: [] };

  const deposit = depositFor(node);
  if (deposit) node.keeper = withDeposit(node, deposit);
  return { node, composition: compose(node), generates: Object.keys(deposit?.data ?? {}) };
}
