import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { CleverCloudSimulator } from "../../src/dev/clever-cloud/simulator.ts";
import { AddonsApi } from "../../src/modules/clevercloud/api/addons.ts";
import { CleverCloudClient } from "../../src/modules/clevercloud/api/client.ts";
import { resolvePlan } from "../../src/modules/clevercloud/catalogue.ts";
import { credentialsFrom } from "../../src/modules/clevercloud/config/credentials.ts";
import { PRODUCTS } from "../../src/modules/clevercloud/products.ts";
import { HttpClient } from "../../src/net/http.ts";

// What Chandler assumes of Clever Cloud. Against a real account, it creates and deletes one
// configuration provider, which is free.

async function service({ env } = process) {
  const organisation = env.CHANDLER_TEST_CLEVER_CLOUD_ORGANISATION;
  if (organisation) {
    const table = {
      token: env.CHANDLER_TEST_CLEVER_CLOUD_TOKEN,
      secret: env.CHANDLER_TEST_CLEVER_CLOUD_SECRET,
    };
    return { label: "a REAL account", organisation, table, env };
  }
  const simulator = await CleverCloudSimulator.start();
  afterAll(() => simulator.stop());
  const { token, secret, ...account } = simulator.accounts.add();
  return {
    label: "the simulator",
    ...account,
    table: { token, secret },
    endpoint: simulator.url,
    env: {},
  };
}

const { label, organisation, table, endpoint, env } = await service();
console.info(`The Clever Cloud contract suite runs against ${label}.`);

function apiWith(credentials) {
  const http = new HttpClient({ env, timeoutMs: 30_000, maxBytes: 2 ** 26 });
  const options = {
    http,
    credentials: credentialsFrom(credentials, "test"),
    endpoint,
    account: "them",
    observe() {},
  };
  return new AddonsApi(new CleverCloudClient(options), organisation, 30_000);
}

describe(`Clever Cloud (${label})`, () => {
  const api = apiWith(table);
  const now = () => performance.now();
  const nameOf = ({ name }) => name;
  const unguarded = () => {};

  test("a wrong signature is refused", async () => {
    const forged = apiWith({ ...table, secret: "wrong" });
    await expect(forged.addons(now(), nameOf, "any")).rejects.toMatchObject({
      reason: "Unauthorized",
    });
  });

  test("the catalogue has every kind's provider and fixed plan, and databases have versions", async () => {
    const providers = await api.catalogue.since(now());
    for (const { provider, plan, versionKey } of PRODUCTS) {
      const plans = providers.find(({ id }) => id === provider)?.plans.map(({ id }) => id);
      expect(plans, provider).toContainEqual(plan ?? expect.stringMatching(/^plan_/));
      if (versionKey) expect((await api.versions(provider, now())).dedicated).not.toEqual({});
    }
  });

  test("an add-on is made, listed by its name, configured and deleted", async () => {
    const product = PRODUCTS.find(({ shape }) => shape === "config");
    const { planId: plan, region } = await resolvePlan(product, {}, api, true);
    // As long as a name of Chandler's can be.
    const name = `kubernetes::ConfigProvider::${crypto.randomUUID()}::chandler-test/`.padEnd(
      126,
      "x",
    );
    const addon = await api.create(
      { name, providerId: product.provider, plan, region, options: {} },
      unguarded,
    );
    onTestFinished(() => api.delete(addon.id, unguarded));

    const listed = () => apiWith(table).addons(now(), nameOf, name);
    await expect.poll(listed, { interval: 1000 }).toEqual([addon.id]);
    expect(await api.addon(addon.id)).toMatchObject({ name, region, plan: { id: plan } });
    expect(await api.addon(addon.realId)).toBeUndefined();

    await api.configure(addon, { A: "1", B: "é" }, unguarded);
    await apiWith(table).configure(addon, { B: "é" }, unguarded);
    expect([await api.configuration(addon), await api.variables(addon.id)]).toEqual([
      { B: "é" },
      { B: "é" },
    ]);

    await api.delete(addon.id, unguarded);
    await expect.poll(() => api.addon(addon.id), { interval: 1000 }).toBeUndefined();
  });
});
