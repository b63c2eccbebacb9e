import { UserError } from "../formats/user-error.ts";
import { pause } from "../net/backoff.ts";

/** Polls until the check passes. A check that throws has not passed yet. */
export async function waitUntil(what: string, check: () => Promise<unknown>): Promise<void> {
  const deadline = performance.now() + 120_000;
  while (!(await check().catch(() => false))) {
    if (performance.now() > deadline) throw new UserError(`Gave up waiting until ${what}.`);
    await pause(100);
  }
}
