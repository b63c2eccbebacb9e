import { execFile } from "node:child_process";
import { accessSync, constants } from "node:fs";
import { delimiter, resolve } from "node:path";
import { promisify } from "node:util";
import type { Environment } from "../net/proxy.ts";

export interface Program {
  readonly path: string;
  readonly major: number;
  readonly minor: number;
}

export function pathDirectories(env: Environment): string[] {
  return env.PATH?.split(delimiter).filter(Boolean) ?? [];
}

/** Every executable of that name in the directories, in their order. */
export function executables(name: string, directories: readonly string[]): string[] {
  return directories.map((directory) => resolve(directory, name)).filter(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** The first program of that name whose version suits. */
export async function findProgram(
  name: string,
  directories: readonly string[],
  suits: (program: Program) => boolean,
  args: readonly string[] = ["--version"],
): Promise<Program | undefined> {
  // Some builds of kubectl ask the current cluster which version to be.
  const options = { env: { KUBECONFIG: "/dev/null" }, timeout: 20_000 };
  for (const path of executables(name, directories)) {
    const output = await promisify(execFile)(path, args, options).catch(() => undefined);
    const [, major, minor] = /(\d+)\.(\d+)\.\d+/.exec(output?.stdout ?? "") ?? [];
    const program = { path, major: Number(major), minor: Number(minor) };
    if (major && suits(program)) return program;
  }
  return undefined;
}
