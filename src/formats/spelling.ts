import { isJsonObject } from "./json.ts";
import { quote } from "./messages.ts";
import { UserError } from "./user-error.ts";

/** The name that a key is, but for letter case, spaces, "-" and "_". Undefined if it is spelled right. */
export function misspelled(key: string, names: readonly string[]): string | undefined {
  if (names.includes(key)) return undefined;
  return names.find((name) => folded(name) === folded(key));
}

/**
 * A table's value for a key in any letter case, and with or without `-` and `_`, since
 * `consumer-key`, `consumerKey` and `consumer_key` are all in use. An empty one gives way to another.
 */
export function valueFor(table: unknown, wanted: string, origin: string): unknown {
  const entries = Object.entries(isJsonObject(table) ? table : {});
  const spellings = entries.filter(([key]) => folded(key) === folded(wanted));
  const [first, ...others] = spellings.filter(([, value]) => value !== "" && value !== null);
  if (!first) return spellings[0]?.[1];

  const [key, value] = first;
  const [rival] = others.find(([, other]) => other !== value) ?? [];
  if (rival === undefined) return value;
  throw new UserError(`${origin}: ${quote(key)} and ${quote(rival)} differ. Keep only one.`);
}

function folded(key: string): string {
  return key.replace(/[-_\s]/g, "").toLowerCase();
}
