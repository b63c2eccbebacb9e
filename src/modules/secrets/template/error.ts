export type FailureReason =
  "InvalidTemplate" | "MissingKey" | "BadValue" | "BrokenSource" | "Cycle" | "TooLarge";

/** Why a template gives no value. Its message may quote names, and never a value or its length. */
export class TemplateError extends Error {
  constructor(
    readonly reason: FailureReason,
    message: string,
  ) {
    super(message);
  }
}
