import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { upstreamFixture } from "../support/fixtures.ts";
import { scratch } from "../support/scratch.ts";
import { bench, inline, THING } from "../support/terraform.ts";
import { HOME, listenForPods, useNode } from "./cluster.ts";

const cluster = useNode();
const upstream = upstreamFixture("opr8r");

/** A namespace that admits only restricted pods, and a server that they can reach. */
async function restricted() {
  const it = await bench(cluster);
  await cluster.kubectl([
    "label",
    "namespace",
    it.ns.name,
    "pod-security.kubernetes.io/enforce=restricted",
  ]);
  const world = { heard: [], held: [], isOpen: false, files: {} };
  const server = createServer(({ url }, response) => {
    world.heard.push(decodeURIComponent(url.slice(1)));
    if (url === "/create" && !world.isOpen) world.held.push(response);
    else response.end(world.files[url]);
  });
  const origin = await listenForPods(server);

  const call = (path) => `node -e 'fetch(\\"${origin}/${path}\\")'`;
  const slow = `resource "terraform_data" "slow" {
  provisioner "local-exec" { command = "${call("create")}" }
  provisioner "local-exec" {
    when    = destroy
    command = "${call("destroy")}"
  }
}`;
  const open = () => {
    world.isOpen = true;
    for (const response of world.held) response.end();
  };
  const midApply = async () => {
    await it.module().create(inline(slow));
    await expect.poll(() => world.heard).toEqual(["create"]);
    const { items } = await cluster.call("GET", `${it.ns.path}/pods`);
    return items[0].metadata.name;
  };
  return { it, db: it.module(), world, origin, slow, open, midApply };
}

test("the image has its programs, and is not root", async () => {
  const script =
    "id -u; node --version; tofu version; git --version; ssh -V 2>&1; clever-kubernetes-operator -V; ls /etc/ssl/certs/ca-certificates.crt";
  const output = await cluster.kubectl([
    ...HOME,
    "exec",
    "deployment/chandler",
    "--",
    "sh",
    "-ec",
    script,
  ]);
  expect(output).toMatch(
    /^65532\nv24\..*OpenTofu v1\.11.*git version.*OpenSSH.*clever-kubernetes-operator.*\.crt\n$/s,
  );
});

test("a SimpleResource runs in a Job whose log shows the run and not the value", async () => {
  const { it } = await restricted();
  const simple = await it.ready({ length: 30, vars: { special: "false" } }, it.simple());
  const { random_value: value } = await it.ns.data("value-simple-outputs");
  const log = await it.ns.kubectl([
    "logs",
    "-l",
    "infra.opr8r/simpleresource=value,app=terraform,action=apply",
  ]);
  expect([value.length, log.includes(value)]).toEqual([30, false]);
  expect(log).toContain("random_string.value: create done");

  await simple.delete();
  await simple.expectGone();
  await expect
    .poll(() => it.ns.kubectl(["get", "jobs,secrets,roles,rolebindings,sa", "-oname"]))
    .toBe("serviceaccount/default\n");
});

test("so does one with the longest name", async () => {
  const { it } = await restricted();
  const simple = await it.ready({ length: 1 }, it.simple(`0.${"a".repeat(251)}`));
  await simple.delete();
  await simple.expectGone();
});

test.runIf(upstream)("opr8r's sample applies unchanged", async () => {
  const sample = readFileSync(join(upstream, "simple_v1alpha1_simpleresource.yaml"), "utf8");
  await cluster.kubectl(["apply", "-f", "-"], sample);
  await cluster.kubectl(
    ["wait", "-f", "-", "--for=jsonpath={.status.phase}=Ready", "--timeout=120s"],
    sample,
  );
  const length = await cluster.kubectl([
    "get",
    "secret",
    "simpleresource-sample-simple-outputs",
    "-ojsonpath={.data.length}",
  ]);
  expect(atob(length)).toBe("16");
  await cluster.kubectl(["delete", "-f", "-", "--timeout=120s"], sample);
});

test("a module reaches its own state, and no other Secret, nor the root file system", async () => {
  const { it, world, origin } = await restricted();
  await it.ns.create("theirs", { password: "not for the module" });
  const probe = `
const fs = require("node:fs");
const token = fs.readFileSync("/var/run/secrets/kubernetes.io/serviceaccount/token", "utf8");
const ask = async (method, path, body) => {
  const headers = { authorization: "Bearer " + token, "content-type": "application/json" };
  const url = "https://" + process.env.KUBERNETES_SERVICE_HOST + "${it.ns.path}/secrets" + path;
  await fetch("${origin}/" + method + " " + path.slice(1) + " " + (await fetch(url, { method, headers, body })).status);
};
(async () => {
  await ask("GET", "/db-tfstate");
  await ask("GET", "/theirs");
  await ask("GET", "");
  await ask("POST", "", '{"metadata": {"name": "db-tfstate-part-1"}}');
  await ask("DELETE", "/db-tfstate");
  await fs.promises.writeFile("/var/tmp/x", "").catch(({ code }) => fetch("${origin}/" + code + " as " + process.getuid()));
})();`;
  const text =
    'resource "terraform_data" "t" {\n  provisioner "local-exec" { command = "node probe.cjs" }\n}';
  const env = { NODE_EXTRA_CA_CERTS: "/var/run/secrets/kubernetes.io/serviceaccount/ca.crt" };
  await it.ready({ source: { inline: { "main.tf": text, "probe.cjs": probe } }, env });
  expect(world.heard).toEqual([
    "GET db-tfstate 200",
    "GET theirs 403",
    "GET  403",
    "POST  403",
    "DELETE db-tfstate 403",
    "EROFS as 65532",
  ]);
});

test("a pod that is evicted mid-apply saves the state first", async () => {
  const { it, db, midApply } = await restricted();
  const name = await midApply();
  await cluster.call("POST", `${it.ns.path}/pods/${name}/eviction`, {
    apiVersion: "policy/v1",
    kind: "Eviction",
    metadata: { name },
  });
  await db.expectReason("Interrupted");
  expect((await it.pull()).resources[0].instances).toMatchObject([{ status: "tainted" }]);
  await db.expectReason("AwaitingApproval", "1 to destroy");
});

test("a container that is killed mid-apply stalls, and names what may exist", async () => {
  const { it, db, midApply } = await restricted();
  const name = await midApply();
  const containerId = () => it.ns.kubectl(["get", "pod", name, "-ojsonpath={..containerID}"]);
  await expect.poll(containerId).not.toBe("");
  const id = (await containerId()).replace("containerd://", "");
  execFileSync("ctr", ["--namespace", "k8s.io", "tasks", "kill", "--signal", "SIGKILL", id]);
  await db.expectReason("OutcomeUnknown", "exit code 137");
  await db.expectReason("OutcomeUnknown", "These may exist: terraform_data.slow");
});

test("a run outlives the operator's pod, and a foreground deletion of its object", async () => {
  const { it, db, world, open, midApply } = await restricted();
  await midApply();
  await cluster.kubectl([...HOME, "delete", "pod", "--all", "--force", "--grace-period=0"]);
  await it.ns.kubectl(["delete", "tfm/db", "--cascade=foreground", "--wait=false"]);
  await expect.poll(async () => (await db.status()).phase).toBe("Destroying");
  open();
  await db.expectGone();
  expect(world.heard).toEqual(["create", "destroy"]);
});

test("a namespace that is deleted mid-apply keeps the state, and says what to do", async () => {
  const { it, db, midApply } = await restricted();
  await midApply();
  await cluster.call("DELETE", it.ns.path);
  await db.expectReason("StateHeld", "chandler state pull");
  expect((await it.pull()).resources).toHaveLength(1);
  await db.annotate("release-state", "true");
  await db.expectGone();
});

test("an image that cannot be pulled, and an account that is not listed, are reported and can be mended", async () => {
  const { it, db } = await restricted();
  await db.create(inline(THING, { runner: { image: "localhost/missing:1" } }));
  await db.expectReason("ImageUnavailable", "localhost/missing:1");
  await db.edit({ runner: { image: null, serviceAccountName: "default" } });
  await db.expectReason("NotAllowed", "--terraform-service-accounts");

  await it.ns.kubectl(["create", "serviceaccount", "deployer"]);
  await db.edit({
    runner: { serviceAccountName: "deployer", resources: { limits: { cpu: 1, memory: "1Gi" } } },
  });
  await db.expectReason("Available");
  const pod = await it.ns.kubectl([
    "get",
    "pods",
    "--field-selector=spec.serviceAccountName=deployer",
    "-ojsonpath={..containers[0].resources.limits}",
  ]);
  expect(JSON.parse(pod)).toEqual({ cpu: "1", memory: "1Gi" });
});

test("an archive's plan is approved in one pod and applied in another, and a large state gets its parts", async () => {
  const { it, db, world, origin } = await restricted();
  const text =
    'resource "terraform_data" "t" {\n  count = 800\n  triggers_replace = [for n in range(40) : uuid()]\n}';
  world.files["/m.tgz"] = execFileSync("tar", ["-czf", "-", "."], {
    cwd: scratch({ "main.tf": text }),
  });
  await db.create({ approval: "Manual", source: { archive: { url: `${origin}/m.tgz` } } });
  await it.chandler(["approve", "tfm/db", "--id", (await db.plan()).id]);
  await db.expectReason("Available", "800 resources");
  expect([(await it.ledger()).blobs.tfstate.parts.length > 0, world.heard]).toEqual([
    true,
    ["m.tgz"],
  ]);
});
