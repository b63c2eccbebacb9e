import * as z from "zod";
import { StringMap } from "../formats/json.ts";
import type { Environment } from "../net/proxy.ts";
import { modulesNamed } from "../operator/modules.ts";
import { ControlPlane } from "./control-plane.ts";
import { install, LocalOperator } from "./local-operator.ts";
import type { Stage } from "./stage.ts";
import { ensureToolchain } from "./toolchain.ts";
import { waitUntil } from "./wait.ts";

const SOURCES = `\
apiVersion: v1
kind: Secret
metadata: {name: db}
stringData: {user: shop, password: "p@ss/word", host: db.internal}
`;

const TARGET = `\
apiVersion: v1
kind: Secret
metadata:
  name: web
  annotations:
    fancycrets.secretSource.0: db
    fancycrets.secretFormat.DATABASE_URL: "postgres://{user}:{password|urlencode}@{host}:{port|default=5432}/shop"
`;

const Stored = z.object({
  metadata: z.object({ annotations: StringMap }),
  data: StringMap.default({}),
});

export async function runDemo(executable: string, env: Environment, stage: Stage): Promise<void> {
  stage.step("Start a real kube-apiserver and etcd");
  const cluster = await ControlPlane.start(await ensureToolchain(env, stage.say));
  let operator: LocalOperator | undefined;
  try {
    stage.say(`Listening on ${cluster.server}`);

    stage.step("Run Chandler with nothing but a Role in one namespace");
    const args = ["--modules", "secrets", "--namespace", "default"];
    stage.command(["chandler", "run", ...args]);
    const modules = modulesNamed(["secrets"]);
    const kubeconfig = await install(cluster, {
      modules,
      namespaces: ["default"],
      home: "default",
    });
    operator = new LocalOperator({ executable, kubeconfig, args });
    await operator.ready();
    stage.say("Ready.");

    await new Story(cluster, stage).tell();
    stage.step("Clean up");
  } finally {
    await operator?.stop();
    await cluster.stop();
  }
  stage.say('Done. "make dev" leaves such a cluster running for you to try.');
}

/** Each scene does something with kubectl, waits for Chandler, and shows what the cluster holds. */
class Story {
  constructor(
    private readonly cluster: ControlPlane,
    private readonly stage: Stage,
  ) {}

  async tell(): Promise<void> {
    this.stage.step("Compose a Secret from a source");
    await this.kubectl(["apply", "-f", "-"], `${SOURCES}---\n${TARGET}`);
    await this.show(({ url }) => url.includes("p%40ss%2Fword"));

    this.stage.step("Rotate the password, and the composed key follows");
    await this.patchSecret("db", { stringData: { password: "n3w:pass" } });
    await this.show(({ url }) => url.includes("n3w%3Apass"));

    this.stage.step("Take a key away: the data stays, and the Secret says why");
    await this.patchSecret("db", { data: { host: null } });
    await this.show(({ url, error }) => error !== undefined && url.includes("db.internal"));

    this.stage.step("Put it back, and the Secret heals");
    await this.patchSecret("db", { stringData: { host: "db-2.internal" } });
    await this.show(({ url, error }) => error === undefined && url.includes("db-2.internal"));
  }

  private patchSecret(name: string, patch: object): Promise<void> {
    return this.kubectl(["patch", "secret", name, "-p", JSON.stringify(patch)]);
  }

  private async kubectl(args: readonly string[], input?: string): Promise<void> {
    this.stage.command(["kubectl", ...args]);
    if (input) this.stage.say(input.replace(/^(?=.)/gm, "| "));
    this.stage.say(await this.cluster.kubectl(args, input));
  }

  private async show(isExpected: (web: Web) => boolean): Promise<void> {
    await waitUntil("Chandler has acted", async () => isExpected(await this.readWeb()));
    const { url, error } = await this.readWeb();
    this.stage.say(`=> web: DATABASE_URL=${url}`);
    if (error) this.stage.say(`=> web: chandler.dev/error: ${error}`);
  }

  private async readWeb(): Promise<Web> {
    const json = await this.cluster.kubectl(["get", "secret", "web", "--output=json"]);
    const { metadata, data } = Stored.parse(JSON.parse(json));
    const url = Buffer.from(data.DATABASE_URL ?? "", "base64").toString();
    return { url, error: metadata.annotations["chandler.dev/error"] };
  }
}

interface Web {
  readonly url: string;
  readonly error: string | undefined;
}
