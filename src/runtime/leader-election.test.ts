import { expect, onTestFinished, test, vi } from "vitest";
import { LeaderElector } from "./leader-election.ts";

/** A leader on a clock that only the test moves. `onWrite` runs while a write of the Lease is on its way. */
async function leader(durationSeconds, onWrite) {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => vi.useRealTimers());
  const write = async (_kind, _name, { spec }) => {
    onWrite();
    return { metadata: { resourceVersion: "1" }, spec };
  };
  const client = { get: async () => undefined, create: write, patch: write };
  const log = { child: () => log, info() {} };
  const options = { lease: { namespace: "ns", name: "lead" }, durationSeconds };
  const elector = new LeaderElector(client, options, log);
  expect(await elector.tryToAcquire()).toBe(true);
  return elector;
}

test("a renewal whose reply is read after the deadline does not restore the leadership", async () => {
  const stop = new AbortController();
  let writes = 0;
  const elector = await leader(1, () => {
    vi.advanceTimersByTime(400);
    if (++writes === 2) stop.abort();
  });
  await expect(elector.hold(stop.signal)).rejects.toThrow("it was not renewed in time");
});

test("a leader keeps the Lease while each write takes 4.5 s of its deadline of 10", async () => {
  const stop = new AbortController();
  let writes = 0;
  const elector = await leader(15, () => {
    vi.advanceTimersByTime(4500);
    if (++writes === 3) stop.abort();
  });
  // The waits between renewals are real, and the clock follows them.
  const ticking = setInterval(() => vi.advanceTimersByTime(250), 250);
  onTestFinished(() => clearInterval(ticking));
  await elector.hold(stop.signal);
  expect([writes, elector.isLeading]).toEqual([3, true]);
});
