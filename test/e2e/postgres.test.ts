import { createServer } from "node:net";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import {
  databaseName,
  groupsOf,
  loginNames,
  ownerRoleName,
} from "../../src/modules/postgres/names.ts";
import { chandler } from "../support/cli.ts";
import { composedFrom, useClusterWithCrds } from "../support/cluster.ts";
import {
  connect,
  PGBOUNCER,
  sql,
  startPgBouncer,
  Tenant,
  usePostgres,
  works,
} from "../support/postgres.ts";
import { deletePod, holdingPod, rotate } from "../support/rotation.ts";
import { listen } from "../support/server.ts";

const cluster = useClusterWithCrds("postgres");
const postgres = usePostgres();
const DENIED = "42501";
const BRIEF = { rotation: { overlapSeconds: 1 } };
const world = {};

beforeAll(async () => {
  const kubeconfig = await cluster.wideAccount(["secrets", "postgres"]);
  const flags = ["--modules=secrets,postgres", "--no-leader-elect", "--list-lag-seconds=1"];
  const operator = cluster.spawnOperator(kubeconfig, [...flags, "--drift-seconds=86400"], () => {});
  const platform = new Tenant(await cluster.namespace());
  Object.assign(world, { operator, platform });
  await operator.ready();
  const annotations = { "chandler.dev/share-with": "test-*" };
  await platform.server(postgres.secret, {}, { annotations });
});
afterAll(() => world.operator?.stop(0));

const shared = () => `${world.platform.ns.name}/main`;
const cli = (ns, ...args) =>
  chandler([...args, "-n", ns.name, "--kubeconfig", cluster.plane.kubeconfig]);
const exists = async (name) =>
  (await postgres.query(`SELECT FROM pg_database WHERE datname = '${name}'`)).length === 1;

/** A namespace with a database on the shared server, and an Owner whose Secret is "app". */
async function tenant(userSpec = {}, databaseSpec = {}) {
  const team = new Tenant(await cluster.namespace());
  const database = await team.database({ server: shared(), ...databaseSpec });
  const user = await team.user(userSpec);
  return { team, ns: team.ns, database, user, owner: await team.secret() };
}

describe("a PostgresUser", () => {
  test("has its access to present and future tables, in its own database only", async () => {
    const { team, ns, user, owner } = await tenant();
    const { host, port, database, username, password } = owner;
    expect(owner).toMatchObject({
      type: "postgresql",
      sslmode: "verify-full",
      uri: `postgresql://${username}:${password}@${host}:${port}/${database}?sslmode=verify-full`,
    });
    expect((await user.status()).binding).toEqual({ name: "app" });

    await sql(owner, "CREATE TABLE early (id serial)");
    const writer = await team.user({ access: "ReadWrite" }, "writer");
    await team.user({ access: "ReadOnly" }, "reader");
    await sql(owner, "CREATE SCHEMA s", "CREATE TABLE s.late (id serial)");
    const [rw, ro] = [await team.secret("writer"), await team.secret("reader")];
    for (const table of ["early", "s.late"]) {
      const insert = `INSERT INTO ${table} DEFAULT VALUES`;
      expect([await sql(rw, insert), await sql(ro, insert)]).toEqual([[], DENIED]);
      expect(await sql(ro, `SELECT id FROM ${table}`)).toEqual([{ id: 1 }]);
      expect(await sql(rw, `DROP TABLE ${table}`)).toBe(DENIED);
    }
    const session = await connect(rw);
    await writer.edit({ access: "ReadOnly" });
    await writer.expectReason("Available");
    await expect(session.query("DELETE FROM early")).rejects.toThrow();
    expect(await sql(rw, "DELETE FROM early")).toBe(DENIED);

    const other = await tenant();
    expect(await sql({ ...other.owner, database }, "SELECT 1")).toBe(DENIED);
    expect((await cli(ns, "explain", "secret/app")).stdout).toMatch(
      /PostgresUser\/app[\s\S]*PostgresDatabase\/shop[\s\S]*PostgresServer\/main/,
    );
    expect((await cli(ns, "doctor")).stdout).toContain("postgres");
  });

  test("hands its tables to the next login, also those made without its default role", async () => {
    const { team, ns, owner } = await tenant(BRIEF);
    await sql(owner, "CREATE TABLE a (id serial)", "DISCARD ALL", "CREATE TABLE b (id serial)");
    const session = await connect(owner);
    await session.query("SET ROLE NONE; CREATE TEMP TABLE t (); CREATE SCHEMA s");
    await session.query("CREATE TABLE s.c (id int GENERATED ALWAYS AS IDENTITY)");
    await session.query(
      "CREATE TYPE mood AS ENUM ('ok'); CREATE FUNCTION f() RETURNS int RETURN 1",
    );
    await session.query("CREATE EXTENSION citext; CREATE STATISTICS st ON (id + 1) FROM b");
    expect((await rotate(ns, "postgresuser/app")).code).toBe(0);
    const next = await team.successorOf(owner);
    expect(await sql(next, "DROP STATISTICS st", "DROP EXTENSION citext")).toEqual([]);
    const uses = ["a", "b", "s.c"].flatMap((table) => [
      `INSERT INTO ${table} DEFAULT VALUES`,
      `DROP TABLE ${table}`,
    ]);
    expect(await sql(next, ...uses, "DROP TYPE mood", "DROP FUNCTION f", "DROP SCHEMA s")).toEqual(
      [],
    );
  });

  test("that is no Owner hands its large objects to the next login", async () => {
    const { team, owner } = await tenant();
    const writer = await team.user({ access: "ReadWrite" }, "writer");
    const first = await team.secret("writer");
    const make = "SELECT lo_from_bytea(0, 'x') FROM generate_series(1, 501)";
    await sql(first, "SET ROLE NONE", make);
    await writer.annotate("rotate-at");
    const next = await team.successorOf(first, "writer");
    await sql(first, make);
    const read = "SELECT count(lo_get(oid))::int FROM pg_largeobject_metadata";
    for (const login of [next, owner]) expect(await sql(login, read)).toEqual([{ count: 1002 }]);
  });

  test("under Retain ends its drain before it goes, and a successor takes its Secret as it is", async () => {
    const { team, ns, user, owner } = await tenant({ ...BRIEF, deletionPolicy: "Retain" });
    await holdingPod(ns, "web", "app");
    await user.annotate("rotate-at");
    const second = await team.successorOf(owner);
    await user.delete();
    await user.expectReason("Deleting", "Pod/web");
    await deletePod(ns, "web");
    await user.expectGone();
    expect([await works(owner), await works(second)]).toEqual([false, true]);
    await team.user();
    expect(await team.secret()).toEqual(second);
  });

  test("is drained and locked when it is deleted, and what it owns stays", async () => {
    const { team, ns, user, owner } = await tenant();
    await sql(owner, "SET ROLE NONE", "CREATE TABLE kept ()");
    await holdingPod(ns, "web", "app");
    await user.delete();
    await user.expectReason("Deleting", "Pod/web: Its Secret app gets no new value");
    expect(await works(owner)).toBe(true);
    await deletePod(ns, "web");
    await user.expectGone();
    expect(await works(owner)).toBe(false);
    await team.user({}, "successor");
    expect(await sql(await team.secret("successor"), "DROP TABLE kept")).toEqual([]);
  });

  test("that is restored without its status and Secret drains the login that pods still have", async () => {
    const { team, ns, user, owner } = await tenant({ deletionPolicy: "Retain" });
    await holdingPod(ns, "web", "app");
    await user.delete();
    await user.expectGone();
    await ns.delete("app");
    // A backup has these after any leak in the past.
    const annotations = { "chandler.dev/rotate-at": "once", "chandler.dev/revoke-now": "once" };
    await user.create({ database: "shop", ...BRIEF }, { annotations });
    await team.successorOf(owner);
    await user.expectReason("CredentialHeld", "Pod/web", "Draining");
    expect([await works(owner), await works(await team.secret())]).toEqual([true, true]);
    await deletePod(ns, "web");
    await expect.poll(() => works(owner)).toBe(false);
  });

  test("runs no DDL and writes nothing at rest", async () => {
    const { database, user, owner } = await tenant();
    await postgres.query("SELECT 'at rest'");
    const version = (await user.get()).metadata.resourceVersion;
    await database.recheck();
    expect((await user.get()).metadata.resourceVersion).toBe(version);
    await user.recheck();
    const { log } = postgres.server;
    const since = log.slice(log.findLastIndex((line) => line.includes("at rest")));
    expect(since.join("\n")).toContain(owner.database);
    expect(since.filter((line) => /\b(CREATE|ALTER|GRANT|REVOKE|COMMENT) /.test(line))).toEqual([]);
  });
});

describe("a rotation", () => {
  test("waits for a composed Secret, a pod and a session in turn, and then alternates", async () => {
    const { team, ns, user, owner } = await tenant(BRIEF);
    await ns.create("url", {}, composedFrom(["app"], { URL: "{uri}" }));
    await ns.expectData("url", { URL: owner.uri });
    await ns.create("copy", {}, composedFrom(["url"], { URL: "{URL}" }));
    await ns.expectData("copy", { URL: owner.uri });
    await ns.annotate("url", composedFrom([], { URL: "{uri}{typo}" }));
    await holdingPod(ns, "straggler", "copy");
    const session = await connect(owner);

    const command = rotate(ns, "pguser/app", "--wait");
    await user.expectReason("CredentialHeld", "Secret/url", "Draining");
    // It matches its own source, and still has the old value.
    await user.expectReason("CredentialHeld", "Secret/copy", "Draining");
    const second = await team.secret();
    await ns.annotate("url", composedFrom([], { URL: "{uri}" }));
    await expect
      .poll(async () => (await user.status()).holders)
      .toMatchObject([{ kind: "Pod", name: "straggler" }]);
    await deletePod(ns, "straggler");
    await user.expectReason("CredentialHeld", "open sessions", "Draining");
    expect([await works(owner), await works(second)]).toEqual([true, true]);
    await session.end();
    expect(await command).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/Issued [\s\S]*Pod\/straggler no longer[\s\S]*Revoked/),
    });
    expect([await works(owner), await works(second)]).toEqual([false, true]);

    await user.annotate("rotate-at");
    expect((await team.successorOf(second)).username).toBe(owner.username);
    expect(await works(owner)).toBe(false);
  });

  test("does not push out a login in use, even for a lost Secret, unless told to revoke", async () => {
    const { team, ns, user, owner } = await tenant();
    const session = await connect(owner);
    await user.annotate("rotate-at");
    const second = await team.successorOf(owner);
    await user.annotate("rotate-at");
    await user.expectReason("Available", "starts when the drain ends");
    await ns.delete("app");
    const third = await team.successorOf(second);
    const all = [owner, second, third];
    expect(await Promise.all(all.map(works))).toEqual([true, true, true]);

    expect((await rotate(ns, "pguser/app", "--revoke-now", "--wait")).code).toBe(0);
    expect(await Promise.all(all.map(works))).toEqual([false, false, false]);
    await expect(session.query("SELECT 1")).rejects.toThrow();
    expect(await works(await team.secret())).toBe(true);
  });

  test("that was waiting drains as usual after revoke-now has ended the drain before it", async () => {
    const { team, user, owner } = await tenant();
    await user.annotate("rotate-at");
    const second = await team.successorOf(owner);
    await user.annotate("rotate-at");
    await user.expectReason("Available", "starts when the drain ends");
    await user.annotate("revoke-now");
    const third = await team.successorOf(second);
    await user.recheck();
    expect(await Promise.all([owner, second, third].map(works))).toEqual([false, true, true]);
  });

  test("waits for a pod whose composed Secret was deleted in another namespace", async () => {
    const { ns, user, owner } = await tenant(BRIEF);
    const other = await cluster.namespace();
    await ns.annotate("app", { "chandler.dev/share-with": other.name });
    await other.create("url", {}, composedFrom([`${ns.name}/app`], { URL: "{uri}" }));
    await other.expectData("url", { URL: owner.uri });
    await holdingPod(other, "web", "url");
    const state = { running: { startedAt: new Date().toISOString() } };
    const running = { name: "app", image: "app", imageID: "", ready: true, restartCount: 0, state };
    await cluster.call("PATCH", `${other.path}/pods/web/status`, {
      status: { containerStatuses: [running] },
    });
    await other.delete("url");

    await user.annotate("rotate-at");
    await user.expectReason("CredentialHeld", "through a deleted Secret", "Draining");
    await expect.poll(() => world.operator.lines.join()).toContain(`Pod/web in ${other.name}`);
    expect(await works(owner)).toBe(true);
    await deletePod(other, "web");
    await expect.poll(() => works(owner)).toBe(false);
  });

  test("keeps waiting for a pod when its Secret is renamed, and when it is renamed back", async () => {
    const { team, ns, user, owner } = await tenant(BRIEF);
    await holdingPod(ns, "web", "app");
    await user.annotate("rotate-at");
    await user.expectReason("CredentialHeld", "Pod/web", "Draining");
    await user.edit({ secretName: "moved" });
    await team.successorOf(owner, "moved");
    await user.recheck();
    await user.expectReason("CredentialHeld", "Its Secret app gets no new value", "Draining");
    expect(await works(owner)).toBe(true);
    await user.edit({ secretName: "app" });
    await user.expectReason("CredentialHeld", "Replace its pod", "Draining");
  });

  test("after the loss of a shared Secret waits for its copies in other namespaces", async () => {
    const { team, ns, user, owner } = await tenant(BRIEF);
    const other = await cluster.namespace();
    await ns.annotate("app", { "chandler.dev/share-with": other.name });
    await other.create("copy", {}, composedFrom([`${ns.name}/app`], { URL: "{uri}" }));
    await other.expectData("copy", { URL: owner.uri });
    await user.recheck();
    await ns.delete("app");
    await team.successorOf(owner);
    await user.expectReason("CredentialHeld", "another namespace", "Draining");
    await ns.annotate("app", { "chandler.dev/share-with": other.name });
    await expect.poll(() => works(owner)).toBe(false);
  });

  test("locks a leaked login that has a transaction open on its role, in a namespace that has lost its grant", async () => {
    const [home, team] = [
      new Tenant(await cluster.namespace()),
      new Tenant(await cluster.namespace()),
    ];
    const annotations = { "chandler.dev/share-with": team.ns.name };
    const server = await home.server(postgres.secret, {}, { annotations });
    await team.database({ server: `${home.ns.name}/main` });
    const user = await team.user();
    const leaked = await team.secret();
    const session = await connect(leaked);
    await session.query("SET ROLE NONE; BEGIN; ALTER ROLE CURRENT_USER PASSWORD 'uncommitted'");
    await server.annotate("share-with", "nobody");
    await user.expectReason("NotGranted");
    await rotate(team.ns, "pguser/app", "--revoke-now");
    await expect.poll(() => works(leaked)).toBe(false);
    expect(await team.secret()).toEqual(leaked);
  });

  test("repairs a Secret that was restored to a login which has been locked since", async () => {
    const { team, ns, user, owner } = await tenant({ rotation: { overlapSeconds: 0 } });
    await user.annotate("rotate-at");
    await team.successorOf(owner);
    await expect.poll(() => works(owner)).toBe(false);
    await user.edit({ suspend: true });
    await user.expectReason("Suspended", "", "Suspended");
    await ns.cluster.call("PATCH", `${ns.path}/secrets/app`, { stringData: owner });
    await user.setStatus({ id: owner.username });
    await user.edit({ suspend: null });
    expect(await works(await team.successorOf(owner))).toBe(true);
  });

  test("locks a leaked login even while no new one can connect", async () => {
    const { team, ns, user, owner } = await tenant();
    const session = await connect(owner);
    await postgres.query(`ALTER DATABASE ${owner.database} CONNECTION LIMIT 1`);
    expect((await rotate(ns, "pguser/app", "--revoke-now")).code).toBe(0);
    await expect.poll(() => session.query("SELECT 1").catch(() => "ended")).toBe("ended");
    await postgres.query(`ALTER DATABASE ${owner.database} CONNECTION LIMIT -1`);
    const next = await team.successorOf(owner);
    await user.expectReason("Available");
    expect([await works(owner), await works(next)]).toEqual([false, true]);
  });

  test("follows a password that was changed by hand, and the schedule, but not NOLOGIN", async () => {
    const { team, user, owner } = await tenant({
      rotation: { overlapSeconds: 0, everySeconds: 600 },
    });
    await sql(owner, "SET ROLE NONE", "ALTER ROLE CURRENT_USER PASSWORD 'by hand'");
    await user.annotate("reconcile-at");
    const second = await team.successorOf(owner);
    await user.recheck();
    expect(await works({ ...owner, password: "by hand" })).toBe(false);

    await user.setStatus({ issuedAt: "2020-01-01T00:00:00Z" });
    const third = await team.successorOf(second);
    await postgres.query(`ALTER ROLE ${third.username} NOLOGIN`);
    await user.recheck();
    await user.expectReason("Deactivated", "rotate-at");
  });

  test.runIf(PGBOUNCER)("works through PgBouncer, if that is on PATH", async () => {
    const applicationAddress = { host: "127.0.0.1", port: await startPgBouncer(postgres) };
    const team = new Tenant(await cluster.namespace());
    await team.server(postgres.secret, { sslMode: "disable", applicationAddress });
    await team.database();
    const user = await team.user(BRIEF);
    const first = await team.secret();
    expect(first.port).toBe(String(applicationAddress.port));
    await sql(first, "DISCARD ALL", "CREATE TABLE t (id serial)");
    expect((await rotate(team.ns, "pguser/app", "--wait", "--timeout=50s")).code).toBe(0);
    const second = await team.secret();
    expect([await works(first), await sql(second, "ALTER TABLE t ADD x int")]).toEqual([false, []]);

    await postgres.query(`ALTER ROLE ${second.username} PASSWORD 'by hand'`);
    await user.annotate("reconcile-at");
    expect(await works(await team.successorOf(second))).toBe(true);
  });

  test("of a generated key ends when no pod holds the old value", async () => {
    const ns = await cluster.namespace();
    await ns.create("web", {}, { "chandler.dev/generate.KEY": "hex" });
    await expect.poll(() => ns.data("web")).toHaveProperty("KEY");
    await holdingPod(ns, "old", "web");
    expect(await rotate(ns, "secret/web", "--wait", "--timeout=2s")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("Pod/old"),
    });
    await deletePod(ns, "old");
    expect(await rotate(ns, "secret/web", "--key=KEY", "--wait")).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("No pod holds the old value."),
    });
    expect((await rotate(ns, "secret/web", "--key=OTHER")).stderr).toContain("is not generated");
  });
});

describe("a PostgresDatabase", () => {
  test("is retained by default, and a successor stalls until it adopts it", async () => {
    const { team, database, user, owner } = await tenant();
    await sql(owner, "CREATE TABLE orders AS SELECT 7 AS id");
    await database.delete();
    await database.expectReason("InUse", "PostgresUser app");
    await user.delete();
    await database.expectGone();

    await database.create({ server: shared() });
    await database.expectReason("PossibleCopy", owner.database);
    await database.edit({ adopt: owner.database });
    await database.expectReason("Available");
    await team.user();
    expect(await sql(await team.secret(), "SELECT id FROM orders")).toEqual([{ id: 7 }]);
  });

  test("is dropped with its roles under Delete, once it has no sessions", async () => {
    const { ns, database, user, owner } = await tenant({}, { deletionPolicy: "Delete" });
    const session = await connect({ ...postgres.secret, database: owner.database });
    await Promise.all([user.delete(), database.delete()]);
    await database.expectReason("OpenSessions");
    expect(await exists(owner.database)).toBe(true);
    await session.end();
    await database.expectGone();
    const roles = `SELECT rolname FROM pg_roles WHERE rolname LIKE '${ns.name.replace("-", "_")}%'`;
    expect([await exists(owner.database), await postgres.query(roles)]).toEqual([false, []]);
  });

  test("adopts an existing one only with the consent of the server's namespace", async () => {
    const name = `legacy "db"; --`;
    await postgres.query("CREATE ROLE legacy LOGIN PASSWORD 'legacy'");
    await postgres.query(`CREATE DATABASE "legacy ""db""; --" OWNER legacy`);
    const legacy = { ...postgres.secret, username: "legacy", password: "legacy", database: name };
    await sql(legacy, 'CREATE SCHEMA "a b"', 'CREATE TABLE "a b".t (id serial)');
    await postgres.query("CREATE ROLE reports LOGIN PASSWORD 'legacy'");
    await sql(legacy, 'GRANT USAGE ON SCHEMA "a b" TO reports');
    await postgres.query(
      "CREATE SCHEMA dba; CREATE TABLE dba.t (); ALTER TABLE dba.t OWNER TO legacy",
      name,
    );

    const team = new Tenant(await cluster.namespace());
    const database = team.object("database", "shop");
    await database.create({ server: shared(), adopt: name });
    await database.expectReason("AdoptionNotAllowed", "allowAdoption");
    const allowAdoption = [{ database: name, namespace: team.ns.name }];
    await world.platform.object("server", "main").edit({ allowAdoption });
    await database.expectReason("MissingPrivilege", 'GRANT "legacy" TO "admin"');
    await postgres.query("GRANT legacy TO admin");
    await database.recheck();
    await database.expectReason("MissingPrivilege", "GRANT ALL ON SCHEMA dba");
    await postgres.query(/GRANT .*/.exec((await database.condition()).message)[0], name);
    await database.recheck();
    await database.expectReason("Available");
    expect(await works({ ...legacy, username: "reports" })).toBe(true);

    await team.user();
    await team.user({ access: "ReadWrite" }, "writer");
    const insert = 'INSERT INTO "a b".t DEFAULT VALUES';
    expect(await sql(await team.secret(), 'ALTER TABLE "a b".t ADD x int')).toEqual([]);
    expect([await sql(await team.secret("writer"), insert), await sql(legacy, insert)]).toEqual([
      [],
      [],
    ]);
    await sql(legacy, 'CREATE TABLE "a b".later ()');
    expect(await sql(await team.secret("writer"), 'TABLE "a b".later')).toEqual([]);
  });

  test("is made although a tenant is connected to template1, and has nothing from there", async () => {
    const { owner } = await tenant();
    await postgres.query("CREATE TABLE planted ()", "template1");
    await connect({ ...owner, database: "template1" });
    expect(await sql((await tenant()).owner, "SELECT to_regclass('planted') AS found")).toEqual([
      { found: null },
    ]);
  });

  test("names tables that another role has restored, and grants on them once they are handed over", async () => {
    const { team, database, owner } = await tenant({ access: "ReadOnly" });
    await postgres.query("CREATE TABLE restored ()", owner.database);
    await database.recheck();
    await database.expectReason("InaccessibleTables", "public.restored", "Drifted");
    const { message } = await database.condition("Drifted");
    await postgres.query(/ALTER .*/.exec(message)[0], owner.database);
    await database.recheck();
    expect(await database.condition("Drifted")).toBeUndefined();
    expect(await sql(owner, "TABLE restored")).toEqual([]);

    await team.user({}, "owner");
    const { ownerRole } = await database.status();
    const revoke = `REVOKE ALL ON restored FROM ${groupsOf(ownerRole).ReadOnly}`;
    expect(await sql(await team.secret("owner"), revoke)).toEqual([]);
    await database.recheck();
    expect(await sql(owner, "TABLE restored")).toBe(DENIED);
  });

  test("with a superuser as administrator has a closed schema public, and adopts the first superuser's tables", async () => {
    await postgres.query("CREATE ROLE root SUPERUSER LOGIN PASSWORD 'root-password'");
    await postgres.query("CREATE DATABASE old");
    await postgres.query("CREATE SCHEMA s; CREATE TABLE s.t (id serial)", "old");
    const team = new Tenant(await cluster.namespace());
    await team.server({ ...postgres.secret, username: "root", password: "root-password" });
    await team.database();
    await team.user({ access: "ReadOnly" });
    expect(await sql(await team.secret(), "CREATE TABLE t ()")).toBe(DENIED);
    await team.database({ adopt: "old" }, "old");
    await team.user({ database: "old" }, "old");
    expect(await sql(await team.secret("old"), "DROP TABLE s.t", "DROP SCHEMA s")).toEqual([]);
  });

  test("of another tenant cannot be adopted, or reached through a copied status", async () => {
    const victim = await tenant();
    const team = new Tenant(await cluster.namespace());
    const database = team.object("database", "shop");
    await database.create({
      server: shared(),
      adopt: victim.owner.database,
      deletionPolicy: "Delete",
    });
    await database.expectReason("AdoptionNotAllowed");

    const { id, ownerRole, origin } = await victim.database.status();
    await database.setStatus({ id, ownerRole, origin });
    await database.recheck();
    await database.expectReason("AdoptionNotAllowed");
    await database.edit({ adopt: null });
    await database.expectReason("OwnedByAnother");
    const user = team.object("user", "app");
    await user.create({ database: "shop" });
    await user.expectReason("MissingDatabase");
    await database.delete();
    await database.expectReason("OwnedByAnother", "deletionPolicy: Retain");
    expect(await works(victim.owner)).toBe(true);
  });

  test("and a login report a name that is taken, and leave what has it alone", async () => {
    const team = new Tenant(await cluster.namespace());
    const object = (name) => ({ namespace: team.ns.name, name });
    await postgres.query(`CREATE DATABASE ${databaseName(object("taken"))}`);
    const taken = team.object("database", "taken");
    await taken.create({ server: shared() });
    await taken.expectReason("AlreadyExists", "spec.adopt");

    await team.database({ server: shared() });
    const [login] = loginNames(object("app"), ownerRoleName(object("shop")));
    await postgres.query(`CREATE ROLE ${login} LOGIN PASSWORD 'theirs'`);
    const user = team.object("user", "app");
    await user.create({ database: "shop" });
    await user.expectReason("AlreadyExists", login);
    await user.delete();
    await user.expectGone();
    const theirs = {
      ...postgres.secret,
      database: "postgres",
      username: login,
      password: "theirs",
    };
    expect(await works(theirs)).toBe(true);
  });
});

describe("a PostgresServer", () => {
  test.each([
    ["Unauthorized", "password", { password: "wrong-admin-password" }],
    ["UntrustedCertificate", "ca.crt", { "ca.crt": "" }],
    ["InvalidCredentials", '"host"', { host: "/tmp" }],
    ["InvalidCredentials", '"port"', { port: "http" }],
    ["InvalidCredentials", '"username"', { username: "" }],
  ])("reports %s about %s", async (reason, words, values) => {
    const team = new Tenant(await cluster.namespace());
    await (await team.server({ ...postgres.secret, ...values })).expectReason(reason, words);
  });

  test("checks the host name only under verify-full", async () => {
    const team = new Tenant(await cluster.namespace());
    const server = await team.server({ ...postgres.secret, host: "localhost" });
    await server.expectReason("UntrustedCertificate");
    await server.edit({ sslMode: "verify-ca" });
    await server.expectReason("Available");
  });

  test("names a missing privilege, to its own namespace only, and serves only those it is shared with", async () => {
    await postgres.query("CREATE ROLE weak LOGIN CREATEDB NOINHERIT PASSWORD 'weak-password'");
    const [home, team] = [
      new Tenant(await cluster.namespace()),
      new Tenant(await cluster.namespace()),
    ];
    const server = await home.server({
      ...postgres.secret,
      username: "weak",
      password: "weak-password",
    });
    await server.expectReason("MissingPrivilege", 'ALTER ROLE "weak" CREATEROLE');
    // From 16, a grant can be inherited whatever the role says.
    const [{ isOld }] = await postgres.query(
      `SELECT current_setting('server_version_num') < '16' AS "isOld"`,
    );
    expect((await server.condition()).message.endsWith("INHERIT")).toBe(isOld);
    const database = team.object("database", "shop");
    await database.create({ server: `${home.ns.name}/main` });
    await database.expectReason("NotGranted");
    await server.annotate("share-with", team.ns.name);
    await database.expectReason("MissingPrivilege", "Its status says why");
  });

  test("with a new administrator names the one GRANT that lets it manage a database and its users", async () => {
    await postgres.query("CREATE ROLE heir LOGIN CREATEROLE CREATEDB PASSWORD 'heir-password'");
    const team = new Tenant(await cluster.namespace());
    await team.server(postgres.secret);
    const [database, user] = [await team.database(), await team.user()];
    const first = await team.secret();
    const stringData = { username: "heir", password: "heir-password" };
    await cluster.call("PATCH", `${team.ns.path}/secrets/main-admin`, { stringData });
    await user.expectReason("MissingPrivilege", `GRANT "${first.username}" TO "heir"`);
    await database.expectReason("MissingPrivilege", first.username);
    await postgres.query(/GRANT .*/.exec((await database.condition()).message)[0]);
    await user.annotate("rotate-at");
    expect(await works(await team.successorOf(first))).toBe(true);
  });

  test("calls no function that someone has put in the administrator's database", async () => {
    const planted = "public.shobj_description(oid, text)";
    await postgres.query(`CREATE FUNCTION ${planted} RETURNS text RETURN 'planted'`);
    onTestFinished(() => postgres.query(`DROP FUNCTION ${planted}`));
    expect(await works((await tenant()).owner)).toBe(true);
  });

  test("gives its users a new address only once they can connect there", async () => {
    const team = new Tenant(await cluster.namespace());
    const server = await team.server(postgres.secret);
    await team.database();
    const user = await team.user();
    const before = await team.secret();
    // An annotation that starts a reconcile, and asks for no fresh check.
    await user.annotate("revoke-now", "seen");
    await expect.poll(async () => (await user.status()).lastHandledRevokeNow).toBe("seen");
    await server.edit({ applicationAddress: { host: "localhost", port: postgres.server.port } });
    await user.expectReason("UntrustedCertificate");
    expect(await team.secret()).toEqual(before);
  });

  test("that is silent holds up no other, and a login that cannot connect is not published", async () => {
    const sockets = [];
    const { port } = new URL(await listen(createServer((socket) => sockets.push(socket))));
    const team = new Tenant(await cluster.namespace());
    await team.server({ ...postgres.secret, port });
    for (let index = 0; index < 10; index++)
      await team.object("database", `db${index}`).create({ server: "main" });
    await tenant();
    expect(sockets.length).toBeGreaterThan(0);
    expect(sockets.filter(({ destroyed }) => !destroyed).length).toBeLessThanOrEqual(4);
    for (const socket of sockets) socket.destroy();

    const other = new Tenant(await cluster.namespace());
    await other.server(postgres.secret, {
      applicationAddress: { host: "localhost", port: postgres.server.port },
    });
    await other.database();
    const user = other.object("user", "app");
    await user.create({ database: "shop" });
    await user.expectReason("VerificationFailed", "certificate");
    expect(await other.secret()).toEqual({});
  });

  test("goes after its databases, and sends a plain password only if told to", async () => {
    const team = new Tenant(await cluster.namespace());
    const server = await team.server(postgres.secret, { passwordEncoding: "Plain" });
    const [database, user] = [await team.database(), await team.user({}, "plain")];
    const secret = await team.secret("plain");
    expect(postgres.server.log.join("\n")).toContain(secret.password);
    await server.delete();
    await server.expectReason("InUse", "shop");
    await Promise.all([database.delete(), user.delete()]);
    await server.expectGone();
    expect(await works(secret)).toBe(false);
  });
});

test("no password has reached a log, an Event or a status", async () => {
  const { owner } = await tenant();
  const lists = ["servers", "databases", "users"].map(
    (kind) => `/apis/chandler.dev/v1alpha1/postgres${kind}`,
  );
  const objects = await Promise.all(
    [...lists, "/api/v1/events"].map((path) => cluster.call("GET", path)),
  );
  const said = JSON.stringify([objects, world.operator.lines]);
  expect(said).toContain(owner.username);
  expect(said).not.toMatch(/[0-9a-f]{48}-Aa1|SCRAM-SHA-256\$|wrong-admin-password/);
  expect(said).not.toContain(postgres.secret.password);
  expect(postgres.server.log.join("\n")).not.toContain(owner.password);
});

// Last, since the server stays read-only.
test("a standby is reported, and the Secret stays", async () => {
  const { team, user, owner } = await tenant({ rotation: { overlapSeconds: 0 } });
  await postgres.server.demote();
  await user.annotate("rotate-at");
  await user.expectReason("Standby");
  expect([await team.secret(), await works(owner)]).toEqual([owner, true]);
});
