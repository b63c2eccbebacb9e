import type { Options, Subject } from "../blueprint.ts";
import type { Failure, Run } from "../protocol/ledger.ts";
import type { Vault } from "../protocol/vault.ts";

export interface Child {
  /** Its last words, once it has ended. */
  ending?: string;
  stop(): void;
}

/** What this process has seen of an object's current run. */
export interface Sightings {
  runId?: string;
  /** How many parts of the vault exist and may be reached. */
  parts?: number;
  /** The last heartbeat, and when it was first seen, by `performance.now()`. */
  beat?: { readonly count: number | undefined; readonly seenAt: number };
  child?: Child;
}

export interface Launch extends Subject {
  readonly vault: Vault;
  readonly options: Options;
  readonly label: string;
  readonly sightings: Sightings;
}

/** Without a failure the runner lives, or may yet start. */
export interface Verdict {
  readonly failure?: Failure;
  /** Why it has not started. */
  readonly note?: string;
}

/** A place where runners run. A runner claims its run, so starting one twice does no harm. */
export interface Executor {
  /** Stalls if no run could start. */
  check(launch: Launch): void;
  /** Lets the runner reach the vault and its parts. */
  admit(launch: Launch, run: Run): Promise<void>;
  /** Starts a runner for a run that has been requested, unless there is one. */
  start(launch: Launch, run: Run): Promise<Verdict>;
  /** For a run that has been claimed. */
  inspect(launch: Launch, run: Run): Promise<Verdict>;
  /** Stops a runner that has changed nothing. */
  abandon(launch: Launch, run: Run): Promise<void>;
}

export function runnerArguments(
  { draft, vault }: Launch,
  { id }: Run,
  directory: string,
): string[] {
  const { namespace } = draft.metadata;
  return [
    "runner",
    `--namespace=${namespace}`,
    `--state=${vault.name}`,
    `--run=${id}`,
    `--directory=${directory}`,
  ];
}
