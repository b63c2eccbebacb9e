import { expect, test } from "vitest";
import { nextRule } from "./retention.ts";

const [HOUR, DAY] = [3600, 86_400];
const rule = ([everySeconds, shardGroupDurationSeconds]) => ({
  everySeconds,
  shardGroupDurationSeconds,
});

test.each([
  ["for ever is the longest", [0, 7 * DAY], 400 * DAY, false, [0, 7 * DAY]],
  ["a longer one needs no asking", [HOUR, HOUR], 0, false, [0, 7 * DAY]],
  ["the usual shard follows", [0, 7 * DAY], 8 * DAY, true, [8 * DAY, DAY]],
  ["a chosen shard stays while it fits", [0, 3 * DAY], 3 * DAY, true, [3 * DAY, 3 * DAY]],
  ["and not once it does not", [0, 3 * DAY], DAY, true, [DAY, HOUR]],
  ["a shard that reads as 0 was not chosen", [DAY, 0], 2 * DAY, true, [2 * DAY, DAY]],
])("%s", (_, live, seconds, mayShorten, expected) => {
  expect(nextRule(rule(live), seconds, mayShorten)).toEqual(rule(expected));
});
