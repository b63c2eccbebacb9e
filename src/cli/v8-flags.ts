// Node's own modules come precompiled for the default flags only, so the largest are loaded first.
import "node:https";
import { setFlagsFromString } from "node:v8";

/**
 * V8's defaults suit a busy web server, and an operator is mostly idle within a memory limit.
 * Set here rather than on the command line, so that they hold however Chandler is started.
 */
export function setV8Flags(): void {
  // Keep the young generation at its first size, and collect the old one before it doubles.
  setFlagsFromString("--semi-space-growth-factor=1");
  setFlagsFromString("--heap-growing-percent=20");
  // A collection that small takes less time than waking other threads to help with it.
  setFlagsFromString("--no-parallel-scavenge");
  // Free unused Buffers within the collection, so that `HeapCollector` then sees what is really in use.
  setFlagsFromString("--no-concurrent-array-buffer-sweeping");
  // Compiling with inlining costs more CPU than the inlined code saves in a burst of work.
  setFlagsFromString("--no-turbo-inlining");
}
