import { NotReady } from "../conditions.ts";
import type { Refusal } from "./remote.ts";

/** A service did not do what was asked, or it is not known whether it did. */
export class RemoteError extends NotReady {
  constructor(
    problem: Pick<NotReady, "state" | "reason" | "message" | "retryAfterMs">,
    /** It is certain that the request changed nothing. */
    readonly isRefusal: boolean,
  ) {
    super(problem.state, problem.reason, problem.message, problem.retryAfterMs);
  }
}

/** For the `catch` of a create: a certain refusal becomes a value, and any doubt is thrown on. */
export function asRefusal(error: unknown): Refusal {
  if (error instanceof RemoteError && error.isRefusal) return { refusal: error };
  throw error;
}

export function hasReason(error: unknown, ...reasons: string[]): error is RemoteError {
  return error instanceof RemoteError && reasons.includes(error.reason);
}

/** For the `catch` of a read or a delete. Only the service's own word counts as absence. */
export function unlessAbsent(error: unknown): undefined {
  if (!hasReason(error, "NotFound")) throw error;
  return undefined;
}
