import { posix } from "node:path";

/** A path as it is inside a folder, or undefined if it would lead out of it. */
export function containedPath(path: string): string | undefined {
  const clean = posix.normalize(path.replaceAll("\\", "/")).replace(/(.)\/$/, "$1");
  return /^(\/|\.\.(\/|$))|\0/.test(clean) ? undefined : clean;
}
