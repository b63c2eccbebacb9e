import { sha256 } from "../../../formats/digest.ts";
import type { Item } from "./release.ts";

/** The same for the same objects, whatever files and order they came in. */
export function digestOf(items: readonly Item[]): string {
  const each = items.map(({ json }) => sha256(json));
  return sha256(each.sort().join("")).slice(0, 32);
}
