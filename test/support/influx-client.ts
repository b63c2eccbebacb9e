import { randomUUID } from "node:crypto";
import { afterAll, beforeAll } from "vitest";
import { startInflux } from "../../src/dev/influxdb/local.ts";

export const unique = (stem) => `${stem}-${randomUUID().slice(0, 8)}`;

/** Permissions from words such as "read buckets", all with the same scope. */
export const grants = (scope, ...phrases) =>
  phrases.map((phrase) => {
    const [action, type] = phrase.split(" ");
    return { action, resource: { type, ...scope } };
  });

/** The administrator of that influxd, or without one of a simulator, for the tests of one suite. */
export function useInflux(influxd) {
  const admin = new InfluxClient();
  beforeAll(async () => {
    Object.assign(admin, await startInflux(influxd));
  });
  afterAll(() => admin.stop?.());
  return admin;
}

/** InfluxDB's API with one token, and none of Chandler's code. */
export class InfluxClient {
  constructor(url, token) {
    Object.assign(this, { url, token });
  }

  as(token) {
    return new InfluxClient(this.url, token);
  }

  async request(method, path, body) {
    const response = await fetch(`${this.url}/api/v2${path}`, {
      method,
      headers: { authorization: `Token ${this.token}` },
      body: typeof body === "string" ? body : JSON.stringify(body),
    });
    const text = await response.text();
    return { status: response.status, body: text ? JSON.parse(text) : undefined };
  }

  async call(method, path, body) {
    const reply = await this.request(method, path, body);
    if (reply.status >= 300) throw new Error(`${method} ${path}: ${JSON.stringify(reply)}`);
    return reply.body;
  }

  org(name = unique("org")) {
    return this.call("POST", "/orgs", { name });
  }

  bucket(org, name, everySeconds = 0, fields = {}) {
    const retentionRules = [{ type: "expire", everySeconds }];
    return this.call("POST", "/buckets", { orgID: org.id, name, retentionRules, ...fields });
  }

  mint(org, permissions, description = "") {
    return this.call("POST", "/authorizations", { orgID: org.id, permissions, description });
  }

  async orgNamed(name) {
    return (await this.request("GET", `/orgs?org=${encodeURIComponent(name)}`)).body.orgs?.[0];
  }

  async buckets(org) {
    const { buckets } = await this.call("GET", `/buckets?orgID=${org.id}&limit=100`);
    return buckets.filter(({ type }) => type === "user");
  }

  async tokens(org) {
    return (await this.call("GET", `/authorizations?orgID=${org.id}`)).authorizations;
  }

  async mappings(org) {
    const { content } = await this.call("GET", `/dbrps?orgID=${org.id}`);
    return content.filter(({ virtual }) => !virtual);
  }

  /** The status of a write of one point. */
  async write(org, bucket) {
    const query = new URLSearchParams({ orgID: org.id, bucket });
    return (await this.request("POST", `/write?${query}`, "temperature value=21")).status;
  }

  /** Unlike a list, this also sees a token whose organization is gone. */
  async knows(token) {
    return (await this.as(token).request("GET", "/me")).body.message !== "unauthorized access";
  }
}
