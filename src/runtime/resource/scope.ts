import { describeIssues, type JsonObject, type StringMap } from "../../formats/json.ts";
import { resourceName } from "../../kube/kind.ts";
import { mergePatch } from "../../kube/merge-patch.ts";
import type { Metadata } from "../../kube/object.ts";
import { RECONCILE_AT } from "../annotations.ts";
import type { ReconcileContext } from "../controller/reconciler.ts";
import type { EventInput } from "../events/correlator.ts";
import {
  effectiveSpec,
  isRetainPruned,
  POLICY_PRUNED,
  RETAINED_BY,
  retainedBy,
} from "../managed/retention.ts";
import {
  type Condition,
  type ReasonMessage,
  ReconcileError,
  stalled,
  truncateMessage,
  withCondition,
} from "./conditions.ts";
import type { CommonStatus, CustomKind, CustomObject } from "./definition.ts";

/** A custom object during one reconcile: its parsed spec, and the status that will be written. */
export class ResourceScope<Spec, Status extends CommonStatus> {
  /** Change it freely. It is written once, when the reconcile ends, and only if it differs. */
  readonly status: Status;
  /** Somebody has set `chandler.dev/reconcile-at` to a new value. */
  readonly isRetryRequested: boolean;
  /** The longest that the next reconcile may be delayed. */
  requeueAfterMs = Number.POSITIVE_INFINITY;
  private readonly isFirstReconcile: boolean;
  private parsedSpec: Spec | undefined;
  /** Events for conditions that have changed. They wait for the write, which may be refused. */
  private readonly pendingEvents = new Map<string, EventInput>();
  private readonly listeners: (() => void)[] = [];

  constructor(
    readonly kind: CustomKind<Spec, Status>,
    private object: CustomObject,
    private readonly context: ReconcileContext<unknown>,
    private readonly specOverrides: JsonObject = {},
  ) {
    const status = kind.status.safeParse(object.status);
    // Reading it as empty could lose the record of something that exists.
    if (!status.success) throw new Error(`The status is damaged: ${describeIssues(status.error)}.`);
    this.status = status.data;
    this.isFirstReconcile = !status.data.conditions;
    const requested = object.metadata.annotations[RECONCILE_AT];
    this.isRetryRequested =
      requested !== undefined && requested !== status.data.lastHandledReconcileAt;
  }

  get metadata(): Metadata {
    return this.object.metadata;
  }

  /** Stalls if it does not parse, as one that was stored under another CRD may not. */
  get spec(): Spec {
    if (this.parsedSpec) return this.parsedSpec;
    const spec = this.kind.spec.safeParse({ ...effectiveSpec(this.object), ...this.specOverrides });
    if (!spec.success) throw stalled("InvalidSpec", `Fix the spec: ${describeIssues(spec.error)}.`);
    this.parsedSpec = spec.data;
    return spec.data;
  }

  /** A command for a message, such as `kubectl -n shop annotate redis.example.com/cache`. */
  kubectl(verb: string): string {
    const { namespace, name } = this.metadata;
    return `kubectl -n ${namespace} ${verb} ${resourceName(this.kind)}/${name}`;
  }

  /** Sets Ready, and with it Reconciling or Stalled, as kstatus reads them. */
  setReady(state: ReconcileError | ReasonMessage): void {
    const problem = state instanceof ReconcileError ? state : undefined;
    // An object that is ready at its first reconcile has had no change to record.
    if (problem || !this.isFirstReconcile)
      this.announce("Ready", state, problem && problem.state !== "waiting" ? "Warning" : "Normal");
    this.setReadyWithoutEvent(state);
  }

  /** For a step that this same reconcile goes on from. */
  setReadyWithoutEvent(state: ReconcileError | ReasonMessage): void {
    const problem = state instanceof ReconcileError ? state : undefined;
    const isStalled = problem?.state === "stalled";
    this.set("Ready", problem ? "False" : "True", state);
    this.set("Reconciling", "True", isStalled ? undefined : problem);
    this.set("Stalled", "True", isStalled ? problem : undefined);
    this.status.observedGeneration = this.metadata.generation;
  }

  /** Sets or clears a condition that is present only while it is true. */
  setCondition(
    type: string,
    explanation: ReasonMessage | undefined,
    severity: EventInput["type"] = "Warning",
  ): void {
    if (explanation) this.announce(type, explanation, severity);
    this.set(type, "True", explanation);
  }

  /** Reconciles again after at most this long, however this reconcile ends. */
  requeueAfter(ms: number): void {
    this.requeueAfterMs = Math.min(this.requeueAfterMs, Math.max(1, ms));
  }

  /** For what others should do only once they can see the next write. */
  afterStatusPatch(listener: () => void): void {
    this.listeners.push(listener);
  }

  /** Writes the status now. A reconcile that has not seen the latest object ends here. */
  async patchStatus(): Promise<void> {
    this.kind.deriveStatus?.(this.status, this.metadata);
    const wanted: JsonObject = JSON.parse(JSON.stringify(this.status));
    const status = mergePatch(this.object.status, wanted);
    if (Object.keys(status).length > 0) {
      this.object = await this.context.patch(this.kind, this.object, { status }, "status");
    }
    if (Object.keys(mergePatch(this.object.status, wanted)).length > 0) {
      throw new Error(
        `The installed CRD ${resourceName(this.kind)} drops fields of the status that Chandler ` +
          "needs. Update it: chandler manifests --crds | kubectl apply -f -",
      );
    }
    for (const event of this.pendingEvents.values()) {
      const level = event.type === "Warning" ? "warn" : "info";
      this.context.log[level]({ reason: event.reason, detail: event.message }, "Status changed");
      this.context.event(event);
    }
    this.pendingEvents.clear();
    for (const listener of this.listeners.splice(0)) listener();
  }

  /** Adds a finalizer and annotations, with one write or none. */
  async ensureFinalizer(finalizer: string, annotations: StringMap = {}): Promise<void> {
    const { finalizers = [], annotations: present } = this.metadata;
    const isAnnotated = Object.entries(annotations).every(([name, text]) => present[name] === text);
    if (isAnnotated && finalizers.includes(finalizer)) return;
    await this.patchMetadata({ finalizers: [...new Set([...finalizers, finalizer])], annotations });
  }

  /** Records why the external resource is retained, where a narrower CRD cannot prune it. */
  async recordRetention(): Promise<void> {
    const { object, status } = this;
    const { deletionPolicy } = object.spec;
    const value = retainedBy(object, "origin" in status && status.origin === "Adopted");
    if (value !== object.metadata.annotations[RETAINED_BY]) {
      await this.patchMetadata({ annotations: { [RETAINED_BY]: value ?? null } });
    }
    status.observedDeletionPolicy = typeof deletionPolicy === "string" ? deletionPolicy : undefined;
    this.setCondition("Retained", isRetainPruned(object) ? POLICY_PRUNED : undefined);
  }

  async patchMetadata(metadata: object): Promise<void> {
    this.object = await this.context.patch(this.kind, this.object, { metadata });
  }

  private announce(
    type: string,
    { reason, message }: ReasonMessage,
    severity: EventInput["type"],
  ): void {
    const before = this.status.conditions?.find((condition) => condition.type === type);
    if (before?.reason === reason && before.message === truncateMessage(message)) return;
    this.pendingEvents.set(type, { type: severity, reason, message });
  }

  private set(type: string, status: Condition["status"], explanation?: ReasonMessage): void {
    const value = explanation && {
      status,
      reason: explanation.reason,
      message: explanation.message,
      observedGeneration: this.metadata.generation,
    };
    this.status.conditions = withCondition(this.status.conditions ?? [], type, value);
  }
}
