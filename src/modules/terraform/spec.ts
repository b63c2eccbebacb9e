import * as z from "zod";
import { DURATION } from "../../formats/duration.ts";
import { ManagedSpec } from "../../runtime/managed/external-client.ts";
import { Approval, DriftPolicy, Engine } from "./state/run-request.ts";

const Strings = z.record(z.string(), z.string());
const Duration = z.string().max(30).regex(DURATION);
const Named = z.object({ name: z.string().describe("The name of an object in this namespace.") });

function exactlyOneOf(...fields: string[]): z.core.GlobalMeta {
  const rule = `[${fields.map((field) => `has(self.${field})`).join(", ")}].exists_one(set, set)`;
  return {
    "x-kubernetes-validations": [{ rule, message: `set exactly one of ${fields.join(", ")}` }],
  };
}

export const TerraformCommonSpec = ManagedSpec.extend({
  adopt: z
    .string()
    .optional()
    .describe(
      "The name of an existing state Secret to adopt, such as one that a deleted object retained.",
    ),
});
export type TerraformCommonSpec = z.infer<typeof TerraformCommonSpec>;

const SourceSpec = z
  .object({
    inline: Strings.optional().describe("Files by name, such as main.tf or modules/db/main.tf."),
    configMapRef: Named.optional().describe("A ConfigMap whose keys are the files."),
    git: z
      .object({
        url: z.string().trim().describe("The repository's URL: https, http, ssh or git."),
        ref: z
          .string()
          .trim()
          .optional()
          .describe("A branch, a tag or a commit id. Default: HEAD."),
        secretRef: Named.optional().describe(
          "A Secret with username and password, or identity and known_hosts.",
        ),
      })
      .optional()
      .describe("A git repository. Its submodules are fetched too."),
    archive: z
      .object({
        url: z
          .string()
          .trim()
          .describe("The archive's URL: https, http, or oci://HOST/REPOSITORY:TAG."),
        secretRef: Named.optional().describe(
          "For oci://, a Secret with username and password, or of type kubernetes.io/dockerconfigjson.",
        ),
        plainHttp: z.boolean().optional().describe("For oci://, reach the registry without TLS."),
        sha256: z
          .string()
          .trim()
          .toLowerCase()
          .optional()
          .describe("The archive's SHA-256. Any other content is refused."),
      })
      .optional()
      .describe("A tar, tar.gz or zip archive."),
    path: z
      .string()
      .trim()
      .optional()
      .describe("The module's folder in the source. Default: the source's root."),
  })
  .meta(exactlyOneOf("inline", "configMapRef", "git", "archive"));
export type SourceSpec = z.infer<typeof SourceSpec>;

const ValuesFrom = z.object({
  secretRef: z
    .object({
      name: z.string().describe("The Secret's name."),
      namespace: z
        .string()
        .optional()
        .describe(
          "The Secret's namespace. A Secret in another namespace needs chandler.dev/share-with.",
        ),
    })
    .optional()
    .describe("A Secret to read."),
  configMapRef: Named.optional().describe("A ConfigMap to read."),
  keys: Strings.optional().describe(
    "A map from each variable to the key that has its value. Default: every key, under its own name.",
  ),
});
const VarsFrom = ValuesFrom.extend({
  json: z
    .array(z.string())
    .optional()
    .describe("The variables whose text is JSON, such as a list."),
});
export type VarsFrom = z.infer<typeof VarsFrom>;
const ONE_REFERENCE = exactlyOneOf("secretRef", "configMapRef");

const Quantities = z
  .record(z.string(), z.unknown())
  .meta({ "x-kubernetes-preserve-unknown-fields": true });

const Toleration = z.object({
  key: z.string().optional().describe("The taint's key. Empty, with Exists, matches every taint."),
  operator: z.enum(["Equal", "Exists"]).optional().describe("Default: Equal."),
  value: z.string().optional().describe("The taint's value."),
  effect: z
    .enum(["", "NoSchedule", "PreferNoSchedule", "NoExecute"])
    .optional()
    .describe("The taint's effect. Default: any."),
  tolerationSeconds: z.int().optional().describe("How long to tolerate a NoExecute taint."),
});

const RunnerSpec = z.object({
  image: z
    .string()
    .optional()
    .describe(
      "The image for the Job. It must have chandler and test on PATH. Default: --terraform-image.",
    ),
  engine: Engine.optional().describe("The program to run. Default: --terraform-engine."),
  resources: z
    .object({
      requests: Quantities.optional().describe("The runner container's resource requests."),
      limits: Quantities.optional().describe(
        "The runner container's resource limits. ephemeral-storage also sizes the scratch volume, which is 5Gi by default.",
      ),
    })
    .optional(),
  timeout: Duration.optional().describe(
    "How long a run may take before it is interrupted. Default: 30m.",
  ),
  serviceAccountName: z
    .string()
    .optional()
    .describe(
      "The ServiceAccount to run as, for example for a workload identity. It must be listed in --terraform-service-accounts.",
    ),
  nodeSelector: Strings.optional().describe("The labels that the pod's node must have."),
  tolerations: z
    .array(Toleration)
    .max(50)
    .optional()
    .describe("The taints that the pod tolerates."),
  labels: Strings.optional().describe("Further labels for the pod."),
  annotations: Strings.optional().describe("Further annotations for the pod."),
  imagePullSecrets: z
    .array(Named)
    .max(20)
    .optional()
    .describe("Secrets with credentials for the image's registry."),
});
export type RunnerSpec = z.infer<typeof RunnerSpec>;

export const ModuleSpec = TerraformCommonSpec.extend({
  source: SourceSpec,
  vars: z
    .record(z.string(), z.unknown())
    .meta({ "x-kubernetes-preserve-unknown-fields": true })
    .optional()
    .describe("Variables that the module declares, of any type. These override varsFrom."),
  varsFrom: z
    .array(VarsFrom.meta(ONE_REFERENCE))
    .max(100)
    .optional()
    .describe(
      "Secrets and ConfigMaps to read variables from. A later entry overrides an earlier one.",
    ),
  env: Strings.optional().describe("Environment variables. These override envFrom."),
  envFrom: z
    .array(ValuesFrom.meta(ONE_REFERENCE))
    .max(100)
    .optional()
    .describe(
      "Secrets and ConfigMaps to read environment variables from, such as providers' credentials. A later entry overrides an earlier one.",
    ),
  approval: Approval.optional().describe(
    "Which plans are applied without approval: none (Manual), all (Auto), or those that only create, update, move and import (NonDestructive, the default).",
  ),
  drift: z
    .object({
      interval: Duration.optional().describe("How often to plan again. Default: 1h."),
      policy: DriftPolicy.optional().describe(
        "What to do about drift: Report it, Correct it (subject to spec.approval), or Ignore it. Default: Report.",
      ),
    })
    .optional(),
  outputs: z
    .object({
      secretName: z
        .string()
        .optional()
        .describe("The Secret for the outputs. Default: <name>-outputs."),
      keys: Strings.optional().describe(
        "A map from each key of the Secret to the output that has its value. Default: every output, under its own name.",
      ),
    })
    .optional(),
  state: z
    .object({
      secretName: z
        .string()
        .max(240)
        .optional()
        .describe(
          "The Secret for the state. It cannot change once the state exists. Default: <name>-tfstate.",
        ),
      backend: z
        .enum(["Secret", "Module"])
        .optional()
        .describe(
          "Where the state is stored: in a Secret (the default), or in the backend that the Module declares.",
        ),
    })
    .optional(),
  runner: RunnerSpec.optional(),
});
export type ModuleSpec = z.infer<typeof ModuleSpec>;

// opr8r stored objects with no spec, and those must still parse, to be deleted.
export const SimpleSpec = TerraformCommonSpec.extend({
  length: z.int().min(1).max(100).optional().describe("The length of the random string."),
  prefix: z
    .string()
    .optional()
    .describe("The text before the random string in the key prefixed_value."),
  vars: Strings.optional().describe(
    'special, upper, lower and numeric: each is on if absent or exactly "true".',
  ),
  exposeValue: z
    .boolean()
    .optional()
    .describe(
      "Show the string in status.randomValue, where anyone who can read this object sees it.",
    ),
}).meta({ required: ["length"] });
export type SimpleSpec = z.infer<typeof SimpleSpec>;
