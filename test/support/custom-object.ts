import { expect } from "vitest";
import { apiVersionOf, pathOf } from "../../src/kube/kind.ts";

/** One object of a custom kind, as its user sees it. */
export class TestObject {
  constructor(cluster, resource, namespace, name) {
    Object.assign(this, { cluster, resource, namespace, name });
    this.path = pathOf(resource, { namespace, name });
  }

  create(spec, metadata = {}) {
    const { resource, namespace, name } = this;
    return this.cluster.call("POST", pathOf(resource, { namespace }), {
      apiVersion: apiVersionOf(resource),
      kind: resource.kind,
      metadata: { name, ...metadata },
      spec,
    });
  }

  /** Has it looked at again, and waits until it has been. */
  async recheck() {
    const value = crypto.randomUUID();
    await this.annotate("reconcile-at", value);
    await expect.poll(async () => (await this.status()).lastHandledReconcileAt).toBe(value);
  }

  get() {
    return this.cluster.call("GET", this.path);
  }

  async status() {
    return (await this.get()).status;
  }

  edit(spec) {
    return this.cluster.call("PATCH", this.path, { spec });
  }

  annotate(name, value = crypto.randomUUID()) {
    const metadata = { annotations: { [`chandler.dev/${name}`]: value } };
    return this.cluster.call("PATCH", this.path, { metadata });
  }

  setStatus(status) {
    return this.cluster.call("PATCH", `${this.path}/status`, { status });
  }

  delete() {
    return this.cluster.call("DELETE", this.path);
  }

  async condition(type = "Ready") {
    const { metadata, status } = await this.get();
    const isCurrent = ({ observedGeneration }) => observedGeneration === metadata.generation;
    return status.conditions?.filter(isCurrent).find((condition) => condition.type === type);
  }

  expectReason(reason, message = "", type = "Ready") {
    const expected = { reason, message: expect.stringContaining(message) };
    return expect.poll(() => this.condition(type)).toMatchObject(expected);
  }

  expectGone() {
    return expect.poll(() => this.get().catch(({ status }) => status)).toBe(404);
  }
}
