import * as z from "zod";
import { DURATION } from "../../formats/duration.ts";
import {
  CommonSpec,
  CommonStatus,
  type CustomKind,
  defineKind,
} from "../../runtime/resource/definition.ts";
import { CHART_FIELDS } from "./chart-spec.ts";
import { DEFAULT_ACCOUNT, NOP_OPERATOR } from "./resources.ts";

const MAX_ENTRIES = 200;

const text = (description: string): z.ZodOptional<z.ZodString> =>
  z.string().optional().describe(description);
const duration = (description: string): z.ZodOptional<z.ZodString> =>
  z.string().regex(DURATION).optional().describe(description);

export const Prune = z.enum(["Safe", "All", "None"]);
export type Prune = z.infer<typeof Prune>;

const Index = z.object({
  url: z
    .string()
    .describe("The URL of the list of versions, or an oci:// repository, whose tags are the list."),
  range: z.string().describe("The versions to follow, such as ~1.2.0 or >=1.2 <3."),
  interval: duration("How often to read the index. Default: 10m."),
});
export type Index = z.infer<typeof Index>;

const IgnoreRule = z.object({
  group: text("Only objects of this API group. Default: any."),
  kind: text("Only objects of this kind. Default: any."),
  namespace: text("Only objects in this namespace. Default: any."),
  name: text("Only objects of this name. Default: any."),
  jsonPointers: z
    .array(z.string().regex(/^\//))
    .describe("Fields of the manifest, such as /spec/replicas. * matches any key or index."),
});
export type IgnoreRule = z.infer<typeof IgnoreRule>;

export const ChannelSpec = z
  .object({
    name: z.string().describe("The channel's name, as used in the status and in dependsOn."),
    version: text(
      "The version of the release at url, or of the chart. Semver decides whether a change of version needs approval.",
    ),
    url: text(
      "A tar.gz, tar, zip, YAML or JSON file over HTTP or HTTPS, or an oci:// artifact, whose tag is by default the version.",
    ),
    ...CHART_FIELDS,
    index: Index.optional().describe("Follow an index of versions, in place of url and version."),
    replicas: z
      .int()
      .optional()
      .describe("The replica count for every Deployment that no autoscaler manages."),
    sha256: text("The SHA-256 that the download must have, in hex."),
    path: text("The folder or file in the archive to read. Default: all of it."),
    namespace: text("The namespace for objects that name none. Default: the NopOperator's."),
    credentialsSecretName: text(
      'A Secret in this namespace with "token", "username" and "password", or ".dockerconfigjson".',
    ),
    caBundle: text("PEM certificates to trust for downloads, in addition to the system's."),
    caSecretName: text(
      'A Secret in this namespace whose key "ca.crt" has PEM certificates to trust.',
    ),
    dependsOn: z
      .array(z.string())
      .optional()
      .describe("Entries that must be healthy before this one installs or upgrades."),
    approvedVersion: text("A version that may be installed although the change to it is breaking."),
    healthTimeout: duration("How long a release may take to become healthy. Default: 10m."),
    rollback: z
      .boolean()
      .optional()
      .describe("Return to the last healthy release after healthTimeout. Default: true."),
    prune: Prune.optional().describe(
      "Which objects are deleted once the release no longer has them. Safe, the default, keeps CRDs, Namespaces, " +
        "PersistentVolumeClaims and PersistentVolumes.",
    ),
    recreate: z
      .boolean()
      .optional()
      .describe("Delete and recreate an object if an immutable field has to change."),
    ignoreDifferences: z
      .array(IgnoreRule)
      .optional()
      .describe(
        "Fields that others may change. They are set again only when a release changes them.",
      ),
    adopt: z
      .boolean()
      .optional()
      .describe(
        "Adopt objects that exist already, unless another channel owns them, and a chart's Helm release.",
      ),
  })
  .meta({
    "x-kubernetes-validations": [
      {
        rule: "has(self.chart) || (has(self.index) ? !has(self.url) && !has(self.version) && !has(self.sha256) : has(self.url) && has(self.version))",
        message:
          "give url and version, or else index with no url, version or sha256, or else chart",
      },
      {
        rule: "!has(self.chart) || !has(self.url) && !has(self.index) && has(self.version) != has(self.chart.range)",
        message: "with chart, give either version or chart.range, and no url or index",
      },
    ],
  });
export type ChannelSpec = z.infer<typeof ChannelSpec>;

export const NopSpec = CommonSpec.extend({
  operators: z
    .array(ChannelSpec)
    .max(MAX_ENTRIES)
    .describe("The channels. Each is synced independently."),
  serviceAccountName: z
    .string()
    .default(DEFAULT_ACCOUNT)
    .describe(
      `The ServiceAccount in this namespace that is impersonated to apply releases. Default: ${DEFAULT_ACCOUNT}.`,
    ),
  deletionPolicy: z
    .enum(["Delete", "Retain"])
    .optional()
    .describe(
      "What deleting this object, or an entry, does to what it installed. Unset, it deletes what " +
        "it created (unless the operator's settings say Retain) and retains what it adopted.",
    ),
});
export type NopSpec = z.infer<typeof NopSpec>;

/** A release as it was downloaded and stored. */
export const Artifact = z.object({
  version: z.string(),
  digest: z.string().describe("A hash of the release's objects, however they were packed."),
  chart: text("A hash of the chart's files, if the release is a chart."),
  unpatched: text("The digest of a release that is no chart, before its patches and images."),
  ociDigest: text("The digest of the OCI manifest that it was pulled by."),
  source: z.string().describe("A hash of the URL, path and checksum that it was downloaded with."),
  retry: z
    .string()
    .optional()
    .describe("The value of chandler.dev/reconcile-at at the time of the download."),
});
export type Artifact = z.infer<typeof Artifact>;

/** What tells one release from another. */
export const ReleaseId = Artifact.omit({ source: true, retry: true });
export type ReleaseId = z.infer<typeof ReleaseId>;

/** A release, and the other inputs that decide which objects are applied. */
export const Revision = ReleaseId.extend({
  namespace: z.string(),
  replicas: z.int().optional(),
});
export type Revision = z.infer<typeof Revision>;

const AttemptedRevision = Revision.extend({
  since: z.string().describe("When healthTimeout started to count."),
  isApplied: z.boolean().optional(),
  isRollback: z.boolean().optional(),
  isUpgrade: z.boolean().optional(),
});
export type AttemptedRevision = z.infer<typeof AttemptedRevision>;

export const InventoryEntry = z.object({
  apiVersion: z.string(),
  kind: z.string(),
  namespace: z.string().optional(),
  name: z.string(),
  origin: z
    .enum(["Adopted", "Borrowed", "Helm"])
    .optional()
    .describe(
      "Unset if the channel created the object. Borrowed marks an existing Namespace, which is neither changed nor deleted. Helm marks an object of an adopted Helm release.",
    ),
  revision: z
    .string()
    .optional()
    .describe("A hash of the revision that was last applied to the object."),
  fields: z
    .string()
    .optional()
    .describe("A hash of the fields that the channel managed after that apply."),
  ignored: z
    .string()
    .optional()
    .describe("A hash of the ignoreDifferences pointers at that apply."),
  hasFailed: z
    .boolean()
    .optional()
    .describe("The object is a Job that had failed when it was last seen."),
});
export type InventoryEntry = z.infer<typeof InventoryEntry>;

const HistoryEntry = ReleaseId.extend({
  outcome: z.enum(["Healthy", "Failed", "Superseded", "RolledBackTo"]),
  time: z.string(),
});
export type HistoryEntry = z.infer<typeof HistoryEntry>;

const HookRun = z.object({
  id: z.string().describe("Marks the objects that this run of the hooks has created."),
  operation: z.enum(["install", "upgrade", "rollback", "delete"]),
  finishesInstall: z
    .boolean()
    .optional()
    .describe(
      "An upgrade that ends with the post-install hooks, since they have not succeeded yet.",
    ),
  phase: z.enum(["pre", "apply", "post", "done"]),
  done: z.int().describe("How many hooks of this phase have succeeded."),
  doneBeforeRetry: z.int().optional().describe("Jobs and Pods among so many are not run again."),
  isBetweenHooks: z.boolean().optional().describe("A hook has just succeeded."),
  running: z
    .object({ name: z.string(), uid: z.string(), since: z.string() })
    .optional()
    .describe("The hook that is awaited."),
  failure: z
    .object({
      cause: z.string(),
      retry: z.string().optional(),
      isCleanedUp: z.boolean().optional(),
    })
    .optional(),
});
export type HookRun = z.infer<typeof HookRun>;

const AdoptedRelease = z.object({
  name: z.string(),
  namespace: z.string().describe("Where Helm's records are."),
  revision: z.int().describe("Helm's newest revision at the time."),
  isTakenOver: z.boolean().optional().describe("Helm no longer sees its records."),
});
export type AdoptedRelease = z.infer<typeof AdoptedRelease>;

const lines = (description: string): z.ZodOptional<z.ZodArray<z.ZodString>> =>
  z.array(z.string()).optional().describe(description);

export const ChannelStatus = z.object({
  name: z.string(),
  occurrence: z
    .int()
    .optional()
    .describe("Numbers the further entries with the same name, starting at 2."),
  ready: z.boolean(),
  state: z.enum(["Ready", "Waiting", "Failing", "Stalled"]),
  reason: z.string(),
  message: z.string(),
  version: z.string().optional().describe("The last version that was healthy."),
  warnings: lines("Problems with the release that did not stop it from being applied."),
  missingRights: lines("The RBAC permissions that the ServiceAccount lacks."),
  awaitingApproval: z.string().optional().describe("The id that chandler approve takes."),
  history: z.array(HistoryEntry).optional().describe("The last ten releases, newest first."),
  published: Artifact.optional().describe(
    "The release that the entry names, before it is rendered or patched. Unset if it needs neither.",
  ),
  offered: Artifact.optional().describe("The release that the entry names."),
  movedTo: text("The digest that the release's OCI tag has now, if that is not ociDigest."),
  hooks: HookRun.optional().describe("How far the Helm hooks of an attempt or an uninstall are."),
  helmRelease: AdoptedRelease.optional().describe("The Helm release that the channel adopted."),
  isTakeOver: z
    .boolean()
    .optional()
    .describe("The offered chart was found running, so it is rendered as an upgrade."),
  attempt: AttemptedRevision.optional().describe(
    "The release that is being applied, until it is healthy.",
  ),
  installed: Revision.optional().describe("The last release that was healthy."),
  failed: Revision.extend({
    retry: z.string().optional(),
    cause: z.string(),
    isHookFailure: z.boolean().optional(),
  })
    .optional()
    .describe("The release that was rolled back. It is not retried automatically."),
  inventory: z
    .array(InventoryEntry)
    .optional()
    .describe("Every object that the channel may have created or adopted."),
  wanted: lines("Objects of the entry's release that another channel owns."),
  ignoredReplicas: z
    .int()
    .optional()
    .describe(
      "The value of replicas at the take-over from nop-operator. It has no effect until it is changed.",
    ),
  dependsOn: lines("Copied from the entry, for use after the entry has been removed."),
  prune: Prune.optional().describe(
    "Copied from the entry, for use after the entry has been removed.",
  ),
  noHooks: z
    .boolean()
    .optional()
    .describe("Copied from the entry, for use after the entry has been removed."),
  edit: z
    .object({ generation: z.int(), time: z.string() })
    .optional()
    .describe("When the entry was last changed."),
  unprunedSince: z
    .int()
    .optional()
    .describe("The generation of the first edit whose dropped objects are still to be pruned."),
  observed: z.string().optional().describe("A hash of the entry that this status describes."),
});
export type ChannelStatus = z.infer<typeof ChannelStatus>;

export const NopStatus = CommonStatus.extend({
  operators: z.array(ChannelStatus).optional().describe("The status of each entry."),
  isOrphaning: z
    .boolean()
    .optional()
    .describe("The NopOperator was deleted with --cascade=orphan."),
  channels: z.string().optional().describe("How many channels are ready, such as 2/3."),
});
export type NopStatus = z.infer<typeof NopStatus>;

export const NopOperator: CustomKind<NopSpec, NopStatus> = defineKind({
  ...NOP_OPERATOR,
  isPrivileged: true,
  description: "Other operators, each installed and upgraded from a release channel.",
  shortNames: ["nop"],
  columns: [{ name: "channels", type: "string", jsonPath: ".status.channels" }],
  spec: NopSpec,
  status: NopStatus,
  deriveStatus(status) {
    const { operators = [] } = status;
    status.channels = `${operators.filter(({ ready }) => ready).length}/${operators.length}`;
  },
});

export const KINDS: readonly CustomKind[] = [NopOperator];
