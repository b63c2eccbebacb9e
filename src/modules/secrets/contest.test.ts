import { expect, test } from "vitest";
import { Contest } from "./contest.ts";

test("only a change that brings back what was there is a repair", () => {
  const contest = new Contest();
  const changes = { data: { A: "old", B: "new", C: null }, annotations: {} };
  expect(contest.undone(changes).keys).toEqual([]);
  contest.settle({ encoded: { A: "old", B: "old", C: "old" }, annotations: {} });
  expect(contest.undone(changes).keys).toEqual(["A"]);
});

test("repairs are free at first, then spaced up to a minute, and forgiven after a calm", () => {
  const contest = new Contest();
  const waits = [];
  let now = 0;
  while (waits.length < 11) {
    waits.push(contest.waitMs(now) / 1000);
    now += contest.waitMs(now);
    contest.repaired(now);
  }
  expect(waits).toEqual([0, 0, 0, 1, 2, 4, 8, 16, 32, 60, 60]);
  expect(contest.waitMs(now + 60_000)).toBe(0);

  contest.warning = { reason: "Contested", message: "x" };
  contest.endIfCalm(now + contest.lapsesInMs(now));
  expect([contest.warning, contest.isFight]).toEqual([undefined, false]);
});
