import { FairSemaphore } from "./fair-semaphore.ts";

const MIB = 2 ** 20;

/** What one reply may take of `receiving`. A larger one goes to disk. */
export const REPLY_IN_MEMORY_BYTES = 2 * MIB;

/**
 * With a fixed threshold, glibc returns each large Buffer to the system as it is freed. By default it
 * keeps about 50 MiB of them. glibc reads the variable only as a process starts, so the Dockerfile sets it too.
 */
export const MALLOC_SETTINGS = { MALLOC_MMAP_THRESHOLD_: "131072" };

/**
 * The memory that inputs from outside may take, in the whole process. Each use has a fixed share,
 * so none waits for another. Data that is waiting, or still arriving from a slow server, is in a
 * `Spool`.
 */
export class MemoryBudget {
  /** Bytes of replies that are arriving. A reply that does not fit goes to disk and does not wait. */
  readonly receiving = new FairSemaphore(8 * REPLY_IN_MEMORY_BYTES);
  /** One large reply is parsed at a time, once all of it has arrived. */
  readonly parsing = new FairSemaphore(1);
  /** Likewise one release is unpacked at a time, in a process with a limited heap. */
  readonly unpacking = new FairSemaphore(1);
  /** Releases on their way to or from their Secrets, each with one Secret in memory. */
  readonly storing = new FairSemaphore(4, 2);
  /** Bytes for releases' objects on their way to or from the API server, which a webhook can stall. */
  readonly applying = new FairSemaphore(56 * MIB, 24 * MIB);
}
