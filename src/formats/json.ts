import * as z from "zod";

/** JSON as Kubernetes has it: an integer too large for a double stays exact, as a bigint. */
export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;

export interface JsonObject {
  [key: string]: Json;
}

export type StringMap = Readonly<Record<string, string>>;

/** For a value that came from a JSON or YAML parser. */
export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Unlike `z.record`, this makes no copy, and keeps a key named `__proto__`. */
export const StringMap = z.custom<StringMap>(
  (value) =>
    typeof value === "object" &&
    value !== null &&
    !Array.isArray(value) &&
    Object.values(value).every((entry) => typeof entry === "string"),
  "expected a map of strings",
);

/** Looks up a key that a user chose, which may be `constructor` or the like. */
export function own<T>(map: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(map, key) ? map[key] : undefined;
}

/** Undefined if the text is not JSON. The parser's own error would quote the text. */
export function tryParseJson(text: string): Json | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Where and how data broke its schema, without the data. */
export function describeIssues(error: z.ZodError): string {
  return error.issues
    .map(({ path, message }) => (path.length > 0 ? `${path.join(".")}: ${message}` : message))
    .join("; ");
}

/** What lies at a path of keys, if anything does. */
export function valueAt(value: Json | undefined, ...path: string[]): Json | undefined {
  return path.reduce((at, key) => (isJsonObject(at) ? own(at, key) : undefined), value);
}

/** The object at a path of keys, or else an empty one. */
export function objectAt(value: Json | undefined, ...path: string[]): JsonObject {
  const found = valueAt(value, ...path);
  return isJsonObject(found) ? found : {};
}

/** The objects in the list at a path of keys. */
export function objectsAt(value: Json | undefined, ...path: string[]): JsonObject[] {
  const found = valueAt(value, ...path);
  return Array.isArray(found) ? found.filter(isJsonObject) : [];
}

/** The text at a path of keys, or else an empty one. */
export function textAt(value: Json | undefined, ...path: string[]): string {
  const found = valueAt(value, ...path);
  return typeof found === "string" ? found : "";
}
