import { expect, onTestFinished, test, vi } from "vitest";
import { GracePeriods } from "./at-most-once.ts";

function resourceWith(storedStatus) {
  const listeners = [];
  return {
    storedStatus,
    afterStatusPatch: (listener) => listeners.push(listener),
    write(status) {
      this.storedStatus = status;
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

  const first = resourceWith({ message: "Creating" });
  expect(leftMs(first)).toBe(30_000);
  first.write({ message: "Timed out" });
  first.write({ message: "Looking" });
  vi.advanceTimersByTime(30_000);
  expect(leftMs(resourceWith({ message: "Looking" }))).toBe(0);
  expect(leftMs(resourceWith({ message: "Creating" }))).toBe(30_000);
});
