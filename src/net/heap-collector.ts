import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

const MIB = 2 ** 20;
const CHECK_EVERY_BYTES = MIB;
/**
 * Memory may grow by the larger of these between collections. The fraction keeps them rare when the
 * heap is large, since each one reads all of it.
 */
const MAX_GROWTH = { bytes: 24 * MIB, fraction: 0.2 };

/**
 * Runs V8's garbage collector early while a large input is worked on. V8 itself starts only after
 * 64 MiB of Buffers and long strings, and works in steps, so a release of 32 MiB would leave over
 * 100 MiB of garbage. A timer would not do, since some loops read a whole release without a pause.
 */
export class HeapCollector {
  private uncheckedBytes = 0;
  /** The least memory in use since the last collection. It is 0 before the first, so the first check usually collects. */
  private liveBytes = 0;

  /** Counts bytes of the input that are about to be read or written. */
  count(bytes: number): void {
    this.uncheckedBytes += bytes;
    if (this.uncheckedBytes < CHECK_EVERY_BYTES) return;
    this.uncheckedBytes = 0;
    const used = usedBytes();
    this.liveBytes = Math.min(this.liveBytes, used);
    const allowed = Math.max(MAX_GROWTH.bytes, MAX_GROWTH.fraction * this.liveBytes);
    if (used - this.liveBytes <= allowed) return;
    collectGarbage();
    this.liveBytes = usedBytes();
  }
}

function usedBytes(): number {
  const { used_heap_size, external_memory } = getHeapStatistics();
  return used_heap_size + external_memory;
}

/** The flag gives `gc` only to contexts that are made after it is set. */
function collectGarbage(): void {
  setFlagsFromString("--expose-gc");
  runInNewContext("gc()");
}
