import { entriesOf, type Neighbourhood, type Parsed } from "../../runtime/custom-inspection.ts";
import type { Inspector } from "../../runtime/inspection.ts";
import { KINDS, SimpleResource, TerraformModule } from "./kinds.ts";
import { PREDECESSOR } from "./predecessor.ts";
import { SIMPLE_BLUEPRINT } from "./simple/blueprint.ts";
import type { ModuleSpec, VarsFrom } from "./specs.ts";
import type { RunnableStatus } from "./statuses.ts";
import { MODULE_BLUEPRINT } from "./terraform-module.ts";

export const INSPECTOR: Inspector = {
  kinds: KINDS,
  entries: async (view, namespace) => [
    ...(await entriesOf(TerraformModule, view, namespace, aroundModule)),
    ...(await entriesOf(SimpleResource, view, namespace, ({ metadata, spec }) => ({
      publishes: SIMPLE_BLUEPRINT.optionsOf(metadata.name, spec).outputsSecret,
    }))),
  ],
  predecessor: PREDECESSOR,
};

function aroundModule({
  metadata,
  spec,
  status,
}: Parsed<ModuleSpec, RunnableStatus>): Neighbourhood {
  const { source, varsFrom = [], envFrom = [] } = spec;
  const references: VarsFrom[] = [source, source.git ?? {}, ...varsFrom, ...envFrom];
  const needs = references.flatMap(({ secretRef, configMapRef, keys }) => {
    const { name } = secretRef ?? configMapRef ?? {};
    const namespace = secretRef?.namespace || metadata.namespace;
    if (!name) return [];
    const from = { kind: secretRef ? "Secret" : "ConfigMap", namespace, name };
    return { from, keys: keys && Object.values(keys) };
  });
  const hasNoOutputs = status?.lastApplied && !status.outputs?.length;
  const { outputsSecret } = MODULE_BLUEPRINT.optionsOf(metadata.name, spec);
  return { needs, publishes: hasNoOutputs ? undefined : outputsSecret };
}
