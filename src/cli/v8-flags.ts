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
  // New Buffers are collected once they add up to twice this size, which in Node.js 24 is 32 MiB.
  // Node.js 20 has no such flag.
  if (Number.parseInt(process.versions.node, 10) >= 22)
    setFlagsFromString("--scavenger-max-new-space-capacity-mb=2");
  // A collection that small takes less time than waking other threads to help with it.
  setFlagsFromString("--no-parallel-scavenge");
  setFlagsFromString("--no-concurrent-array-buffer-sweeping");
  // Compiling with inlining costs more CPU than the inlined code saves in a burst of work.
  setFlagsFromString("--no-turbo-inlining");
}
