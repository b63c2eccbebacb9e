import { setTimeout } from "node:timers/promises";

const MAX_RETRY_AFTER_MS = 15 * 60_000;

export interface Backoff {
  readonly firstMs: number;
  readonly maxMs: number;
}

/** The wait after the nth failure in a row, counted from 1. */
export function backoffMs({ firstMs, maxMs }: Backoff, failures: number): number {
  return Math.min(firstMs * 2 ** (failures - 1), maxMs);
}

/** Up to a fifth longer, so that clients that failed together do not return together. */
export function jittered(ms: number): number {
  return ms * (1 + Math.random() / 5);
}

/** The wait that a `Retry-After` header asks for, in either of its forms, within reason. */
export function retryAfterMs(header: string | undefined, now = Date.now()): number | undefined {
  if (!header) return undefined;
  const ms = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - now;
  return Number.isNaN(ms) ? undefined : Math.min(Math.max(ms, 0), MAX_RETRY_AFTER_MS);
}

/** Waits, and returns early when the signal aborts. */
export async function pause(ms: number, signal?: AbortSignal): Promise<void> {
  await setTimeout(ms, undefined, { signal }).catch(() => undefined);
}
