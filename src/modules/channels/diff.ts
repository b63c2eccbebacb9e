import { isDeepStrictEqual } from "node:util";
import { structuredPatch } from "diff";
import { type JsonObject, objectAt, own } from "../../formats/json.ts";
import { writeYaml } from "../../formats/yaml-output.ts";

const MAX_EDITS = 5000;

/** The lines that differ between two forms of an object, with some context. Secrets' values are hidden. */
export function diffLines(before: JsonObject, after: JsonObject): string[] {
  const old = writeYaml([masked(before, before)]);
  const next = writeYaml([masked(after, before)]);
  const patch = structuredPatch("", "", old, next, "", "", {
    context: 2,
    maxEditLength: MAX_EDITS,
  });
  if (!patch) return [`(over ${MAX_EDITS} lines differ)`];
  return patch.hunks.flatMap(({ lines }, index) => (index === 0 ? lines : ["...", ...lines]));
}

function masked(object: JsonObject, before: JsonObject): JsonObject {
  if (object.kind !== "Secret") return object;
  const hide = (field: string): [string, JsonObject] => {
    const entries = Object.entries(objectAt(object, field)).map(([key, value]) => {
      const isSame = isDeepStrictEqual(own(objectAt(before, field), key), value);
      return [key, isSame ? "(hidden)" : "(hidden, new)"];
    });
    return [field, Object.fromEntries(entries)];
  };
  const { annotations: _, ...metadata } = objectAt(object, "metadata");
  const fields = ["data", "stringData"].filter((field) => object[field]);
  return { ...object, metadata, ...Object.fromEntries(fields.map(hide)) };
}
