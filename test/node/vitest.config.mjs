import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/node/*.test.ts"],
    // They share one node and one operator.
    fileParallelism: false,
    testTimeout: 300_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 120_000, interval: 250 } },
  },
});
