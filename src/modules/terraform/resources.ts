import type { Resource } from "../../kube/kind.ts";

export const TERRAFORM_MODULE: Resource = {
  group: "chandler.dev",
  version: "v1alpha1",
  kind: "TerraformModule",
  plural: "terraformmodules",
};
export const SIMPLE_RESOURCE: Resource = {
  group: "infra.opr8r",
  version: "v1alpha1",
  kind: "SimpleResource",
  plural: "simpleresources",
};
