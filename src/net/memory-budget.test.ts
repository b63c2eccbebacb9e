import { readFileSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { beforeEach, expect, test, vi } from "vitest";
import { MALLOC_SETTINGS, MemoryBudget } from "./memory-budget.ts";

beforeEach(() => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  return () => vi.useRealTimers();
});

/** Whether a Buffer that nothing refers to is gone after the collector's next check. */
async function isCollected(mib) {
  const garbage = new WeakRef(Buffer.alloc(mib * 2 ** 20));
  // A WeakRef holds its target until the end of the turn in which it was made.
  await setImmediate();
  vi.advanceTimersToNextTimer();
  return garbage.deref() === undefined;
}

test.each(["receiving", "parsing", "unpacking", "storing", "applying"])(
  "Buffers that V8 would leave are collected during %s",
  async (use) => {
    expect(await new MemoryBudget()[use].run({ owner: "shop" }, () => isCollected(48))).toBe(true);
  },
);

test("a little garbage causes no collection", async () => {
  await new MemoryBudget().storing.run({ owner: "shop" }, async () => {
    await isCollected(48);
    expect(await isCollected(1)).toBe(false);
  });
});

test("one timer runs until the last claim is given back", async () => {
  const { parsing, applying } = new MemoryBudget();
  const first = await parsing.acquire({ owner: "shop" });
  const second = await applying.acquire({ owner: "shop", weight: 1000 });
  first();
  expect(vi.getTimerCount()).toBe(1);
  second();
  expect(vi.getTimerCount()).toBe(0);
});

test("the image has the settings for malloc with which the budget is measured", () => {
  for (const [name, value] of Object.entries(MALLOC_SETTINGS))
    expect(readFileSync("Dockerfile", "utf8")).toContain(`\nENV ${name}=${value}\n`);
});
