import { existsSync } from "node:fs";
import { join, resolve } from "node:path";

/**
 * A path among the other projects' own manifests, which are not kept in this repository.
 * Undefined, with a notice, where they are absent.
 */
export function upstreamFixture(path) {
  const folder = resolve(process.env.CHANDLER_TEST_FIXTURES ?? "../shared/upstream");
  if (existsSync(join(folder, path))) return join(folder, path);
  console.warn(`Skipping tests of ${path}: set CHANDLER_TEST_FIXTURES to a folder that has it.`);
  return undefined;
}
