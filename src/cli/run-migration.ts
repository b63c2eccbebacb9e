import { printable, quote, suggestion } from "../formats/messages.ts";
import { UserError } from "../formats/user-error.ts";
import { describeForecasts, stepsFor, successionNamed } from "../inspect/migration.ts";
import { paintFor } from "../inspect/paint.ts";
import { describeHidden } from "../inspect/survey.ts";
import { isNamespaceName, isObjectName, type ObjectName } from "../kube/object.ts";
import { View } from "../kube/view.ts";
import type { MigrationStep } from "../runtime/inspection.ts";
import { describeFault, withCluster } from "./cluster.ts";
import type { MigrateFlags } from "./migrate.ts";

export async function runMigration(upstream: string, flags: MigrateFlags): Promise<void> {
  const succession = await successionNamed(upstream);
  const { module, predecessor } = succession;
  const paint = paintFor(process.stdout, process.env);
  const deployment = flags.deployment === undefined ? undefined : parseDeployment(flags.deployment);

  await withCluster(flags, async (session) => {
    const view = new View(session.client, session.namespace);
    const namespace = flags.namespace === undefined ? undefined : session.namespace;
    const forecasts = await predecessor.preview(view, namespace, process.env);
    const hidden = describeHidden(view);
    const steps = await stepsFor(succession, view, { namespace, deployment });
    refuseUnknownSteps(flags.skip ?? [], steps);

    say(
      paint("bold", "What Chandler's first pass would do:"),
      ...describeForecasts(forecasts, paint),
    );
    if (forecasts.length === 0)
      say(`  Nothing, as there are no objects of ${predecessor.names[0]}'s.`);
    if (hidden) say(`  ${printable(hidden)}`);
    say("", paint("bold", flags.apply ? "Steps:" : "Steps that --apply would take:"));
    for (const step of steps) await take(step, flags);

    const scope = `--modules ${module.name}${namespace ? ` --namespace ${namespace}` : ""}`;
    const start = `Start Chandler with the ${module.name} module. "chandler manifests --rbac ${scope}" prints the rights that it needs.`;
    const advice = [
      ...predecessor.advice,
      start,
      'Check it with "chandler doctor" and "chandler status -A".',
    ];
    say("", paint("bold", "Then:"), ...advice.map((line) => `  - ${line}`));
    if (!flags.apply) say("", "This was a preview. Nothing has been changed.");
  });
}

async function take(
  { id, description, perform }: MigrationStep,
  flags: MigrateFlags,
): Promise<void> {
  const isSkipped = flags.skip?.includes(id);
  say(`  [${id}] ${isSkipped ? "Skipped: " : ""}${printable(description)}`);
  if (!perform || isSkipped || !flags.apply) return;
  try {
    await perform();
  } catch (error) {
    const rest = `No later step was taken. Mend that and run this again, or give --skip ${id}.`;
    throw new UserError(`The step "${id}" failed: ${describeFault(error)} ${rest}`);
  }
  say("      Done.");
}

function refuseUnknownSteps(skipped: readonly string[], steps: readonly MigrationStep[]): void {
  const ids = steps.map(({ id }) => id);
  const unknown = skipped.find((id) => !ids.includes(id));
  if (unknown === undefined) return;
  throw new UserError(
    `The steps are ${ids.join(", ")}, not ${quote(unknown)}.${suggestion(unknown, ids)}`,
  );
}

function parseDeployment(text: string): ObjectName {
  const [, namespace = "", name = ""] = /^([^/]*)\/(.*)$/.exec(text.trim()) ?? [];
  if (isNamespaceName(namespace) && isObjectName(name)) return { namespace, name };
  throw new UserError(`Write --deployment as NAMESPACE/NAME, not ${quote(text)}.`);
}

function say(...lines: string[]): void {
  process.stdout.write(`${lines.join("\n")}\n`);
}
