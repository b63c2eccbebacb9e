/** A run could not go on. Its message may still have secrets in it. */
export class RunFailure extends Error {
  constructor(
    readonly reason: string,
    message: string,
    /** Things may have been changed that the state does not list. */
    readonly isUnknown = false,
    /** Shown after the message, however that is shortened. */
    readonly hint?: string,
  ) {
    super(message);
  }
}
