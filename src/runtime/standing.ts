import * as z from "zod";
import { describeSlips, slipsIn, UNKNOWN_ANNOTATION } from "./annotations.ts";
import { Condition, type Explanation } from "./conditions.ts";
import type { CustomObject } from "./custom-kind.ts";

/** Worst first. Up to Waiting, an object is not what it should be. */
export const STATES = ["Stalled", "Failing", "Waiting", "Warning", "Suspended", "Ready"] as const;
export type State = (typeof STATES)[number];

/** How an object stands, in the terms of `chandler status` and of the metrics. */
export interface Standing extends Explanation {
  readonly state: State;
}

const Conditions = z.array(Condition.partial({ lastTransitionTime: true })).catch([]);
const READINESS = ["Ready", "Reconciling", "Stalled", "Suspended"];

export function isUnwell(state: State): boolean {
  return STATES.indexOf(state) <= STATES.indexOf("Waiting");
}

/** For an object that the operator has not dealt with as it is now. */
export function unseen(what: string): Standing {
  const message = `The operator has yet to ${what}. If this lasts, run: chandler doctor`;
  return { state: "Waiting", reason: "Pending", message };
}

export function standingOf({ metadata, status }: CustomObject): Standing {
  const conditions = Conditions.parse(status.conditions);
  const ready = conditions.find(({ type }) => type === "Ready");
  if (!ready || ready.observedGeneration !== metadata.generation) {
    return unseen(metadata.deletionTimestamp ? "act on its deletion" : "act on its spec");
  }
  const flags = conditions.filter((condition) => condition.status === "True");
  const suspended = flags.find(({ type }) => type === "Suspended");
  if (suspended)
    return { state: "Suspended", reason: suspended.reason, message: suspended.message };

  const { reason, message } = ready;
  if (ready.status !== "True") {
    if (flags.some(({ type }) => type === "Stalled")) return { state: "Stalled", reason, message };
    return {
      state: /Failed|Unreachable|Error/.test(reason) ? "Failing" : "Waiting",
      reason,
      message,
    };
  }
  const slips = describeSlips(slipsIn(metadata.annotations, "custom object"));
  if (slips) return { state: "Warning", reason: UNKNOWN_ANNOTATION, message: slips };
  const flag = flags.find(({ type }) => !READINESS.includes(type));
  if (flag) return { state: "Warning", reason: flag.type, message: flag.message };
  return { state: "Ready", reason, message };
}
