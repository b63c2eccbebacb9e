import { join } from "node:path";
import { beforeAll, expect, onTestFinished } from "vitest";
import { CleverCloudSimulator } from "../../src/dev/clever-cloud/simulator.ts";
import { installCrds } from "../../src/dev/local-operator.ts";
import { pathOf } from "../../src/kube/kind.ts";
import { PRODUCTS } from "../../src/modules/clevercloud/products.ts";
import { MODULES } from "../../src/operator/modules.ts";
import { useCluster } from "./cluster.ts";
import { scratch } from "./scratch.ts";

export const POSTGRES = {
  instance: { region: "par", plan: "xs_sml" },
  options: { version: 15, encryption: false },
};

/** The same, as Clever Cloud's API takes it. */
export const POSTGRES_ORDER = {
  providerId: "postgresql-addon",
  plan: "plan_pg-xs_sml",
  region: "par",
  options: { version: "15" },
};

export function useClusterWithCrds(options = {}) {
  const cluster = useCluster(options);
  beforeAll(() => installCrds(cluster.plane, MODULES));
  return cluster;
}

/** A namespace and a simulator with one account, for the length of a test. */
export async function shop(cluster, whenDone = onTestFinished) {
  const simulator = await CleverCloudSimulator.start();
  whenDone(() => simulator.stop());
  const result = new Shop(cluster, await cluster.namespace(), simulator, whenDone);
  await simulator.writeConfig(result.config, result.account);
  return result;
}

class Shop {
  /** What the simulator was asked. */
  requests = [];
  fault = (_request, serve) => serve();

  constructor(cluster, ns, simulator, whenDone) {
    Object.assign(this, { cluster, ns, simulator, whenDone });
    this.account = simulator.accounts.add();
    this.config = join(scratch({}, whenDone), "config.json");
    simulator.intercept = (request, serve) => {
      this.requests.push(request);
      return this.fault(request, serve);
    };
  }

  kubeconfig() {
    return this.ns.account(["secrets", "clevercloud"]);
  }

  async start(args = [], kubeconfig = undefined) {
    const flags = [
      "-n",
      this.ns.name,
      "--no-leader-elect",
      "--list-lag-seconds=1",
      "--config",
      this.config,
    ];
    const account = kubeconfig ?? (await this.kubeconfig());
    this.operator = this.cluster.spawnOperator(account, [...flags, ...args], this.whenDone);
    await this.operator.url();
    return this;
  }

  /** The add-ons that exist, by the simulator's own records. */
  addons() {
    return [...this.simulator.api.addons.values()].filter(({ deletedAt }) => !deletedAt);
  }

  /** Makes an add-on behind the operator's back. */
  existing(name, order = POSTGRES_ORDER) {
    return this.simulator.api.add(this.account.organisation, { ...order, name });
  }

  count(pattern) {
    return this.requests.filter((request) => pattern.test(request)).length;
  }

  object(name = "db", kind = "PostgreSql", ns = this.ns) {
    return new AddonObject(
      this,
      PRODUCTS.find((product) => product.kind === kind),
      ns.name,
      name,
    );
  }

  /** Creates a PostgreSql, and waits until it is ready. */
  async ready(spec = {}, name = "db") {
    const object = this.object(name);
    await object.create({ ...POSTGRES, ...spec });
    await object.expectReason("Available");
    return object;
  }
}

class AddonObject {
  constructor(shop, product, namespace, name) {
    Object.assign(this, { shop, product, namespace, name });
    this.path = pathOf(product, { namespace, name });
  }

  create(spec, metadata = {}) {
    const { group, version, kind } = this.product;
    return this.shop.cluster.call("POST", pathOf(this.product, { namespace: this.namespace }), {
      apiVersion: `${group}/${version}`,
      kind,
      metadata: { name: this.name, ...metadata },
      spec: { organisation: this.shop.account.organisation, ...spec },
    });
  }

  get() {
    return this.shop.cluster.call("GET", this.path);
  }

  async status() {
    return (await this.get()).status;
  }

  edit(spec) {
    return this.shop.cluster.call("PATCH", this.path, { spec });
  }

  annotate(name, value = crypto.randomUUID()) {
    const metadata = { annotations: { [`chandler.dev/${name}`]: value } };
    return this.shop.cluster.call("PATCH", this.path, { metadata });
  }

  setStatus(status) {
    return this.shop.cluster.call("PATCH", `${this.path}/status`, { status });
  }

  delete() {
    return this.shop.cluster.call("DELETE", this.path);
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
