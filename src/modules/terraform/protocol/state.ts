import * as z from "zod";
import { tryParseJson } from "../../../formats/json.ts";
import type { StateSummary } from "./ledger.ts";

const State = z.object({
  version: z.literal(4),
  lineage: z.string().max(100),
  serial: z.int(),
  resources: z.array(z.object({ mode: z.string(), instances: z.array(z.unknown()) })).default([]),
});

/** Undefined unless it is a state in the clear. OpenTofu can encrypt one. */
export function summaryOf(state: Buffer): StateSummary | undefined {
  const parsed = State.safeParse(tryParseJson(state.toString())).data;
  if (!parsed) return undefined;
  const managed = parsed.resources.filter(({ mode }) => mode === "managed");
  const resources = managed.reduce((sum, { instances }) => sum + instances.length, 0);
  return { lineage: parsed.lineage, serial: parsed.serial, resources, bytes: state.length };
}
