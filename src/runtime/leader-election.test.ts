import { expect, onTestFinished, test, vi } from "vitest";
import { LeaderElector } from "./leader-election.ts";

test("a renewal whose reply is read after the deadline does not restore the leadership", async () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => vi.useRealTimers());
  const stored = (_kind, _name, { spec }) => ({ metadata: { resourceVersion: "1" }, spec });
  const stop = new AbortController();
  const client = {
    get: async () => undefined,
    create: async (...args) => stored(...args),
    async patch(...args) {
      vi.advanceTimersByTime(400);
      stop.abort();
      return stored(...args);
    },
  };
  const log = { child: () => log, info() {} };
  const options = { lease: { namespace: "ns", name: "lead" }, durationSeconds: 1 };
  const elector = new LeaderElector(client, options, log);
  expect(await elector.tryToAcquire()).toBe(true);
  vi.advanceTimersByTime(400);
  await expect(elector.hold(stop.signal)).rejects.toThrow("it was not renewed in time");
});
