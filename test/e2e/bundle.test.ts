import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { executable } from "../support/cli.ts";

// Node keeps the source in memory. esbuild escapes other letters in strings, but not in a RegExp.
test("the bundle is ASCII, since one other letter would double its size in memory", () => {
  expect(readFileSync(executable, "utf8").match(/.{20}\P{ASCII}/gu)).toBeNull();
});
