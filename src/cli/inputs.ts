import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { type Manifest, readManifests } from "../formats/manifests.ts";
import { readText, readTextFile } from "../formats/text.ts";
import { UserError } from "../formats/user-error.ts";

/** The manifests in files, in folders (as kubectl, not below them), and on stdin for `-` or nothing. */
export async function readInputs(paths: readonly string[]): Promise<Manifest[]> {
  if (paths.length === 0 && process.stdin.isTTY) {
    throw new UserError("Name a file or a folder, or pipe manifests in.");
  }
  const manifests: Manifest[][] = [];
  for (const path of paths.length > 0 ? paths : ["-"]) {
    if (path === "-") manifests.push(readManifests(await readText("<stdin>", process.stdin)));
    else
      for (const file of await filesAt(path))
        manifests.push(readManifests(await readTextFile(file)));
  }
  return manifests.flat();
}

async function filesAt(path: string): Promise<string[]> {
  const names = await readdir(path).catch(() => undefined);
  const manifestNames = names?.filter((name) => /^[^.].*\.(ya?ml|json)$/.test(name));
  return manifestNames?.sort().map((name) => join(path, name)) ?? [path];
}
