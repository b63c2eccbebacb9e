import { expect, test } from "vitest";
import { retryAfterMs } from "./backoff.ts";

test.each([
  ["2", 2000],
  ["Thu, 01 Jan 1970 00:00:05 GMT", 4000],
  ["2592000", 900_000],
  ["soon", undefined],
])("Retry-After: %s is %s ms", (header, ms) => {
  expect(retryAfterMs(header, 1000)).toBe(ms);
});
