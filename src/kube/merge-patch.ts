import { isDeepStrictEqual } from "node:util";
import { isJsonObject, type Json, type JsonObject, own } from "../formats/json.ts";

/** The merge patch that turns one object into another. It is empty when they are the same. */
export function mergePatch(before: JsonObject, after: JsonObject): JsonObject {
  const keys = new Set([...Object.keys(before), ...Object.keys(after)]);
  const entries = [...keys].flatMap((key): [string, Json][] => {
    const old = own(before, key) ?? null;
    const wanted = own(after, key) ?? null;
    if (isDeepStrictEqual(old, wanted)) return [];
    return [[key, isJsonObject(old) && isJsonObject(wanted) ? mergePatch(old, wanted) : wanted]];
  });
  return Object.fromEntries(entries);
}
