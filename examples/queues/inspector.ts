import { entriesOf } from "../../src/runtime/custom-inspection.ts";
import type { Inspector } from "../../src/runtime/inspection.ts";
import { KINDS, Queue } from "./kinds.ts";

export const INSPECTOR: Inspector = {
  kinds: KINDS,
  entries: (view, namespace) =>
    entriesOf(Queue, view, namespace, ({ spec }) => ({ publishes: spec.secretName })),
};
