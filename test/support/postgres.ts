import { writeFileSync } from "node:fs";
import { createServer, connect as dial } from "node:net";
import { join } from "node:path";
import pg from "pg";
import { afterAll, beforeAll, expect, inject, onTestFinished } from "vitest";
import { freePort } from "../../src/dev/control-plane.ts";
import { LocalPostgres } from "../../src/dev/postgres.ts";
import { Process } from "../../src/dev/process.ts";
import { executables, pathDirectories } from "../../src/dev/programs.ts";
import { RESOURCES } from "../../src/modules/postgres/resources.ts";
import { certificateChain } from "./certificates.ts";
import { TestObject } from "./custom-object.ts";

/** A real PostgreSQL with TLS, which logs every statement, for the tests of one file. */
export function usePostgres() {
  const postgres = {};
  beforeAll(async () => {
    const { root, intermediate, leaf } = await certificateChain("postgres");
    const tls = { cert: `${leaf.cert}\n${intermediate.cert}`, key: leaf.key };
    const server = await LocalPostgres.start(inject("postgres"), {
      tls,
      settings: { log_statement: "all" },
    });
    const secret = { ...server.adminSecret, "ca.crt": root.cert };
    Object.assign(postgres, { server, secret, query: (...args) => server.query(...args) });
  });
  afterAll(() => postgres.server?.stop());
  return postgres;
}

export const [PGBOUNCER] = executables("pgbouncer", pathDirectories(process.env));

/** A PgBouncer in transaction mode before the server, for the length of a test. Returns its port. */
export async function startPgBouncer({ server, query }) {
  await query("CREATE ROLE pooler SUPERUSER LOGIN PASSWORD 'pooler'");
  const port = await freePort();
  const config = `[databases]
* = host=127.0.0.1 port=${server.port} auth_user=pooler
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users
pool_mode = transaction
server_idle_timeout = 1
`;
  writeFileSync(join(server.directory, "pgbouncer.ini"), config);
  writeFileSync(join(server.directory, "users"), '"pooler" "pooler"\n');
  const uid = process.getuid() === 0 ? 65_534 : undefined;
  const pooler = new Process(PGBOUNCER, ["pgbouncer.ini"], { cwd: server.directory, uid });
  onTestFinished(() => pooler.stop(0));
  await pooler.waitForLine(/listening on 127/);
  return port;
}

const WRITE = /(CREATE|ALTER|DROP|REVOKE|GRANT) [A-Z]+|pg_terminate_backend/;

/** Relays the wire protocol. Each message with DDL goes through `fault`, which may drop its reply. */
export function relay({ port }, fault) {
  return createServer((client) => {
    const server = dial(port, "127.0.0.1");
    let onReply = (data) => client.write(data);
    server.on("data", (data) => onReply(data));
    const closed = new Promise((resolve) => server.on("close", resolve));
    server.on("error", () => {}).on("close", () => client.destroy());
    // A statement that is held still arrives after its sender has gone.
    let held = Promise.resolve();
    client.on("error", () => {}).on("close", () => held.finally(() => server.destroy()));
    client.on("data", async (data) => {
      const text = data.toString();
      if (!WRITE.test(text)) return server.write(data);
      const serve = () =>
        new Promise((resolve) => {
          const replies = [];
          onReply = (reply) => {
            replies.push(reply);
            // ReadyForQuery ends the reply.
            if (reply.at(-6) !== 0x5a) return;
            onReply = (later) => client.write(later);
            resolve(Buffer.concat(replies));
          };
          void closed.then(() => resolve(undefined));
          server.write(data);
        });
      const step = text.includes("LOGIN PASSWORD E") ? "SET PASSWORD" : WRITE.exec(text)[0];
      held = Promise.resolve(fault(step, serve, text));
      const reply = await held;
      if (reply) client.write(reply);
      else client.destroy();
    });
  });
}

/** A session, for the length of a test, with the values of a user's Secret. */
export async function connect({ host, port, database, username: user, password }) {
  const client = new pg.Client({ host, port: Number(port), database, user, password, ssl: false });
  await client.on("error", () => {}).connect();
  onTestFinished(() => client.end());
  return client;
}

/** Runs statements in one session. Gives the rows of the last, or the SQLSTATE of a failure. */
export async function sql({ host, port, database, username: user, password }, ...statements) {
  const client = new pg.Client({ host, port: Number(port), database, user, password, ssl: false });
  try {
    await client.on("error", () => {}).connect();
    let rows = [];
    for (const statement of statements) ({ rows } = await client.query(statement));
    return rows;
  } catch (error) {
    return error.code;
  } finally {
    await client.end();
  }
}

export const works = async (secret) => Array.isArray(await sql(secret, "SELECT 1"));

/** The PostgreSQL objects of one namespace. */
export class Tenant {
  constructor(ns) {
    this.ns = ns;
  }

  object(kind, name) {
    return new TestObject(this.ns.cluster, RESOURCES[kind], this.ns.name, name);
  }

  async server(secret, spec = {}, { name = "main", annotations } = {}) {
    await this.ns.create(`${name}-admin`, secret);
    const server = this.object("server", name);
    await server.create({ secretName: `${name}-admin`, ...spec }, { annotations });
    return server;
  }

  async ready(kind, name, spec) {
    const object = this.object(kind, name);
    await object.create(spec);
    await object.expectReason("Available");
    return object;
  }

  database(spec = {}, name = "shop") {
    return this.ready("database", name, { server: "main", ...spec });
  }

  user(spec = {}, name = "app") {
    return this.ready("user", name, { database: "shop", access: "Owner", ...spec });
  }

  secret(name = "app") {
    return this.ns.data(name).catch(() => ({}));
  }

  /** Waits until the Secret has another password than this one had, and returns its values. */
  async successorOf({ password }, name = "app") {
    await expect
      .poll(async () => (await this.secret(name)).password || password)
      .not.toBe(password);
    return this.secret(name);
  }
}
