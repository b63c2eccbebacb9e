import { Namespace } from "../kube/builtin.ts";
import type { Context } from "./reconciler.ts";

/** It is being deleted, so nothing can be created in it. */
export async function isTerminating(
  namespace: string,
  context: Pick<Context<unknown>, "fetch">,
): Promise<boolean> {
  const found = await context.fetch(Namespace, { namespace: "", name: namespace });
  return found?.metadata.deletionTimestamp !== undefined;
}
