import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { expect } from "vitest";
import { RESOURCES } from "../../src/modules/influxdb/resources.ts";
import { TestObject } from "./custom-object.ts";
import { listen } from "./server.ts";

/** A Token's permissions, from words such as "write buckets" or "write buckets metrics". */
export const permissions = (...phrases) =>
  phrases.map((phrase) => {
    const [permissionType, resourceType, resourceName] = phrase.split(" ");
    return { permissionType, resourceType, resourceName };
  });

/**
 * For the length of a test: a namespace, an organization, and a Config `default` that reaches it as
 * the administrator, through a relay that records and can break each request.
 */
export async function site(cluster, admin, { bare = false } = {}) {
  const it = new Site(cluster, admin, await cluster.namespace());
  it.url = await listen(createServer(it.relay));
  if (bare) return it;
  it.org = await admin.org();
  await it.ns.create("influxdb-token", { token: admin.token });
  await it.config().create({ addr: it.url, orgName: it.org.name });
  return it;
}

class Site {
  requests = [];
  /** Returns a reply, or nothing to cut the connection. */
  fault = (_request, serve) => serve();

  constructor(cluster, admin, ns) {
    Object.assign(this, { cluster, admin, ns });
  }

  relay = async (incoming, outgoing) => {
    const { method, url, headers } = incoming;
    const sent = await buffer(incoming);
    const serve = async () => {
      const reply = await fetch(this.admin.url + url, {
        method,
        headers: { authorization: headers.authorization ?? "" },
        body: sent.length > 0 ? sent : undefined,
      });
      const kept = [...reply.headers].filter(([name]) => /^(x-influxdb|content-type)/.test(name));
      return { status: reply.status, headers: Object.fromEntries(kept), body: await reply.text() };
    };
    this.requests.push(`${method} ${url}`);
    const reply = await this.fault(`${method} ${url}`, serve);
    if (reply) outgoing.writeHead(reply.status, reply.headers).end(reply.body);
    else outgoing.destroy();
  };

  kubeconfig() {
    return this.ns.account(["influxdb"]);
  }

  /** No periodic check comes within a test, so whatever happens is driven by a watch. */
  async start(args = [], kubeconfig = undefined) {
    const flags = ["--modules=influxdb", "--no-leader-elect", "-n", this.ns.name];
    const timing = ["--list-lag-seconds=1", "--drift-seconds=86400"];
    const account = kubeconfig ?? (await this.kubeconfig());
    this.operator = this.cluster.spawnOperator(account, [...flags, ...timing, ...args]);
    await this.operator.url();
    return this;
  }

  count(pattern) {
    return this.requests.filter((request) => pattern.test(request)).length;
  }

  config(name = "default") {
    return new TestObject(this.cluster, RESOURCES.config, this.ns.name, name);
  }

  organization(name = this.ns.name) {
    return new TestObject(this.cluster, RESOURCES.organization, this.ns.name, name);
  }

  bucket(name = "metrics") {
    return new TestObject(this.cluster, RESOURCES.bucket, this.ns.name, name);
  }

  token(name = "writer") {
    return new TestObject(this.cluster, RESOURCES.token, this.ns.name, name);
  }

  async ready(object, spec = {}) {
    await object.create(spec);
    await object.expectReason("Available");
    return object;
  }

  /** A Token whose Secret has its name. */
  readyToken(spec = {}, name = "writer") {
    return this.ready(this.token(name), {
      secretName: name,
      permissions: permissions("write buckets"),
      ...spec,
    });
  }

  async storedToken(name = "writer") {
    return (await this.ns.data(name).catch(() => ({}))).token;
  }

  /** Waits until the Secret has another token than this one, and returns it. */
  async successorOf(old, name = "writer") {
    await expect.poll(async () => (await this.storedToken(name)) || old).not.toBe(old);
    return this.storedToken(name);
  }

  /** The ids of the organization's tokens, by the server's own records. */
  async tokenIds() {
    return (await this.admin.tokens(this.org)).map(({ id }) => id);
  }

  /** Has the Config `default` sign in with a token that has only these permissions. */
  async narrowTo(granted) {
    const token = await this.admin.mint(this.org, granted);
    await this.ns.set("influxdb-token", { token: token.token });
    return token;
  }
}
