import {
  AccountName,
  listOf,
  oneOf,
  type Setting,
  Text,
  wholeNumber,
} from "../../runtime/setting.ts";

export const TERRAFORM_SETTINGS = {
  executor: {
    key: "terraformExecutor",
    argument: "executor",
    description:
      "job, or local: a child process, which gives a module's author the operator's own rights. Default: job",
    schema: oneOf(["job", "local"]).default("job"),
  },
  image: {
    key: "terraformImage",
    argument: "image",
    description: "The image for Terraform Jobs, which is Chandler's own. Default: none",
    schema: Text.optional(),
  },
  engine: {
    key: "terraformEngine",
    argument: "program",
    description: "tofu or terraform, for an object that names neither. Default: tofu",
    schema: oneOf(["tofu", "terraform"]).default("tofu"),
  },
  maxRuns: {
    key: "terraformMaxRuns",
    argument: "count",
    description: "How many Terraform runs there may be at once. Default: 10",
    schema: wholeNumber(1, 10_000).default(10),
  },
  serviceAccounts: {
    key: "terraformServiceAccounts",
    argument: "a,ns/b",
    description:
      "Accounts that spec.runner.serviceAccountName may name, in any namespace or in one. Default: none",
    schema: listOf(AccountName).default([]),
  },
} satisfies Record<string, Setting<unknown>>;
