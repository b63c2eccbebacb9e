import type { Environment } from "../../../net/proxy.ts";
import { MAX_BLOB_BYTES } from "../protocol/vault.ts";
import type { Children, Exit } from "./children.ts";
import { RunFailure } from "./failure.ts";
import {
  type Diagnostic,
  describeDiagnostic,
  type Message,
  messageIn,
  type Version,
  wordsFor,
} from "./messages.ts";
import { takesVariables } from "./versions.ts";

/** The CLI's words for a call to a provider that got no reply, and so may have been carried out. */
const NO_REPLY = ["Plugin did not respond", "Plugin error", "Request cancelled"];

export interface CliOptions {
  readonly program: string;
  readonly cwd: string;
  readonly env: Environment;
  readonly children: Children;
  /** Given to every command that takes it. */
  readonly varsFlag: string;
  /** Goes with each failure that the CLI reports. */
  readonly hint?: string;
  /** For one line of a stream, or all that another command prints. */
  readonly maxBytes?: number;
  say(line: string): void;
}

export interface Streamed {
  readonly code: number;
  readonly messages: readonly Message[];
}

/** `tofu` or `terraform`, in one folder. */
export class Cli {
  private readonly maxBytes: number;
  private version: Version | undefined;

  constructor(private readonly options: CliOptions) {
    this.maxBytes = options.maxBytes ?? MAX_BLOB_BYTES;
  }

  /** Runs a command that reports in JSON lines. Throws, with that reason, if it fails. */
  async stream(reason: string, command: string, ...flags: string[]): Promise<Streamed> {
    const { say, program } = this.options;
    const messages: Message[] = [];
    say(`${program} ${command}`);
    const exit = await this.run(command, ["-json", "-no-color", ...flags], (line) => {
      const message = messageIn(line);
      if (message?.type === "version") {
        this.version = message;
      } else if (message) {
        messages.push(message);
        say(wordsFor(message));
      }
    });
    // Go's runtime also ends with 2, as when it runs out of memory. The summary follows the last change.
    const hasChanges =
      exit.code === 2 &&
      command === "plan" &&
      messages.some(({ type }) => type === "change_summary");
    if (exit.code === 0 || hasChanges) return { code: hasChanges ? 2 : 0, messages };

    const errors = messages.flatMap((message) =>
      message.type === "diagnostic" && message.diagnostic.severity === "error"
        ? [message.diagnostic]
        : [],
    );
    throw this.failure(reason, command, exit, errors);
  }

  /** Runs a command, and returns what it printed. */
  async print(reason: string, command: string, ...flags: string[]): Promise<string> {
    const lines: string[] = [];
    let bytes = 0;
    const exit = await this.run(command, flags, (line) => {
      bytes += Buffer.byteLength(line) + 1;
      if (bytes <= this.maxBytes) lines.push(line);
    });
    if (exit.code !== 0) throw this.failure(reason, command, exit, []);
    if (bytes <= this.maxBytes && !exit.hasSkippedLines) return lines.join("\n");
    const cause = `${this.options.program} ${command} printed over ${this.maxBytes / 2 ** 20} MiB.`;
    throw new RunFailure("TooLarge", `${cause} Split the module.`);
  }

  private run(command: string, flags: string[], onLine: (line: string) => void): Promise<Exit> {
    const { children, program, cwd, env, varsFlag } = this.options;
    const variables = takesVariables(command, this.version) ? [varsFlag] : [];
    const args = [...command.split(" "), ...variables, ...flags];
    return children.run({ program, args, cwd, env, maxLineBytes: this.maxBytes, onLine });
  }

  private failure(
    reason: string,
    command: string,
    { code, stderr }: Exit,
    errors: readonly Diagnostic[],
  ): RunFailure {
    const { program, children, hint } = this.options;
    // A crash of the CLI may not have saved the state, and one of a provider may have lost a reply.
    const hasCrashed =
      code !== 1 ||
      (errors.length === 0 && !children.stopped) ||
      errors.some(({ summary }) => NO_REPLY.includes(summary));
    const isUnknown = command === "apply" && hasCrashed;
    if (children.stopped)
      return new RunFailure(children.stopped.reason, children.stopped.message, isUnknown);

    const ending = code === undefined ? "was killed, as by a memory limit" : "failed";
    const reported = [...new Set(errors.map(describeDiagnostic))].join(" ");
    // In its text form an error quotes the numbered line that it is about, and the values on it.
    const text = stderr.replace(/^[\s\u2502]*(\d+:|[\u251c\u2502]).*$/gm, "");
    const message = `${program} ${command} ${ending}. ${reported || text}`.trim();
    return new RunFailure(reason, message, isUnknown, reported ? hint : undefined);
  }
}
