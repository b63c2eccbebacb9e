// Objects of every module come and go under new names, while their number stays the same.
import { readdir } from "node:fs/promises";
import type { LocalOperator } from "../src/dev/local-operator.ts";
import type { Toolchain } from "../src/dev/toolchain.ts";
import { Metadata } from "../src/kube/object.ts";
import { pause } from "../src/net/backoff.ts";
import { ROTATE_AT } from "../src/runtime/annotations.ts";
import { REPLICATE_TO } from "../src/runtime/secrets/copies.ts";
import type { Figure } from "./figures.ts";
import { type Fleet, RECEIVERS, type Sort, withFleet } from "./fleet.ts";
import { PASSES, ROLLS_DONE, readySeries, scrape, sumIn } from "./metrics.ts";
import { until } from "./waits.ts";

const TICK_MS = 500;
const LIVING = 10;
/** One of each sort is replaced in so many ticks. */
const PACE: readonly (readonly [Sort, number])[] = [
  ["secrets", 1],
  ["addons", 2],
  ["buckets", 2],
  ["workloads", 4],
  ["pushed", 4],
  ["users", 6],
  ["channels", 6],
  ["charts", 20],
  ["terraform", 60],
  ["instances", 60],
];
const namespace = "soak";

interface Sample {
  readonly heapMiB: number;
  readonly files: number;
  readonly watches: number;
  readonly readyKinds: readonly string[];
}
type Quantity = "heapMiB" | "files" | "watches";

interface Run {
  readonly samples: readonly Sample[];
  readonly passes: number;
  readonly rolls: number;
  /** Kinds of which no object was Ready in the last quarter, and whose code has therefore not been soaked. */
  readonly idleKinds: number;
  readonly copies: number;
}

/** The least in a quarter of the run, which for the heap is what a collection leaves. */
function leastIn({ samples }: Run, quarter: number, field: Quantity): number {
  const size = samples.length / 4;
  return Math.min(
    ...samples.slice((quarter - 1) * size, quarter * size).map((sample) => sample[field]),
  );
}

// The first quarter is the warm-up.
const growthOf = (name: string, field: Quantity): Figure<Run>[] => [
  {
    name: `${name}, last quarter ÷ second`,
    atMost: 1.1,
    of: (run) => leastIn(run, 4, field) / leastIn(run, 2, field),
  },
  { name: `${name}, last quarter`, of: (run) => leastIn(run, 4, field) },
];

export const SOAK_FIGURES: readonly Figure<Run>[] = [
  ...growthOf("Heap in MiB", "heapMiB"),
  ...growthOf("Open files and sockets", "files"),
  ...growthOf("Watches on the API server", "watches"),
  { name: "Reconciles", of: ({ passes }) => passes },
  { name: "Staged rolls", of: ({ rolls }) => rolls },
  { name: "Copies at the end", atMost: LIVING * RECEIVERS, of: ({ copies }) => copies },
  {
    name: "Kinds with no Ready object in the last quarter",
    atMost: 0,
    of: ({ idleKinds }) => idleKinds,
  },
];

export function measureSoak(toolchain: Toolchain, minutes: number): Promise<Run> {
  return withFleet(toolchain, async (fleet) => {
    await fleet.prepare(namespace);
    const operator = await fleet.start("--drift-seconds=30");
    await leaveCopiesBehind(fleet, operator);
    const living = new Map(PACE.map(([sort]): [Sort, Metadata[]] => [sort, []]));
    const samples: Sample[] = [];
    const end = performance.now() + minutes * 60_000;
    for (let tick = 0; performance.now() < end; tick++) {
      for (const [sort] of PACE.filter(([, ticks]) => tick % ticks === 0)) {
        await replace(fleet, sort, `${sort}-${tick}`, living.get(sort) ?? []);
      }
      if (tick % 8 === 0) {
        const change = { stringData: { password: String(tick) } };
        await fleet.client.patch(fleet.kinds.secrets, { namespace, name: "source" }, change);
        const user = living.get("users")?.at(-2);
        const metadata = { annotations: { [ROTATE_AT]: String(tick) } };
        if (user) await fleet.client.patch(fleet.kinds.users, user, { metadata });
        samples.push(await sampleOf(operator, fleet));
      }
      await pause(TICK_MS);
    }
    const metrics = await scrape(operator);
    const ready = samples.slice(samples.length * 0.75).flatMap(({ readyKinds }) => readyKinds);
    const idle = kindNames(fleet).filter((kind) => !ready.includes(kind));
    if (idle.length > 0) console.error(`Kinds with no Ready object: ${idle.join(", ")}`);
    return {
      samples,
      passes: sumIn(metrics, PASSES),
      rolls: sumIn(metrics, ROLLS_DONE),
      idleKinds: idle.length,
      copies: await fleet.countCopies(),
    };
  });
}

/** So that copies which have lost their source are soaked too. Fails if nothing is pushed. */
async function leaveCopiesBehind(
  { client, kinds, create, countCopies }: Fleet,
  operator: LocalOperator,
): Promise<void> {
  const { metadata } = await create("pushed", namespace, "deleted");
  await until(operator, async () => (await countCopies()) === RECEIVERS);
  await client.delete(kinds.pushed, Metadata.parse(metadata));
}

async function replace(
  { client, kinds, create }: Fleet,
  sort: Sort,
  name: string,
  living: Metadata[],
): Promise<void> {
  living.push(Metadata.parse((await create(sort, namespace, name)).metadata));
  const oldest = living.length > LIVING ? living.shift() : undefined;
  if (oldest) await client.delete(kinds[sort], oldest);
  // Copies outlive a deleted source, so a source stops asking for them before it is deleted.
  const retiring = sort === "pushed" && living.at(-LIVING / 2);
  const metadata = { annotations: { [REPLICATE_TO]: null } };
  if (retiring) await client.patch(kinds[sort], retiring, { metadata });
}

function kindNames({ kinds }: Fleet): string[] {
  return [...new Set(Object.values(kinds).map(({ kind }) => kind))];
}

async function sampleOf(operator: LocalOperator, fleet: Fleet): Promise<Sample> {
  // Those on the built-in kinds that it follows. The cluster's own controllers add a fixed few.
  const open = (await fleet.cluster.kubectl(["get", "--raw=/metrics"])).matchAll(
    /^apiserver_longrunning_requests\{.*resource="(?:secrets|configmaps|deployments)".*verb="WATCH".* (\d+)$/gm,
  );
  const metrics = await scrape(operator);
  return {
    readyKinds: kindNames(fleet).filter((kind) => sumIn(metrics, readySeries(kind)) > 0),
    heapMiB: sumIn(metrics, /^nodejs_heap_size_used_bytes (\S+)$/gm) / 2 ** 20,
    files: (await readdir(`/proc/${operator.pid}/fd`)).length,
    watches: [...open].reduce((sum, [, count]) => sum + Number(count), 0),
  };
}
