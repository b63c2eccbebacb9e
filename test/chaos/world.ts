import { createServer } from "node:http";
import { join } from "node:path";
import { inject, onTestFinished } from "vitest";
import { CleverCloudSimulator } from "../../src/dev/clever-cloud/simulator.ts";
import { startInflux } from "../../src/dev/influxdb/local.ts";
import { StandInKubelet } from "../../src/dev/kubelet.ts";
import { installCrds } from "../../src/dev/local-operator.ts";
import { LocalPostgres } from "../../src/dev/postgres.ts";
import { modulesNamed } from "../../src/operator/modules.ts";
import { Site as ChannelSite } from "../support/channels.ts";
import { TestCluster, TestOperator } from "../support/cluster.ts";
import { faultProxy } from "../support/fault-proxy.ts";
import { InfluxClient } from "../support/influx-client.ts";
import { site as influxSite } from "../support/influxdb.ts";
import { relay, Tenant, works } from "../support/postgres.ts";
import { scratch } from "../support/scratch.ts";
import { listen } from "../support/server.ts";
import { LEASE_SECONDS, Replicas } from "./replicas.ts";
import { RequestFaults } from "./request-faults.ts";
import { VersionRecorder } from "./version-recorder.ts";

const MODULES = [
  "secrets",
  "rollout",
  "clevercloud",
  "influxdb",
  "postgres",
  "terraform",
  "channels",
];

const FLAGS = [
  `--lease-seconds=${LEASE_SECONDS}`,
  "--list-lag-seconds=4",
  "--drift-seconds=5",
  "--rollout-settle-seconds=1",
  "--terraform-executor=local",
  "--log-level=debug",
];

// Watches of these go to etcd itself, so that a compaction ends them, and a restart loses no version.
const UNCACHED = "--watch-cache-sizes=secrets#0,configmaps#0,deployments.apps#0";

/** A cluster, the services, and two operators that reach them all through injected faults. */
export class World {
  cluster = new TestCluster();
  folder = scratch();
  lockedOut = [];

  constructor(history) {
    this.history = history;
    this.replicas = new Replicas(history);
    this.requestFaults = new RequestFaults(history, this.replicas);
  }

  async open(executable) {
    const { cluster } = this;
    await cluster.start({ apiServerFlags: [UNCACHED], workloads: true });
    onTestFinished(() => cluster.plane.stop());
    this.kubelet = await StandInKubelet.start(
      cluster.plane.kubeconfig,
      ({ env }) => !env.PASSWORD?.includes("bad"),
    );
    onTestFinished(() => this.kubelet.stop());
    await installCrds(cluster.plane, modulesNamed(MODULES));
    this.recorders = {
      secrets: await VersionRecorder.of(cluster, "/api/v1/secrets"),
      configMaps: await VersionRecorder.of(cluster, "/api/v1/configmaps"),
      deployments: await VersionRecorder.of(cluster, "/apis/apps/v1/deployments"),
    };

    const config = await this.openCleverCloud();
    const influx = await startInflux(inject("influxd"));
    onTestFinished(() => influx.stop());
    this.influx = new InfluxClient(influx.url, influx.token);
    await this.openPostgres();
    this.tenants = [await this.admitTenant(), await this.admitTenant()];

    const account = await cluster.wideAccount(MODULES);
    this.proxies = [await this.proxyFor(account), await this.proxyFor(account)];
    const args = [...FLAGS, `--clever-cloud-config=${config}`];
    const env = { ...inject("tofu"), TMPDIR: this.folder };
    this.replicas.start((number, onLine) => {
      const { kubeconfig } = this.proxies[number];
      return new TestOperator({ executable, kubeconfig, args, env, onLine });
    });
    return this;
  }

  async openCleverCloud() {
    const simulator = await CleverCloudSimulator.start();
    onTestFinished(() => simulator.stop());
    simulator.intercept = this.requestFaults.hookFor("Clever Cloud");
    simulator.api.delays.listLagMs = 2500;
    this.cleverCloud = { api: simulator.api, account: simulator.accounts.add() };
    const config = join(this.folder, "clever-cloud.json");
    await simulator.writeConfig(config, this.cleverCloud.account);
    return config;
  }

  /** A server in a namespace of its own, which the tenants share. */
  async openPostgres() {
    this.postgres = await LocalPostgres.start(inject("postgres"));
    onTestFinished(() => this.postgres.stop());
    const hook = this.requestFaults.hookFor("PostgreSQL");
    const fault = async (step, serve, statement) => {
      const reply = await hook(step, () => this.noteLockout(statement).then(serve));
      return Buffer.isBuffer(reply) ? reply : undefined;
    };
    const { port } = new URL(await listen(relay(this.postgres, fault)));
    const platform = await this.cluster.namespace();
    const annotations = { "chandler.dev/share-with": "*" };
    const secret = { ...this.postgres.adminSecret, port };
    await new Tenant(platform).server(secret, { sslMode: "disable" }, { annotations });
    this.postgresServer = `${platform.name}/main`;
  }

  /** Notes the pods whose working password a statement is about to lock or replace. */
  async noteLockout(statement) {
    const [, login] = /ALTER ROLE "(\w+)" (NO)?LOGIN PASSWORD/.exec(statement) ?? [];
    for (const pod of login ? this.kubelet.running : []) {
      const isHolder = pod.env.username === login && (await works(pod.env));
      if (isHolder && !pod.stopped.aborted && !(await this.isDeleted(pod)))
        this.lockedOut.push(pod);
    }
  }

  /** After a restart of the API server, the kubelet's watch can be behind the operator's. */
  isDeleted({ namespace, name }) {
    return this.cluster.call("GET", `/api/v1/namespaces/${namespace}/pods/${name}`).then(
      () => false,
      (error) => error.status === 404,
    );
  }

  /** A namespace with an InfluxDB organization, an account for releases, and a server of them. */
  async admitTenant() {
    const influx = await influxSite(this.cluster, this.influx);
    const { ns } = influx;
    const revocations = new Map();
    const hook = this.requestFaults.hookFor("InfluxDB");
    influx.fault = (request, serve) =>
      hook(request, () => this.noteRevocation(request, ns, revocations).then(serve));
    const serve = (server) => listen(this.withRequestFaults(server));
    const channels = await new ChannelSite(this.cluster).open({ namespace: ns.name, serve });
    return { ns, influx, channels, revocations, models: [] };
  }

  /** Notes when a token is revoked that a Secret has at that moment. */
  async noteRevocation(request, ns, revocations) {
    const [, id] = /^DELETE \/api\/v2\/authorizations\/(\w+)/.exec(request) ?? [];
    const secrets = id && (await this.cluster.call("GET", `${ns.path}/secrets`).catch(() => {}));
    const holder = secrets?.items.find(
      ({ metadata }) => metadata.annotations?.["chandler.dev/token-id"] === id,
    );
    if (holder) revocations.set(holder.metadata.name, id);
  }

  withRequestFaults(server) {
    return createServer((request, response) =>
      this.requestFaults.guard("the release server", request, response, {
        pass: () => server.emit("request", request, response),
        carryOut: async () => {},
      }),
    );
  }

  async proxyFor(account) {
    const proxy = await faultProxy(this.cluster, account);
    proxy.intercept = (request, response) => {
      void this.requestFaults.guard("Kubernetes", request, response, {
        pass: () => proxy.forward(request, response),
        carryOut: (due) => proxy.carryOut(request, due),
      });
      return true;
    };
    return proxy;
  }
}
