// Every module at once: idle, at its usual size, and at ten times that.
import type { LocalOperator } from "../src/dev/local-operator.ts";
import type { Toolchain } from "../src/dev/toolchain.ts";
import { waitUntil } from "../src/dev/wait.ts";
import { objectsAt, textAt } from "../src/formats/json.ts";
import { Lease } from "../src/kube/builtin.ts";
import { pause } from "../src/net/backoff.ts";
import { DEFAULT_HOME } from "../src/operator/rbac.ts";
import { countComplete } from "./deployments.ts";
import type { Figure } from "./figures.ts";
import { type Fleet, RECEIVERS, type Sort, withFleet } from "./fleet.ts";
import { emptyNodeMiB, memoryOf } from "./memory.ts";
import { countReady, REQUESTS, ROLLS_DONE, readySeries, scrape, sumIn, total } from "./metrics.ts";
import { atOnce } from "./pool.ts";
import { until } from "./waits.ts";

type Backlog = readonly (readonly [Sort, number])[];
/** By module. */
type Sizes = ReadonlyMap<string, Backlog>;

const USUAL: Sizes = new Map([
  ["add-ons", [["addons", 500]]],
  ["buckets", [["buckets", 500]]],
  ["PostgreSQL users", [["users", 50]]],
  [
    "Terraform objects",
    [
      ["terraform", 10],
      ["instances", 10],
    ],
  ],
  [
    "channels",
    [
      ["channels", 3],
      ["charts", 2],
    ],
  ],
  ["pushed Secrets", [["pushed", 10]]],
  ["workloads", [["workloads", 50]]],
]);
const GIVE_UP_MS = 30 * 60_000;

interface Load {
  /** Until all the objects of each module were ready. */
  readonly seconds: ReadonlyMap<string, number>;
  /** From a change to the workloads' Secret, made once they are available, until all have been rolled. */
  readonly rollSeconds: number;
  /** The longest that a module with work left went without one more being ready. */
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
const countOf = (sorts: Backlog): number => sorts.reduce((sum, [, count]) => sum + count, 0);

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
  ...[...USUAL].map(
    ([group, sorts]): Figure<Run> => ({
      name: `Until ${10 * countOf(sorts)} ${group} are ready, s`,
      of: ({ large }) => large.seconds.get(group),
    }),
  ),
  { name: "A staged roll of those workloads, s", of: ({ large }) => large.rollSeconds },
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

export async function measureScale(
  toolchain: Toolchain,
  shrunk: (size: number) => number,
): Promise<Run> {
  const times = (factor: number): Sizes =>
    new Map(
      [...USUAL].map(([group, sorts]) => [
        group,
        sorts.map(([sort, count]) => [sort, shrunk(count * factor)]),
      ]),
    );
  const idleMiB = await withFleet(toolchain, async (fleet) => {
    const operator = await fleet.start();
    await operator.ready();
    await pause(10_000);
    return memoryOf(operator, "VmRSS");
  });
  const usual = await withFleet(toolchain, (fleet) => measureLoad(fleet, times(1), 1000));
  const large = await withFleet(toolchain, (fleet) => measureLoad(fleet, times(10), 3000));
  return { idleMiB, emptyNodeMiB: await emptyNodeMiB(), usual, large };
}

async function measureLoad(fleet: Fleet, sizes: Sizes, pollMs: number): Promise<Load> {
  await fleet.prepare("load");
  await fleet.prepare("neighbour");
  // The periodic check is left out, as it would count more often in the longer run.
  const operator = await fleet.start("--drift-seconds=3600");
  await operator.waitForLine(/Became the leader/);
  const done = new AbortController();

  // Made while the operator runs, so that the backlog is as urgent as the neighbour's objects.
  const backlog = [...sizes.values()]
    .flat()
    .map(([sort, count]) =>
      atOnce(count, (index) => fleet.create(sort, "load", `${sort}-${index}`)),
    );
  const work = Promise.all([
    followProgress(fleet, operator, sizes, pollMs),
    timeRoll(fleet, operator, countOf(sizes.get("workloads") ?? []), pollMs),
  ]);
  const [longestRenewalSeconds, [progress, rollSeconds], neighbourSeconds] = await Promise.all([
    longestRenewal(fleet, done.signal),
    work.finally(() => done.abort()),
    Promise.all(backlog).then(() => timeNeighbour(fleet)),
  ]);
  return {
    ...progress,
    rollSeconds,
    requests: await total(operator, REQUESTS),
    peakMiB: await memoryOf(operator, "VmHWM"),
    neighbourSeconds,
    longestRenewalSeconds,
  };
}

async function followProgress(
  fleet: Fleet,
  operator: LocalOperator,
  sizes: Sizes,
  pollMs: number,
): Promise<Pick<Load, "seconds" | "longestStandstillSeconds">> {
  const startedAt = performance.now();
  const seconds = new Map<string, number>();
  const lastGains = new Map<string, { ready: number; at: number }>();
  let longest = { group: "", from: 0, seconds: 0 };
  while (seconds.size < sizes.size) {
    await pause(pollMs);
    const at = (performance.now() - startedAt) / 1000;
    if (at > GIVE_UP_MS / 1000) throw new Error(`only ${[...seconds.keys()]} became ready`);
    const metrics = await scrape(operator);

    for (const [group, sorts] of [...sizes].filter(([group]) => !seconds.has(group))) {
      const ready = await readyOf(fleet, sorts, metrics);
      const gain = lastGains.get(group) ?? { ready: 0, at: 0 };
      if (at - gain.at > longest.seconds) longest = { group, from: gain.at, seconds: at - gain.at };
      if (ready > gain.ready) lastGains.set(group, { ready, at });
      if (ready >= countOf(sorts)) seconds.set(group, at);
    }
  }
  const { group, from } = longest;
  console.error(
    `Longest standstill: ${group}, for ${longest.seconds.toFixed(0)} s from second ${from.toFixed(0)}`,
  );
  return { seconds, longestStandstillSeconds: longest.seconds };
}

async function readyOf(fleet: Fleet, sorts: Backlog, metrics: string): Promise<number> {
  if (sorts.some(([sort]) => sort === "pushed")) return (await fleet.countCopies()) / RECEIVERS;
  const kinds = new Set(sorts.map(([sort]) => fleet.kinds[sort].kind));
  return [...kinds].reduce((sum, kind) => sum + sumIn(metrics, readySeries(kind)), 0);
}

async function timeRoll(
  { client, kinds }: Fleet,
  operator: LocalOperator,
  workloads: number,
  pollMs: number,
): Promise<number> {
  const areAvailable = async (): Promise<boolean> =>
    (await countReady(operator, kinds.workloads.kind)) === workloads &&
    (await countComplete(client)) === workloads;
  await until(operator, areAvailable, pollMs);
  const startedAt = performance.now();
  const change = { stringData: { password: "1" } };
  await client.patch(kinds.secrets, { namespace: "load", name: "source" }, change);
  await until(operator, async () => (await total(operator, ROLLS_DONE)) >= workloads, pollMs);
  return (performance.now() - startedAt) / 1000;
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
