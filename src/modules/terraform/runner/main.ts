import { mkdir, rm } from "node:fs/promises";
import { hostname } from "node:os";
import { messageOf, printable, truncate } from "../../../formats/messages.ts";
import { Client } from "../../../kube/client.ts";
import { type ClusterChoice, findCluster } from "../../../kube/find-cluster.ts";
import type { ObjectName } from "../../../kube/object.ts";
import { Transport } from "../../../kube/transport.ts";
import type { Environment } from "../../../net/proxy.ts";
import { finished, HEARTBEAT_MS } from "../protocol/ledger.ts";
import { Frozen, Order } from "../protocol/order.ts";
import { summaryOf } from "../protocol/state.ts";
import { VaultFull } from "../protocol/vault.ts";
import { Children } from "./children.ts";
import { Claim, NotOurs } from "./claim.ts";
import { environmentFor } from "./environment.ts";
import { RunFailure } from "./failure.ts";
import { Mask } from "./mask.ts";
import { StateServer } from "./state-server.ts";
import { Steps } from "./steps.ts";
import { Workspace } from "./workspace.ts";

const EARLIER_SECRETS = 100;
const MAX_LOG_LINE = 64_000;
/** Together they fit the ledger. */
const MAX_MESSAGE = 4000;
const MAX_HINT = 900;
const MAX_TIMER_MS = 2 ** 31 - 1;

export interface RunnerOptions {
  readonly cluster: ClusterChoice;
  readonly state: ObjectName;
  readonly run: string;
  /** It is made for the run, and removed after it. */
  readonly directory: string;
  readonly env: Environment;
  /** Calls back on each request to stop. */
  onStop(listener: () => void): void;
  print(line: string): void;
}

/** Carries out one run, and returns whether it succeeded. Its outcome goes in the state Secret. */
export async function runRunner(options: RunnerOptions): Promise<boolean> {
  const mask = new Mask();
  // Masked first, since a secret that has been cut would not be found.
  const shown = (text: string, length: number): string =>
    truncate(oneLine(mask.apply(text)), length);
  const say = (line: string): void => options.print(shown(line, MAX_LOG_LINE));
  const children = new Children();
  const interrupted =
    "The run was told to stop, as when its pod is evicted. What it had done is in the state.";
  options.onStop(() => children.stop(new RunFailure("Interrupted", interrupted)));

  const client = new Client(new Transport(await findCluster(options.cluster, options.env)));
  const claim = await Claim.take(
    client,
    options.state,
    options.run,
    `${hostname()}/${process.pid}`,
    say,
  );
  if (claim.run.executor === "local") keepBeating(claim, children);

  let isUnknown = false;
  try {
    await carryOut({ claim, mask, children, say, options });
    say(`Finished: ${claim.run.outcome}`);
    return true;
  } catch (error) {
    if (error instanceof NotOurs) throw error;
    const { reason, message, hint, isUnknown: mayHaveOrphans } = failureFor(error);
    isUnknown = mayHaveOrphans;
    const words = [shown(message, MAX_MESSAGE), hint && shown(hint, MAX_HINT)];
    const failure = { reason, message: words.filter(Boolean).join(" ") };
    options.print(`${reason}: ${failure.message}`);
    await claim.write(
      (run) => ({ run: finished(run, isUnknown ? "Unknown" : "Failed", failure) }),
      { order: null },
    );
    return false;
  } finally {
    // It may have the only copy of the state.
    if (!isUnknown) await rm(options.directory, { recursive: true, force: true }).catch(() => {});
  }
}

function failureFor(error: unknown): RunFailure {
  if (error instanceof RunFailure) return error;
  return new RunFailure(error instanceof VaultFull ? "TooLarge" : "RunFailed", messageOf(error));
}

interface Parts {
  readonly claim: Claim;
  readonly mask: Mask;
  readonly children: Children;
  readonly options: RunnerOptions;
  say(line: string): void;
}

async function carryOut({ claim, mask, children, say, options }: Parts): Promise<void> {
  const { action, executor } = claim.run;
  const order = await claim.read((vault) => vault.readJson("order", Order));
  const kept = action === "apply" ? "plan" : "snapshot";
  const frozen = order?.recipe
    ? { recipe: order.recipe }
    : await claim.read((vault) => vault.readJson(kept, Frozen));
  if (!order || !frozen)
    throw new RunFailure("RunFailed", `The state Secret has no order, or no ${kept}.`);
  const recipe = {
    ...frozen.recipe,
    secrets: await withEarlierSecrets(frozen.recipe.secrets, claim),
  };
  mask.add(recipe.secrets);
  mask.addAddresses(recipe.source, { ...options.env, ...recipe.env });

  const timeout = `The run took over ${order.timeoutMs / 1000} s. What it had done is in the state. Raise spec.runner.timeout.`;
  setTimeout(
    () => children.stop(new RunFailure("Timeout", timeout)),
    Math.min(order.timeoutMs, MAX_TIMER_MS),
  ).unref();

  const save = async (tfstate: Buffer): Promise<void> => {
    mask.addState(tfstate);
    await claim.write(() => ({ state: summaryOf(tfstate) }), { tfstate });
  };
  const load = async (): Promise<Buffer | undefined> => {
    const state = await claim.read((vault) => vault.read("tfstate"));
    if (state) mask.addState(state);
    return state;
  };
  const server = new StateServer({ load, save });
  const backend = recipe.hasOwnBackend ? {} : await server.start();
  try {
    const { directory } = options;
    await mkdir(directory, { mode: 0o700 });
    const site = {
      directory,
      children,
      say,
      destinations: order.destinations,
      env: environmentFor(executor, options.env),
    };
    const workspace = new Workspace(recipe, site, backend);
    await workspace.prepare();

    const steps = new Steps(claim, workspace, mask, order, save);
    if (action === "destroy") await steps.destroy();
    else await ("plan" in frozen && frozen.plan ? steps.applyHeld(frozen.plan) : steps.plan());
  } finally {
    server.stop();
  }
}

/** A secret that has been replaced is still in the state, and so in plans and errors. */
async function withEarlierSecrets(secrets: readonly string[], claim: Claim): Promise<string[]> {
  const snapshot = await claim
    .read((vault) => vault.readJson("snapshot", Frozen))
    .catch(() => undefined);
  const all = new Set([...secrets, ...(snapshot?.recipe.secrets ?? [])]);
  return [...all].slice(0, 2 * secrets.length + EARLIER_SECRETS);
}

/** With no pod to ask about, this is how an operator on another host knows that the run lives. */
function keepBeating(claim: Claim, children: Children): void {
  const beat = (): Promise<void> =>
    claim.write((run) => ({ run: { ...run, heartbeat: (run.heartbeat ?? 0) + 1 } }));
  const stopIfDisowned = (error: unknown): void => {
    if (error instanceof NotOurs) children.stop(new RunFailure("Interrupted", error.message));
  };
  setInterval(() => beat().catch(stopIfDisowned), HEARTBEAT_MS).unref();
}

function oneLine(text: string): string {
  return printable(text.replace(/\s+/g, " ").trim());
}
