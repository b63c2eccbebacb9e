// Chandler beside another project's operator, which runs once with its defaults and once tuned.
import type { ControlPlane } from "../src/dev/control-plane.ts";
import { Process } from "../src/dev/process.ts";
import { MALLOC_SETTINGS } from "../src/net/memory-budget.ts";
import { cpuSecondsOf, serverCpuSeconds, untilQuiet } from "./cpu.ts";
import type { Figure } from "./figures.ts";
import { memoryOf } from "./memory.ts";
import type { Testbed } from "./testbed.ts";

const CONTENDERS = ["chandler", "tuned", "default"] as const;
export type Contender = (typeof CONTENDERS)[number];

export interface Cost {
  readonly seconds: number;
  readonly cpuSeconds: number;
  readonly serverCpuSeconds: number;
  readonly peakMiB: number;
}

export type Comparison = ReadonlyMap<Contender, Cost>;

const MEASURES: readonly (readonly [keyof Cost, string])[] = [
  ["seconds", "Time, s"],
  ["cpuSeconds", "CPU, s"],
  ["peakMiB", "Peak RSS, MiB"],
  ["serverCpuSeconds", "The API server's CPU, s"],
];

/** @param targets For Chandler's cost divided by the tuned peer's. */
export function comparisonFigures(peer: string, targets: Partial<Cost> = {}): Figure<Comparison>[] {
  return MEASURES.flatMap(([measure, name]): Figure<Comparison>[] => {
    const of = (contender: Contender) => (run: Comparison) =>
      run.get(contender)?.[measure] ?? Number.NaN;
    const ratioTo = (other: Contender) => (run: Comparison) => of("chandler")(run) / of(other)(run);
    return [
      { name: `${name}: Chandler`, of: of("chandler") },
      { name: `${peer}, tuned`, of: of("tuned") },
      { name: `${peer}, with its defaults`, of: of("default") },
      { name: "Chandler ÷ tuned", atMost: targets[measure], of: ratioTo("tuned") },
      { name: "Chandler ÷ defaults", of: ratioTo("default") },
    ];
  });
}

/** The order is reversed in every other run, so that a drift in the machine's speed favours none. */
export async function compare(
  index: number,
  measure: (contender: Contender) => Promise<Cost>,
): Promise<Comparison> {
  const costs = new Map<Contender, Cost>();
  for (const contender of index % 2 === 0 ? CONTENDERS : CONTENDERS.toReversed())
    costs.set(contender, await measure(contender));
  return costs;
}

/** Starts an operator as the administrator, with nothing of the user's environment. */
export function startOperator(
  { cluster, stopLater }: Testbed,
  [command = "", ...args]: readonly string[],
): Process {
  const env = { ...MALLOC_SETTINGS, KUBECONFIG: cluster.kubeconfig };
  return stopLater(new Process(command, args, { env }));
}

/** Neither peer elects a leader by default. */
export function chandlerCommand(...flags: string[]): string[] {
  const run = ["run", "--listen=127.0.0.1:0", "--no-leader-elect"];
  return [process.execPath, "dist/chandler.js", ...run, ...flags];
}

/** What an operator has used since its start, with the statuses and Events that follow its work. */
export async function usageOf(
  operator: Process,
  cluster: ControlPlane,
  serverCpuBefore: number,
): Promise<Omit<Cost, "seconds">> {
  await untilQuiet(operator);
  return {
    cpuSeconds: await cpuSecondsOf(operator),
    peakMiB: await memoryOf(operator, "VmHWM"),
    serverCpuSeconds: (await serverCpuSeconds(cluster)) - serverCpuBefore,
  };
}
