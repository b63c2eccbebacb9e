// Usage: run [compose] [rollout] [addons] [buckets] [terraform] [channels] [failover]
//   [--runs N] [--release FILE] [--service-account] [--driver="--targets 10000"]
import { readFileSync } from "node:fs";
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import * as z from "zod";
import { describeInflux, findInfluxd } from "../src/dev/influxdb/local.ts";
import { ensureTofu } from "../src/dev/tofu.ts";
import { ensureToolchain } from "../src/dev/toolchain.ts";
import { addonLoad } from "./addons.ts";
import { bucketLoad } from "./buckets.ts";
import { CHANNEL_FIGURES, measureChannel } from "./channels.ts";
import { COMPOSE_FIGURES, measureCompose } from "./compose.ts";
import { FAILOVER_FIGURES, measureFailover } from "./failover.ts";
import { type Figure, printFigures } from "./figures.ts";
import { growthFigures, measureGrowth } from "./growth.ts";
import { sampleRelease, withoutWebhooks } from "./releases.ts";
import { measureRollout, ROLLOUT_FIGURES } from "./rollout.ts";
import { measureTerraform, TERRAFORM_FIGURES } from "./terraform.ts";

const { values, positionals } = parseArgs({
  options: {
    runs: { type: "string" },
    release: { type: "string" },
    driver: { type: "string" },
    // The floor is an administrator's writes, which skip RBAC and API Priority and Fairness.
    "service-account": { type: "boolean", default: false },
  },
  allowPositionals: true,
});
const chosen = z
  .array(z.enum(["compose", "rollout", "addons", "buckets", "terraform", "channels", "failover"]))
  .parse(positionals);
const toolchain = await ensureToolchain(process.env, console.error);

async function report<Run>(
  name: (typeof chosen)[number],
  usualRuns: number,
  figures: readonly Figure<Run>[],
  measure: () => Promise<Run>,
): Promise<void> {
  if (chosen.length > 0 && !chosen.includes(name)) return;
  const count = z.coerce
    .number()
    .int()
    .min(1)
    .parse(values.runs ?? usualRuns);
  const runs: Run[] = [];
  while (runs.length < count) {
    console.error(`${name}: run ${runs.length + 1} of ${count}`);
    runs.push(await measure());
  }
  console.log(
    `\n${name}, with Node ${process.version} on ${cpus().length} × ${cpus()[0]?.model}\n`,
  );
  if (!printFigures(figures, runs)) process.exitCode = 1;
}

const driverFlags = values.driver?.split(" ") ?? [];
await report("compose", 5, COMPOSE_FIGURES, () =>
  measureCompose(toolchain, driverFlags, values["service-account"]),
);
await report("rollout", 3, ROLLOUT_FIGURES, () => measureRollout(toolchain));
await report("addons", 3, growthFigures("add-on"), () =>
  measureGrowth(toolchain, "clevercloud", addonLoad),
);
await report("buckets", 3, growthFigures("bucket"), async () => {
  const influxd = await findInfluxd(process.env);
  console.error(`InfluxDB is ${describeInflux(influxd)}.`);
  return measureGrowth(toolchain, "influxdb", (place) => bucketLoad(place, influxd));
});
await report("terraform", 3, TERRAFORM_FIGURES, async () =>
  measureTerraform(toolchain, await ensureTofu(process.env, console.error)),
);
await report("channels", 3, CHANNEL_FIGURES, () =>
  measureChannel(
    toolchain,
    values.release ? withoutWebhooks(readFileSync(values.release, "utf8")) : sampleRelease(),
  ),
);
await report("failover", 5, FAILOVER_FIGURES, () => measureFailover(toolchain));
