import { expect, onTestFinished, test, vi } from "vitest";
import { GracePeriods } from "./at-most-once.ts";

function resourceAt(resourceVersion) {
  const listeners = [];
  return {
    metadata: { resourceVersion },
    afterStatusPatch: (listener) => listeners.push(listener),
    write(version) {
      this.metadata = { resourceVersion: version };
      for (const listener of listeners.splice(0)) listener();
    },
  };
}

test("a grace period runs on through this process's writes, and starts again after another's", () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const periods = new GracePeriods(30_000);
  const leftMs = (resource) => {
    periods.follow(resource);
    return periods.endsAt("create") - performance.now();
  };

  const first = resourceAt("1");
  expect(leftMs(first)).toBe(30_000);
  first.write("2");
  first.write("3");
  vi.advanceTimersByTime(30_000);
  expect(leftMs(resourceAt("3"))).toBe(0);
  expect(leftMs(resourceAt("4"))).toBe(30_000);
});
