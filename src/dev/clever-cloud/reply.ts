export interface Reply {
  readonly status: number;
  /** Sent as JSON, unless it is text. */
  readonly body: unknown;
  readonly headers?: Readonly<Record<string, string>>;
}

/** Ends a request with the v2 API's form of error. */
export class Refused extends Error {
  readonly reply: Reply;

  constructor(status: number, id: number, message: string) {
    super(message);
    this.reply = { status, body: { id, message, type: "error" } };
  }
}
