import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { MALLOC_SETTINGS } from "./memory-budget.ts";

test("the image has the settings for malloc with which the budget is measured", () => {
  for (const [name, value] of Object.entries(MALLOC_SETTINGS))
    expect(readFileSync("Dockerfile", "utf8")).toContain(`\nENV ${name}=${value}\n`);
});
