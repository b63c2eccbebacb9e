import { expect, test } from "vitest";
import { refuseIfLarge } from "./tree.ts";

test("a source may have 20,000 files, and no more", () => {
  expect(() => refuseIfLarge(0, 20_000)).not.toThrow();
  expect(() => refuseIfLarge(0, 20_001)).toThrow("over 64 MiB or 20000 files");
});
