import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

const CHECK_MS = 20;
/**
 * Memory may grow by the larger of these between collections. The fraction keeps them rare when the
 * heap is large, since each one reads all of it.
 */
const MAX_GROWTH = { bytes: 24 * 2 ** 20, fraction: 0.2 };

/**
 * Runs V8's garbage collector early while any of the memory budget is claimed. V8 itself starts only
 * after 64 MiB of Buffers and long strings, and works in steps. A release of 32 MiB then leaves over
 * 100 MiB of garbage, which V8's flags for external memory do not prevent.
 */
export class HeapCollector {
  private claimed = 0;
  private timer: NodeJS.Timeout | undefined;
  /** The least that was in use since the last collection. */
  private liveBytes = 0;
  private collect: (() => void) | undefined;

  /** Counts a claim on the memory budget, or its end. With no claim, no timer runs. */
  track(change: number): void {
    this.claimed += change;
    if (this.claimed > 0) this.timer ??= setInterval(() => this.check(), CHECK_MS).unref();
    else {
      clearInterval(this.timer);
      this.timer = undefined;
    }
  }

  private check(): void {
    const used = usedBytes();
    this.liveBytes = Math.min(this.liveBytes, used);
    const allowed = Math.max(MAX_GROWTH.bytes, MAX_GROWTH.fraction * this.liveBytes);
    if (used - this.liveBytes <= allowed) return;
    this.collect ??= exposeGc();
    this.collect();
    this.liveBytes = usedBytes();
  }
}

function usedBytes(): number {
  const { used_heap_size, external_memory } = getHeapStatistics();
  return used_heap_size + external_memory;
}

/** The flag gives `gc` only to contexts that are made after it is set. */
function exposeGc(): () => void {
  setFlagsFromString("--expose-gc");
  return runInNewContext("gc");
}
