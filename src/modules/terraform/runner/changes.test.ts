import { expect, test } from "vitest";
import { changesFrom, needsApproval } from "./changes.ts";

const planOf = (...actions) =>
  changesFrom(
    actions.map((action) => ({
      type: "planned_change",
      change: { resource: { addr: action }, action },
    })),
    (text) => text,
  );

test("opening an ephemeral resource is no change, and forgetting a resource waits", () => {
  expect(planOf("open", "create").resources).toEqual([{ address: "create", action: "create" }]);
  expect(needsApproval("NonDestructive", planOf("open", "create"))).toBe(false);
  expect(needsApproval("NonDestructive", planOf("open", "remove"))).toBe(true);
});
