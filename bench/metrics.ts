import type { LocalOperator } from "../src/dev/local-operator.ts";

export const PASSES = /^controller_runtime_reconcile_total.* (\S+)$/gm;
export const BUSY = /^(?:workqueue_depth|controller_runtime_active_workers).* (\S+)$/gm;
export const WRITES = /^rest_client_requests_total.*method="(?!GET).* (\S+)$/gm;
export const REQUESTS = /^chandler_remote_requests_total.* (\S+)$/gm;

/** The sum of an operator's series that match. */
export async function total(operator: LocalOperator, series: RegExp): Promise<number> {
  const metrics = await (await fetch(`${await operator.url()}/metrics`)).text();
  return [...metrics.matchAll(series)].reduce((sum, [, value]) => sum + Number(value), 0);
}
