import { expect, test } from "vitest";
import { WorkloadState } from "./workload-state.ts";

function afterAttempts(...baselines) {
  const state = new WorkloadState();
  for (const baseline of baselines) state.starting(baseline);
  return state;
}

test("other workloads wait for three attempts to start a roll, and not for a fourth", () => {
  expect(afterAttempts("a", "a", "a").mayBlockOthers).toBe(true);
  expect(afterAttempts("a", "a", "a", "a").mayBlockOthers).toBe(false);
});

test("failed attempts for an earlier change do not count against a new one", () => {
  expect(afterAttempts("a", "a", "a", "a", "b").mayBlockOthers).toBe(true);
});

test("nor do those for a change that was reverted, and is then made again", () => {
  const state = afterAttempts("a", "a", "a", "a");
  state.noRollIsDue();
  state.starting("a");
  expect(state.mayBlockOthers).toBe(true);
});
