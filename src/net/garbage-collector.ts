import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

const CHECK_MS = 20;
/** The share keeps collections rare when the cache is large, since each one reads the whole heap. */
const MAX_GROWTH = { bytes: 24 * 2 ** 20, shareOfLive: 0.2 };

/**
 * Collects garbage early while large inputs are in memory. V8 starts only after 64 MiB of Buffers
 * and long strings, and works in steps. Left to it, a release of 32 MiB leaves over 100 MiB of
 * garbage, and no flag changes that.
 */
export class GarbageCollector {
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
    const allowed = Math.max(MAX_GROWTH.bytes, MAX_GROWTH.shareOfLive * this.liveBytes);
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
