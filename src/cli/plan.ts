import { createInterface } from "node:readline";
import type { Command } from "commander";
import { printable, quote } from "../formats/messages.ts";
import { UserError } from "../formats/user-error.ts";
import { CommonStatus } from "../runtime/custom-kind.ts";
import { APPROVE, type PendingPlan } from "../runtime/tools.ts";
import { type Target, type TargetFlags, targetCommand, withTarget } from "./target.ts";

export function planCommand(): Command {
  return targetCommand("plan")
    .description("Show the plan that waits for approval")
    .action((reference: string, flags: TargetFlags) =>
      withTarget(reference, flags, async (target) => {
        const plan = await target.tools.pendingPlan?.(target.object, target.client);
        if (plan) show(plan);
        else process.stdout.write(`${noPlan(target)}\n`);
      }),
    );
}

export function approveCommand(): Command {
  return targetCommand("approve")
    .description("Show the plan that waits for approval, and ask whether to apply it")
    .option("--id <id>", "Approve without asking, if this is the plan's id")
    .action((reference: string, flags: TargetFlags & { id?: string }) =>
      withTarget(reference, flags, (target) => approve(target, flags.id?.trim())),
    );
}

async function approve(target: Target, id: string | undefined): Promise<void> {
  const { tools, object, client } = target;
  const plan = await tools.pendingPlan?.(object, client);
  if (!plan) throw new UserError(noPlan(target));
  if (id === undefined) {
    show(plan);
    if (!(await isConfirmed()))
      throw new UserError("Not approved. A script can approve with --id.");
  } else if (id !== plan.id) {
    throw new UserError(
      `The plan that waits is ${plan.id}, not ${quote(id)}. See it with "chandler plan".`,
    );
  }
  // The id covers the changes, so if the plan has been replaced meanwhile, this approves nothing.
  const { namespace, name } = object.metadata;
  await client.patch(
    tools.kind,
    { namespace, name },
    { metadata: { annotations: { [APPROVE]: plan.id } } },
  );
  process.stdout.write(`Approved ${plan.id}.\n`);
}

function show({ id, text }: PendingPlan): void {
  process.stdout.write(`${text.trim().split("\n").map(printable).join("\n")}\n\nPlan id: ${id}\n`);
}

function noPlan({ object }: Target): string {
  const ready = CommonStatus.safeParse(object.status).data?.conditions?.find(
    ({ type }) => type === "Ready",
  );
  const isSeen = ready && ready.observedGeneration === object.metadata.generation;
  return `No plan waits for approval. ${isSeen ? printable(ready.message) : "The operator has yet to act on its spec."}`;
}

async function isConfirmed(): Promise<boolean> {
  process.stderr.write("\nApply this plan? Only 'yes' approves it: ");
  const lines = createInterface({ input: process.stdin });
  const { value } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  return String(value).trim().toLowerCase() === "yes";
}
