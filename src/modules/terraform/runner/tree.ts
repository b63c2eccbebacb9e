import { mkdir, readdir, readFile, readlink, stat, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { containedPath } from "../../../formats/contained-path.ts";
import { quote } from "../../../formats/messages.ts";
import type { FileTree } from "../state/run-request.ts";
import { RunFailure } from "./failure.ts";

export const SOURCE_LIMITS = { unpackedBytes: 64 * 2 ** 20, entries: 20_000 };

/** Providers are installed again by the lock file, and the backend is set up anew for each run. */
const LEFT_OUT = /(^|\/)(\.git|\.terraform\/(providers|terraform\.tfstate)|errored\.tfstate)$/;

export async function writeTree(root: string, tree: FileTree): Promise<void> {
  // Links come last, so that nothing is written through one.
  for (const file of tree.toSorted(
    (a, b) => Number(a.isLink ?? false) - Number(b.isLink ?? false),
  )) {
    const relative = containedPath(file.path);
    if (!relative)
      throw new RunFailure("InvalidSource", `${quote(file.path)} leads out of the source.`);
    const path = join(root, relative);
    const content = Buffer.from(file.content, "base64");
    await mkdir(dirname(path), { recursive: true });
    if (file.isLink) await symlink(content.toString(), path);
    else await writeFile(path, content, { mode: file.isExecutable ? 0o700 : 0o600 });
  }
}

/** Reads the files that a later run needs, child modules included. */
export async function readTree(root: string): Promise<FileTree> {
  const tree: FileTree = [];
  let bytes = 0;
  const walk = async (folder: string): Promise<void> => {
    for (const entry of await readdir(join(root, folder), { withFileTypes: true })) {
      const path = join(folder, entry.name);
      const at = join(root, path);
      if (LEFT_OUT.test(path)) continue;
      if (entry.isDirectory()) await walk(path);
      if (entry.isSymbolicLink())
        tree.push({
          path,
          content: (await readlink(at, "buffer")).toString("base64"),
          isLink: true,
        });
      if (!entry.isFile()) continue;

      const { size, mode } = await stat(at);
      bytes += size;
      refuseIfLarge(bytes, tree.length + 1);
      tree.push({
        path,
        content: await readFile(at, "base64"),
        isExecutable: (mode & 0o100) !== 0,
      });
    }
  };
  await walk("");
  return tree.sort((a, b) => (a.path < b.path ? -1 : 1));
}

export function refuseIfLarge(bytes: number, files: number): void {
  const { unpackedBytes, entries } = SOURCE_LIMITS;
  if (bytes <= unpackedBytes && files <= entries) return;
  const cause = `The source and its modules are over ${unpackedBytes / 2 ** 20} MiB or ${entries} files.`;
  throw new RunFailure(
    "TooLarge",
    `${cause} They are kept for the destroy, so use an archive of only what is needed.`,
  );
}
