import type { Environment } from "../../../net/proxy.ts";
import type { Children, Exit } from "./children.ts";
import { RunFailure } from "./failure.ts";
import { describeDiagnostic, type Message, messageIn, wordsFor } from "./messages.ts";

export interface CliOptions {
  readonly program: string;
  readonly cwd: string;
  readonly env: Environment;
  readonly children: Children;
  say(line: string): void;
}

export interface Streamed {
  readonly code: number;
  readonly messages: readonly Message[];
}

/** `tofu` or `terraform`, in one folder. */
export class Cli {
  constructor(private readonly options: CliOptions) {}

  /** Runs a command that reports in JSON lines. Throws, with that reason, if it fails. */
  async stream(reason: string, command: string, ...flags: string[]): Promise<Streamed> {
    const { say, program } = this.options;
    const messages: Message[] = [];
    say(`${program} ${command}`);
    const exit = await this.run([command, "-json", "-no-color", ...flags], (line) => {
      const message = messageIn(line);
      if (!message) return;
      messages.push(message);
      say(wordsFor(message));
    });
    const hasChanges = exit.code === 2 && command === "plan";
    if (exit.code === 0 || hasChanges) return { code: hasChanges ? 2 : 0, messages };

    const errors = messages.flatMap((message) =>
      message.type === "diagnostic" && message.diagnostic.severity === "error"
        ? [describeDiagnostic(message.diagnostic)]
        : [],
    );
    // A crash of the CLI may not have saved the state, and one of a provider may have lost a reply.
    const hasCrashed =
      exit.code !== 1 ||
      errors.length === 0 ||
      errors.some((error) => error.startsWith("Plugin did not respond"));
    const isUnknown = command === "apply" && hasCrashed;
    throw this.failure(reason, command, exit, [...new Set(errors)].join(" "), isUnknown);
  }

  /** Runs a command, and returns what it printed. */
  async print(reason: string, command: string, ...flags: string[]): Promise<string> {
    const lines: string[] = [];
    const exit = await this.run([command, ...flags], (line) => lines.push(line));
    if (exit.code !== 0) throw this.failure(reason, command, exit, "", false);
    return lines.join("\n");
  }

  private run(args: readonly string[], onLine: (line: string) => void): Promise<Exit> {
    const { children, program, cwd, env } = this.options;
    return children.run({ program, args, cwd, env, onLine });
  }

  private failure(
    reason: string,
    command: string,
    exit: Exit,
    errors: string,
    isUnknown: boolean,
  ): RunFailure {
    const { program, children } = this.options;
    if (children.stopped)
      return new RunFailure(
        children.stopped.reason,
        children.stopped.message,
        exit.code === undefined && isUnknown,
      );
    const ending = exit.code === undefined ? "was killed, as by a memory limit" : "failed";
    // In its text form an error quotes the numbered line that it is about, and the values on it.
    const text = exit.stderr.replace(/^[\s│]*(\d+:|[├│]).*$/gm, "");
    return new RunFailure(
      reason,
      `${program} ${command} ${ending}. ${errors || text}`.trim(),
      isUnknown,
    );
  }
}
