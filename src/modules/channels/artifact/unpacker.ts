import { spawn } from "node:child_process";
import { once } from "node:events";
import { tmpdir } from "node:os";
import { pipeline } from "node:stream/promises";
import { executablePath } from "../../../exec/executable.ts";
import { type JsonObject, objectAt, tryParseJson, valueAt } from "../../../formats/json.ts";
import { UserError } from "../../../formats/user-error.ts";
import { lines } from "../../../kube/lines.ts";
import { MALLOC_SETTINGS } from "../../../net/memory-budget.ts";
import type { Spool } from "../../../net/spool.ts";
import { ManifestRecord, type Release, ReleaseBuilder } from "./release.ts";
import type { Request } from "./unpack-process.ts";
import type { Workspace } from "./workspace.ts";

const TIMEOUT_MS = 60_000;

export interface UnpackRequest extends Pick<Request, "format" | "name" | "path"> {
  readonly input: Spool;
}

export interface Unpacked {
  readonly release: Release;
  /** What the input says beside its objects, which depends on its format. */
  readonly facts: JsonObject;
}

/** The process ran out of time or of heap. */
export class UnpackLimitError extends UserError {}

/**
 * Parses a release in a process of its own. A large one takes long enough to miss a Lease renewal,
 * running out of heap can abort a whole process, and only an exit returns all the memory.
 */
export async function unpackInProcess(
  { input, ...request }: UnpackRequest,
  { heapMiB, signal, directory }: Workspace,
): Promise<Unpacked> {
  const flags = [`--max-old-space-size=${heapMiB}`, "--max-semi-space-size=2"];
  const args = JSON.stringify({ ...request, size: input.size, directory });
  const command = [...flags, executablePath(), "--unpack-release", args];
  const child = spawn(process.execPath, command, {
    env: { ...MALLOC_SETTINGS, TMPDIR: tmpdir() },
    stdio: ["pipe", "pipe", "ignore"],
    timeout: TIMEOUT_MS,
    killSignal: "SIGKILL",
    signal,
  });
  // If it stops reading, its exit says why.
  pipeline(input.chunks(), child.stdin).catch(() => {});
  try {
    const [unpacked] = await Promise.all([replyIn(child.stdout), once(child, "close")]);
    if (child.exitCode === 0) return unpacked;
  } catch (error) {
    child.kill("SIGKILL");
    throw error;
  }
  if (child.killed)
    throw new UnpackLimitError(
      `Reading it takes over ${TIMEOUT_MS / 1000} s. Split it into channels.`,
    );
  if (!/^SIG(ABRT|TRAP)$/.test(child.signalCode ?? ""))
    throw new Error(
      `The process that reads a release failed (${child.exitCode ?? child.signalCode}).`,
    );
  const fix =
    "Split its largest document or file, or raise --channel-unpack-heap-mib and the pod's memory limit.";
  throw new UnpackLimitError(`Reading it takes over ${heapMiB} MiB of heap. ${fix}`);
}

async function replyIn(output: AsyncIterable<Buffer>): Promise<Unpacked> {
  const release = new ReleaseBuilder();
  let facts: JsonObject = {};
  for await (const line of lines(output)) {
    const reply = tryParseJson(line);
    if (typeof reply === "string") throw new UserError(reply);
    if (valueAt(reply, "facts")) facts = objectAt(reply, "facts");
    else release.add(ManifestRecord.parse(reply));
  }
  return { release: release.finish(), facts };
}
