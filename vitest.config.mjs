import { defineConfig } from "vitest/config";

/** Tests beside the source that run OpenTofu. */
const NEED_TOOLCHAIN = [
  "src/**/git.test.ts",
  "src/**/workdir.test.ts",
  "src/**/providers/install.test.ts",
];

/** Tests beside the source that take seconds: they start many processes, or use large inputs. */
const SLOW = [
  "src/formats/fuzz.test.ts",
  "src/kube/config/exec-plugin.test.ts",
  "src/kube/limits.test.ts",
  "src/modules/channels/**/unpack.test.ts",
  "src/net/json-reply.test.ts",
  "src/net/tls.test.ts",
  "src/sources/archive/read.test.ts",
];

/** Tests under test/ that are quick and need no cluster. */
const NEED_NO_CLUSTER = [
  "test/contract/clever-cloud.test.ts",
  "test/docs/pages.test.ts",
  "test/e2e/bundle.test.ts",
];

/** Its operators lose their short Lease if other tests take the CPU, so only `make chaos` runs it. */
const CHAOS = process.env.CHANDLER_CHAOS_FAULTS ? [] : ["test/chaos/chaos.test.ts"];

export default defineConfig({
  test: {
    // Most files start a control plane of their own, and spend a third of their time waiting.
    maxWorkers: 4,
    // The source has no module-level state, and loading it again for each file is slow.
    isolate: false,
    // Tests wait for conditions. These limits only end a test that has hung.
    testTimeout: 120_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 60_000, interval: 100 } },
    projects: [
      {
        extends: true,
        test: {
          name: "unit",
          include: ["src/**/*.test.ts", ...NEED_NO_CLUSTER],
          exclude: [...NEED_TOOLCHAIN, ...SLOW],
        },
      },
      {
        extends: true,
        test: {
          name: "integration",
          include: ["test/**/*.test.ts", ...NEED_TOOLCHAIN, ...SLOW],
          exclude: ["test/node/**", "test/charts/**", ...NEED_NO_CLUSTER, ...CHAOS],
          globalSetup: "test/support/global-setup.ts",
        },
      },
    ],
  },
});
