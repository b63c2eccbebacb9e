import { describe, expect, inject, test } from "vitest";
import { describeInflux } from "../../src/dev/influxdb/local.ts";
import { grants, unique, useInflux } from "../support/influx-client.ts";

const NO_SUCH_ID = "0123456789abcdef";
const influxd = inject("influxd");
const subjects = [undefined, ...(influxd ? [influxd] : [])];

const error = (status, code, message) => ({
  status,
  body: { code, message: expect.stringMatching(message) },
});
const rule = (everySeconds, shardGroupDurationSeconds) => [
  { type: "expire", everySeconds, shardGroupDurationSeconds },
];

describe.each(subjects.map((program) => [describeInflux(program), program]))("%s", (_, program) => {
  const admin = useInflux(program);

  const narrow = async (org, permissions) => admin.as((await admin.mint(org, permissions)).token);

  test("names itself without a token, and is set up only once", async () => {
    const ping = await fetch(`${admin.url}/ping`);
    expect([ping.status, ping.headers.get("x-influxdb-version")]).toEqual([
      204,
      expect.stringMatching(/^v?2\./),
    ]);
    expect(await admin.request("POST", "/setup", { username: "a", org: "b", bucket: "c" })).toEqual(
      error(422, "conflict", /already been completed/),
    );
    expect(await admin.request("GET", "/nothing")).toEqual(
      error(404, "not found", /^path not found/),
    );
  });

  test("a dead, a narrow and an inactive token all get 401, in different words", async () => {
    const org = await admin.org();
    const { id, token } = await admin.mint(org, grants({ orgID: org.id }, "read buckets"));
    const me = (sent) => admin.as(sent).request("GET", "/me");
    expect(await me("dead")).toEqual(error(401, "unauthorized", /^unauthorized access$/));
    expect(await me(token)).toEqual(
      error(401, "unauthorized", /^read:users\/\w{16} is unauthorized$/),
    );

    await admin.call("PATCH", `/authorizations/${id}`, { status: "inactive" });
    expect(await me(token)).toEqual(error(401, "unauthorized", /token is inactive/));
    expect(await admin.as(token).call("GET", `/orgs?org=${org.name}`)).toMatchObject({ orgs: [] });
  });

  test("an absent organization is a 404, and a hidden one an empty list", async () => {
    const org = await admin.org();
    expect(await admin.request("POST", "/orgs", { name: ` ${org.name} ` })).toEqual(
      error(422, "conflict", /already exists/),
    );
    expect(await admin.request("GET", "/orgs?org=none")).toEqual(
      error(404, "not found", /^organization name "none" not found/),
    );
    expect(await admin.request("GET", `/orgs/${NO_SUCH_ID}`)).toEqual(
      error(404, "not found", /^organization not found/),
    );
    expect((await admin.request("GET", "/orgs/short")).status).toBe(400);

    const byOrgId = await narrow(org, grants({ orgID: org.id }, "read orgs"));
    const byId = await narrow(org, grants({ id: org.id }, "read orgs"));
    expect([await byOrgId.orgNamed(org.name), await byId.orgNamed(org.name)]).toMatchObject([
      undefined,
      { id: org.id },
    ]);
    expect((await byId.request("GET", `/orgs/${NO_SUCH_ID}`)).status).toBe(401);
    expect(await byId.request("POST", "/orgs", { name: unique("org") })).toEqual(
      error(401, "unauthorized", /^write:orgs is/),
    );
  });

  test("an absent bucket is a 404, and a hidden one is not", async () => {
    const org = await admin.org();
    const { id } = await admin.bucket(org, "data");
    const blind = await narrow(org, grants({ id: org.id }, "read orgs"));
    const named = (name) => blind.request("GET", `/buckets?orgID=${org.id}&name=${name}`);
    expect(await named("none")).toEqual(error(404, "not found", /^bucket "none" not found/));
    expect(await named("data")).toMatchObject({ status: 200, body: { buckets: [] } });
    expect(await blind.request("GET", `/buckets/${id}`)).toEqual(
      error(401, "unauthorized", `read:orgs/${org.id}/buckets/${id} is`),
    );
    expect(await blind.request("GET", `/buckets/${NO_SUCH_ID}`)).toEqual(
      error(404, "not found", /^bucket not found/),
    );
  });

  test("buckets are paged by name from either end, and hidden afterwards", async () => {
    const org = await admin.org();
    await admin.bucket(org, "data");
    await admin.bucket(org, "Alpha");
    const blind = await narrow(org, grants({ id: org.id }, "read orgs"));
    const names = async (client, query) =>
      (await client.call("GET", `/buckets?orgID=${org.id}&${query}`)).buckets.map(
        ({ name }) => name,
      );
    expect(await names(admin, "")).toEqual(["Alpha", "_monitoring", "_tasks", "data"]);
    expect(await names(blind, "limit=2&descending=false")).toEqual(["_monitoring"]);
    expect(await names(blind, "limit=2&descending=true")).toEqual(["_tasks"]);
    expect((await admin.request("GET", "/buckets?limit=101")).status).toBe(400);
  });

  test("a bucket's name and retention are checked", async () => {
    const org = await admin.org();
    const create = (name, retentionRules) =>
      admin.request("POST", "/buckets", { orgID: org.id, name, retentionRules });
    expect((await create("plain")).body.retentionRules).toEqual(rule(0, 604_800));
    expect((await create("hour", rule(172_799))).body.retentionRules).toEqual(rule(172_799, 3600));
    expect((await create("day", rule(172_800))).body.retentionRules).toEqual(rule(172_800, 86_400));
    expect((await create("week", rule(15_552_000))).body.retentionRules).toEqual(
      rule(15_552_000, 604_800),
    );
    expect(await create("plain")).toEqual(error(422, "conflict", /already exists/));
    expect(await create("brief", rule(3599))).toEqual(
      error(500, "internal error", /at least 1h0m0s/),
    );
    expect(await create("wide", rule(3600, 7200))).toEqual(
      error(500, "internal error", /greater than the shard/),
    );
    expect([(await create("_mine")).status, (await create('a"b')).status]).toEqual([400, 400]);
  });

  test("an update does not adjust the shard duration", async () => {
    const org = await admin.org();
    const { id } = await admin.bucket(org, "data", 0, { description: "old" });
    const update = (body) => admin.request("PATCH", `/buckets/${id}`, body);
    expect(await update({ retentionRules: rule(86_400) })).toEqual(
      error(422, "unprocessable entity", /shard-group duration must/),
    );
    const { body } = await update({ retentionRules: rule(86_400, 3600), description: "" });
    expect([body.retentionRules, body.description]).toEqual([rule(86_400, 3600), undefined]);
    expect((await update({ retentionRules: [] })).body.retentionRules).toEqual(rule(86_400, 3600));
    expect((await update({ retentionRules: rule(0) })).body.retentionRules).toEqual(rule(0, 3600));
  });

  test("a retry makes a second token, and permissions cannot be edited", async () => {
    const org = await admin.org();
    const permissions = grants({ orgID: org.id }, "read buckets");
    const [first, second] = [
      await admin.mint(org, permissions, "same"),
      await admin.mint(org, permissions, "same"),
    ];
    expect([first.token, first.org]).toEqual([expect.stringMatching(/^[-\w]{86}==$/), org.name]);
    expect((await admin.tokens(org)).map(({ id }) => id)).toEqual([first.id, second.id]);

    const path = `/authorizations/${first.id}`;
    await admin.call("PATCH", path, { permissions: grants({}, "write buckets") });
    const isHashed = !program || program.minor >= 9;
    expect(await admin.call("GET", path)).toMatchObject({
      permissions,
      token: isHashed ? "" : first.token,
    });
    expect(
      (await admin.request("POST", "/authorizations", { orgID: org.id, permissions: [] })).status,
    ).toBe(400);
  });

  test("a token may mint without seeing, and grants only what it has", async () => {
    const org = await admin.org();
    const writing = grants({ orgID: org.id }, "write buckets");
    const minter = await narrow(org, [
      ...grants({}, "write authorizations", "write users", "read users"),
      ...writing,
    ]);
    const { id } = await minter.mint(org, writing);
    expect(await minter.tokens(org)).toEqual([]);
    expect(await minter.request("GET", `/authorizations/${id}`)).toEqual(
      error(401, "unauthorized", /^read:orgs\/\w+\/authorizations/),
    );
    const wider = { orgID: org.id, permissions: grants({}, "write buckets") };
    expect(await minter.request("POST", "/authorizations", wider)).toEqual(
      error(403, "forbidden", /write:buckets is not allowed/),
    );
  });

  test("a grant by id covers one bucket, and not its successor", async () => {
    const org = await admin.org();
    const { id } = await admin.bucket(org, "mine");
    await admin.bucket(org, "other");
    const writer = await narrow(org, grants({ id, orgID: org.id }, "write buckets"));
    expect(
      await Promise.all(["mine", "other", "none"].map((name) => writer.write(org, name))),
    ).toEqual([204, 403, 404]);
    await admin.call("DELETE", `/buckets/${id}`);
    await admin.bucket(org, "mine");
    expect(await writer.write(org, "mine")).toBe(403);
  });

  test("an organization takes its buckets with it, and leaves its tokens working but hidden", async () => {
    const org = await admin.org();
    const bucket = await admin.bucket(org, "data");
    const { id, token } = await admin.mint(org, grants({}, "read orgs"));
    await admin.call("DELETE", `/orgs/${org.id}`);
    expect((await admin.request("GET", `/buckets/${bucket.id}`)).status).toBe(404);
    expect(await admin.request("GET", `/authorizations/${id}`)).toEqual(
      error(404, "not found", /^organization not found/),
    );
    expect([await admin.tokens(org), await admin.knows(token)]).toEqual([[], true]);

    await admin.call("DELETE", `/authorizations/${id}`);
    expect(await admin.knows(token)).toBe(false);
    expect(await admin.request("DELETE", `/authorizations/${id}`)).toEqual(
      error(404, "not found", /^authorization not found/),
    );
  });

  test("a database's first mapping is its default, and mappings go with their bucket", async () => {
    const org = await admin.org();
    const [one, two] = [await admin.bucket(org, "one"), await admin.bucket(org, "two")];
    const map = ({ id: bucketID }, retention_policy) =>
      admin.request("POST", "/dbrps", {
        orgID: org.id,
        bucketID,
        database: "db",
        retention_policy,
      });
    const [first, second] = [(await map(one, "a")).body, (await map(two, "b")).body];
    expect([first.default, second.default]).toEqual([true, false]);
    expect(await map(two, "a")).toEqual(
      error(422, "conflict", /mapping with same orgID, db, and rp exists/),
    );
    expect((await map(two, "a/b")).status).toBe(400);

    await admin.call("PATCH", `/dbrps/${second.id}?orgID=${org.id}`, { default: true });
    const { content } = await admin.call("GET", `/dbrps?orgID=${org.id}&bucketID=${one.id}`);
    expect(content).toMatchObject([
      { id: first.id, default: false },
      { id: one.id, virtual: true },
    ]);
    await admin.call("DELETE", `/buckets/${two.id}`);
    expect(await admin.mappings(org)).toMatchObject([{ id: first.id, default: true }]);
    expect(await admin.request("DELETE", `/dbrps/${second.id}?orgID=${org.id}`)).toEqual(
      error(404, "not found", /unable to find DBRP/),
    );
  });
});
