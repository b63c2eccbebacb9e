import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { codeOf } from "../../../formats/messages.ts";
import { UserError } from "../../../formats/user-error.ts";
import { Release } from "./release.ts";
import type { Download } from "./unpack.ts";

/** Two, so that one slow release holds up no other, and memory stays bounded. */
const THREADS = 2;
const HEAP_MIB = 512;
const TIMEOUT_MS = 60_000;

/** Parses releases on other threads, since a large one takes long enough to miss a Lease renewal. */
export class Unpacker {
  private free = THREADS;
  private readonly waiting: (() => void)[] = [];

  async unpack(download: Download): Promise<Release> {
    if (this.free > 0) this.free--;
    else await new Promise<void>((resolve) => this.waiting.push(resolve));
    try {
      return await inThread(download);
    } finally {
      const next = this.waiting.shift();
      if (next) next();
      else this.free++;
    }
  }
}

async function inThread(workerData: Download): Promise<Release> {
  const resourceLimits = { maxOldGenerationSizeMb: HEAP_MIB };
  // The bundle itself, whose entry point tells a thread from a process.
  const worker = new Worker(new URL(import.meta.url), { workerData, resourceLimits });
  try {
    const [reply] = await once(worker, "message", { signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (typeof reply === "string") throw new UserError(reply);
    return Release.parse(reply);
  } catch (error) {
    if (!/^(ABORT_ERR|ERR_WORKER_OUT_OF_MEMORY)$/.test(codeOf(error) ?? "")) throw error;
    const limits = `${TIMEOUT_MS / 1000} s or ${HEAP_MIB} MiB`;
    throw new UserError(`Reading it takes over ${limits}. Split it into smaller files.`);
  } finally {
    void worker.terminate();
  }
}
