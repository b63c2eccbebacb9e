import { readFileSync } from "node:fs";
import { describe, test } from "vitest";
import { useCluster } from "../support/cluster.ts";
import { upstreamFixture } from "../support/fixtures.ts";

const example = upstreamFixture("fancycrets/examples/hello-secrets.yaml");

describe.runIf(example)("fancycrets", () => {
  const cluster = useCluster();

  test("its example, applied as its README says, gives its result", async () => {
    const ns = await cluster.namespace();
    await ns.startOperator();
    await ns.kubectl(["apply", "-f", example]);
    const enabled = readFileSync(example, "utf8")
      .replace("annotations: {}", "annotations:")
      .replaceAll('#"', '"');
    await ns.kubectl(["apply", "-f", "-"], enabled);

    await ns.expectData("env1-swamibot", {
      INIT_KEY: "initValue",
      COMMON_TOKEN: "commonValue",
      ENV_TOKEN: "https://external-service.test/?static_token=env1Value",
    });
  });
});
