import { readFileSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { MALLOC_SETTINGS, MemoryBudget } from "./memory-budget.ts";

test.each(["receiving", "parsing", "unpacking", "storing", "applying"])(
  "Buffers that V8 would leave are collected during %s, and no timer runs after it",
  async (use) => {
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    onTestFinished(() => vi.useRealTimers());
    await new MemoryBudget()[use].run({ owner: "shop" }, async () => {
      const garbage = new WeakRef(Buffer.alloc(48 * 2 ** 20));
      // A WeakRef holds its target until the end of the turn in which it was made.
      await setImmediate();
      vi.advanceTimersToNextTimer();
      expect(garbage.deref() === undefined).toBe(true);
    });
    expect(vi.getTimerCount()).toBe(0);
  },
);

test("the image has the settings for malloc with which the budget is measured", () => {
  for (const [name, value] of Object.entries(MALLOC_SETTINGS))
    expect(readFileSync("Dockerfile", "utf8")).toContain(`\nENV ${name}=${value}\n`);
});
