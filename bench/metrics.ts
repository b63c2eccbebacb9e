import type { LocalOperator } from "../src/dev/local-operator.ts";

export const PASSES = /^controller_runtime_reconcile_total.* (\S+)$/gm;
export const BUSY = /^(?:workqueue_depth|controller_runtime_active_workers).* (\S+)$/gm;
export const WRITES = /^rest_client_requests_total.*method="(?!GET).* (\S+)$/gm;
export const REQUESTS = /^chandler_remote_requests_total.* (\S+)$/gm;
export const ROLLS_DONE = /^chandler_rolls_finished_total\{result="Done"\} (\S+)$/gm;

/** The sum of an operator's series that match. */
export async function total(operator: LocalOperator, series: RegExp): Promise<number> {
  return sumIn(await scrape(operator), series);
}

export async function scrape(operator: LocalOperator): Promise<string> {
  const reply = await fetch(`${await operator.url()}/metrics`).catch(() => {
    throw operator.failure("does not answer");
  });
  return reply.text();
}

export function sumIn(metrics: string, series: RegExp): number {
  return [...metrics.matchAll(series)].reduce((sum, [, value]) => sum + Number(value), 0);
}

export function countReady(operator: LocalOperator, kind: string): Promise<number> {
  return total(operator, readySeries(kind));
}

export function readySeries(kind: string): RegExp {
  return new RegExp(`^chandler_objects\\{kind="${kind}",state="Ready"\\} (\\S+)$`, "gm");
}
