import { join } from "node:path";
import { onTestFinished } from "vitest";
import { CleverCloudSimulator } from "../../src/dev/clever-cloud/simulator.ts";
import { PRODUCTS } from "../../src/modules/clevercloud/products.ts";
import { TestObject } from "./custom-object.ts";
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
      "--modules=secrets,clevercloud",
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

class AddonObject extends TestObject {
  constructor(shop, product, namespace, name) {
    super(shop.cluster, product, namespace, name);
    this.shop = shop;
  }

  create(spec, metadata = {}) {
    return super.create({ organisation: this.shop.account.organisation, ...spec }, metadata);
  }
}
