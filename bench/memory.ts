import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { promisify } from "node:util";
import type { Process } from "../src/dev/process.ts";
import { MALLOC_SETTINGS } from "../src/net/memory-budget.ts";

export async function node(args: readonly string[]): Promise<string> {
  // An extra CA bundle or flags would make the empty process larger than the one that users get.
  const options = { env: { ...MALLOC_SETTINGS, PATH: process.env.PATH } };
  return (await promisify(execFile)(process.execPath, args, options)).stdout;
}

export async function emptyNodeMiB(): Promise<number> {
  return mibIn(
    await node(["-e", 'console.log(fs.readFileSync("/proc/self/status", "utf8"))']),
    "VmHWM",
  );
}

/** VmRSS is what it has now, and VmHWM the most that it has had. */
export async function memoryOf({ pid }: Process, field: "VmRSS" | "VmHWM"): Promise<number> {
  return mibIn(await readFile(`/proc/${pid}/status`, "utf8"), field);
}

function mibIn(status: string, field: string): number {
  return Number(new RegExp(`${field}:\\s+(\\d+)`).exec(status)?.[1]) / 1024;
}
