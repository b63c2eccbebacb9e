import { entriesOf, secretRef } from "../../runtime/custom-inspection.ts";
import type { Inspector } from "../../runtime/inspection.ts";
import { KINDS, NopOperator } from "./kinds.ts";
import { PREDECESSOR } from "./predecessor.ts";
import { secretNamesOf } from "./release/credentials.ts";

export const INSPECTOR: Inspector = {
  kinds: KINDS,
  entries: (view, namespace) =>
    entriesOf(NopOperator, view, namespace, ({ metadata, spec }) => ({
      needs: spec.operators
        .flatMap(secretNamesOf)
        .map((name) => ({ from: secretRef(metadata.namespace, name) })),
    })),
  predecessor: PREDECESSOR,
};
