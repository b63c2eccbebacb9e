import { durationMs } from "../../../formats/duration.ts";
import { listSome, quote, truncate } from "../../../formats/messages.ts";
import { hasStatus } from "../../../kube/errors.ts";
import { NotReady } from "../../../runtime/conditions.ts";
import { revisionKey } from "../identity.ts";
import { judgeCrds } from "../safety/crds.ts";
import type { Entry } from "../specs.ts";
import { type Attempt, Revision } from "../statuses.ts";
import { remember, timestamp } from "./history.ts";
import { Checkpoint, type Step } from "./step.ts";

const DEFAULT_TIMEOUT = "10m";

/** Judges the attempt, if there is one, by how some work ends: healthy, still hopeful, or overdue. */
export async function withinDeadline<T>(
  step: Step,
  entry: Entry,
  work: () => Promise<T>,
): Promise<T> {
  try {
    const result = await work();
    promote(step);
    return result;
  } catch (problem) {
    const { attempt } = step.status;
    if (!attempt || !(problem instanceof NotReady) || problem instanceof Checkpoint) throw problem;
    const deadline = Date.parse(attempt.since) + durationMs(entry.healthTimeout ?? DEFAULT_TIMEOUT);
    if (deadline <= Date.now()) throw await giveUp(step, entry, attempt, problem);
    step.recheckWithin(deadline - Date.now());
    throw problem;
  }
}

function promote({ status, log, recheckWithin }: Step): void {
  const { attempt } = status;
  if (!attempt) return;
  remember(status, attempt, attempt.isRollback ? "RolledBackTo" : "Healthy");
  status.installed = Revision.parse(attempt);
  status.version = attempt.version;
  status.attempt = undefined;
  // Once this is saved, the release before can be dropped from the shelf.
  recheckWithin(0);
  log.info({ version: attempt.version }, "The release is healthy");
}

async function giveUp(
  step: Step,
  entry: Entry,
  attempt: Attempt,
  problem: NotReady,
): Promise<NotReady> {
  const { status } = step;
  const { installed } = status;
  const stays = (reason: string, why = ""): NotReady => {
    const cause = `Version ${quote(attempt.version)} was not healthy within ${entry.healthTimeout ?? DEFAULT_TIMEOUT}.`;
    return new NotReady(
      "stalled",
      reason,
      `${cause}${why} ${problem.message}`,
      problem.retryAfterMs,
    );
  };
  if (!installed || entry.rollback === false || revisionKey(installed) === revisionKey(attempt)) {
    return stays(problem.state === "stalled" ? problem.reason : "Unhealthy");
  }

  const obstacle = await obstacleToRollback(step, installed);
  if (obstacle) return stays("RollbackUnsafe", ` It is not rolled back, since ${obstacle}.`);
  remember(status, attempt, "Failed");
  status.failed = {
    ...Revision.parse(attempt),
    retry: step.retry,
    cause: truncate(problem.message, 2000),
  };
  status.attempt = { ...installed, since: timestamp(), isRollback: true };
  status.warnings = undefined;
  step.log.warn({ from: attempt.version, to: installed.version }, "Rolling back");
  return new Checkpoint("RollingBack", `Putting back version ${quote(installed.version)}.`);
}

async function obstacleToRollback(
  { library, discovery, client }: Step,
  to: Revision,
): Promise<string | undefined> {
  if (!(await library.find(to.digest))) return `the stored copy of ${quote(to.version)} is gone`;
  try {
    const { harms } = await judgeCrds((await library.place(to, discovery)).objects, client, true);
    if (harms.length === 0) return undefined;
    return `${quote(to.version)} would harm what exists: ${listSome(harms)}`;
  } catch (error) {
    // Such as a conversion webhook that is part of what has failed.
    if (!hasStatus(error, 500)) throw error;
    return `existing objects cannot be checked (${error.message})`;
  }
}
