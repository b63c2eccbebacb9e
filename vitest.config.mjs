import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["src/**/*.test.ts", "test/**/*.test.ts"],
    exclude: ["test/node/**"],
    globalSetup: "test/support/global-setup.ts",
    // Most files start a control plane of their own, and spend a third of their time waiting.
    maxWorkers: 3,
    // Tests wait for conditions. These limits only end a test that has hung.
    testTimeout: 120_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 60_000, interval: 100 } },
  },
});
