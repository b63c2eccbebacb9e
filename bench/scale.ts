// Every module at once: idle, at its usual size, and at ten times that.
import type { LocalOperator } from "../src/dev/local-operator.ts";
import type { Toolchain } from "../src/dev/toolchain.ts";
import { waitUntil } from "../src/dev/wait.ts";
import { objectsAt, textAt } from "../src/formats/json.ts";
import { Lease } from "../src/kube/builtin.ts";
import { pause } from "../src/net/backoff.ts";
import { DEFAULT_HOME } from "../src/operator/rbac.ts";
import type { Figure } from "./figures.ts";
import { type Fleet, type Sort, withFleet } from "./fleet.ts";
import { emptyNodeMiB, memoryOf } from "./memory.ts";
import { REQUESTS, total } from "./metrics.ts";
import { atOnce } from "./pool.ts";

const USUAL: readonly (readonly [Sort, number])[] = [
  ["addons", 500],
  ["buckets", 500],
  ["terraform", 20],
  ["channels", 5],
  ["workloads", 500],
];
const GIVE_UP_MS = 30 * 60_000;

interface Load {
  /** Until all of each sort were ready. */
  readonly seconds: ReadonlyMap<Sort, number>;
  /** The longest that a sort with work left went without one more being ready. */
  readonly longestStandstillSeconds: number;
  readonly requests: number;
  readonly peakMiB: number;
  /** For an add-on and a composed Secret of another namespace, made while the backlog is worked. */
  readonly neighbourSeconds: number;
  readonly longestRenewalSeconds: number;
}

interface Run {
  readonly idleMiB: number;
  readonly emptyNodeMiB: number;
  readonly usual: Load;
  readonly large: Load;
}

const timeOf = ({ seconds }: Load): number => Math.max(...seconds.values());

export const SCALE_FIGURES: readonly Figure<Run>[] = [
  { name: "Idle RSS ÷ empty Node", atMost: 1.7, of: (run) => run.idleMiB / run.emptyNodeMiB },
  { name: "Idle RSS, MiB", of: (run) => run.idleMiB },
  {
    name: "Time per object, large ÷ usual",
    atMost: 1.25,
    of: ({ usual, large }) => timeOf(large) / timeOf(usual) / 10,
  },
  {
    name: "Remote requests per object, large ÷ usual",
    atMost: 1.25,
    of: ({ usual, large }) => large.requests / usual.requests / 10,
  },
  {
    name: "Memory above idle per object, large ÷ usual",
    atMost: 1.25,
    of: ({ idleMiB, usual, large }) => (large.peakMiB - idleMiB) / (usual.peakMiB - idleMiB) / 10,
  },
  { name: "Peak RSS, usual, MiB", of: ({ usual }) => usual.peakMiB },
  { name: "Peak RSS, large, MiB", of: ({ large }) => large.peakMiB },
  ...USUAL.map(
    ([sort, count]): Figure<Run> => ({
      name: `Until ${count * 10} ${sort} are ready, s`,
      of: ({ large }) => large.seconds.get(sort),
    }),
  ),
  {
    name: "Longest standstill of a module, % of the large backlog's time",
    atMost: 5,
    of: ({ large }) => (100 * large.longestStandstillSeconds) / timeOf(large),
  },
  {
    name: "Another namespace's wait, % of the large backlog's time",
    atMost: 5,
    of: ({ large }) => (100 * large.neighbourSeconds) / timeOf(large),
  },
  {
    name: "Longest time between renewals of the Lease (due every 2), s",
    atMost: 4,
    of: ({ large }) => large.longestRenewalSeconds,
  },
];

export async function measureScale(toolchain: Toolchain): Promise<Run> {
  const idleMiB = await withFleet(toolchain, async (fleet) => {
    const operator = await fleet.start();
    await operator.ready();
    await pause(10_000);
    return memoryOf(operator, "VmRSS");
  });
  const usual = await withFleet(toolchain, (fleet) => measureLoad(fleet, 1));
  const large = await withFleet(toolchain, (fleet) => measureLoad(fleet, 10));
  return { idleMiB, emptyNodeMiB: await emptyNodeMiB(), usual, large };
}

async function measureLoad(fleet: Fleet, factor: number): Promise<Load> {
  await fleet.prepare("load");
  await fleet.prepare("neighbour");
  // The periodic check is left out, as it would count more often in the longer run.
  const operator = await fleet.start("--drift-seconds=3600");
  await operator.waitForLine(/Became the leader/);
  const done = new AbortController();

  // Made while the operator runs, so that the backlog is as urgent as the neighbour's objects.
  const backlog = USUAL.map(([sort, count]) =>
    atOnce(count * factor, (index) => fleet.create(sort, "load", `${sort}-${index}`)),
  );
  const [longestRenewalSeconds, progress, neighbourSeconds] = await Promise.all([
    longestRenewal(fleet, done.signal),
    followProgress(fleet, operator, factor).finally(() => done.abort()),
    Promise.all(backlog).then(() => timeNeighbour(fleet)),
  ]);
  return {
    ...progress,
    requests: await total(operator, REQUESTS),
    peakMiB: await memoryOf(operator, "VmHWM"),
    neighbourSeconds,
    longestRenewalSeconds,
  };
}

async function followProgress(
  { kinds }: Fleet,
  operator: LocalOperator,
  factor: number,
): Promise<Pick<Load, "seconds" | "longestStandstillSeconds">> {
  const startedAt = performance.now();
  const seconds = new Map<Sort, number>();
  const lastGains = new Map<Sort, { ready: number; at: number }>();
  let longestStandstillSeconds = 0;
  while (seconds.size < USUAL.length) {
    await pause(1000 * factor ** 0.5);
    const at = (performance.now() - startedAt) / 1000;
    if (at > GIVE_UP_MS / 1000) throw new Error(`only ${[...seconds.keys()]} became ready`);
    const metrics = await (await fetch(`${await operator.url()}/metrics`)).text();

    for (const [sort, count] of USUAL.filter(([sort]) => !seconds.has(sort))) {
      const ready = readyIn(metrics, kinds[sort].kind);
      const gain = lastGains.get(sort) ?? { ready: 0, at: 0 };
      longestStandstillSeconds = Math.max(longestStandstillSeconds, at - gain.at);
      if (ready > gain.ready) lastGains.set(sort, { ready, at });
      if (ready >= count * factor) seconds.set(sort, at);
    }
  }
  return { seconds, longestStandstillSeconds };
}

function readyIn(metrics: string, kind: string): number {
  const [, rest = "0"] = metrics.split(`chandler_objects{kind="${kind}",state="Ready"} `);
  return Number.parseFloat(rest);
}

async function timeNeighbour({ client, kinds, create }: Fleet): Promise<number> {
  const at = { namespace: "neighbour", name: "one" };
  const startedAt = performance.now();
  await Promise.all([
    create("addons", at.namespace, at.name),
    create("secrets", at.namespace, at.name),
  ]);
  await waitUntil("the neighbour is served", async () => {
    const conditions = objectsAt(await client.get(kinds.addons, at), "status", "conditions");
    const isReady = conditions.some(({ reason }) => reason === "Available");
    return isReady && textAt(await client.get(kinds.secrets, at), "data", "URL");
  });
  return (performance.now() - startedAt) / 1000;
}

/** By the times that the leader itself writes. */
async function longestRenewal({ client }: Fleet, done: AbortSignal): Promise<number> {
  const fromVersion = await client.currentVersion(Lease, DEFAULT_HOME);
  const options = { fromVersion, timeoutSeconds: GIVE_UP_MS / 1000, timeoutMs: GIVE_UP_MS };
  const times: number[] = [];
  for await (const event of await client.watch(Lease, DEFAULT_HOME, options)) {
    if ("object" in event) times.push(Date.parse(event.object.spec.renewTime ?? ""));
    if (done.aborted) break;
  }
  return Math.max(...times.map((time, index) => time - (times[index - 1] ?? time))) / 1000;
}
