import { isInteger, parse, stringify } from "lossless-json";
import { isJsonObject, type Json, type JsonObject } from "./json.ts";

/** As JSON.stringify, but a bigint is written out in full. */
export function stringifyExact(value: Json): string {
  return stringify(value) ?? "null";
}

/** Reads back an object that `stringifyExact` wrote. */
export function parseExact(text: string): JsonObject {
  const mayBeRounded = /[:,[]-?\d{16}/.test(text);
  const value: unknown = mayBeRounded ? parse(text, undefined, exactNumber) : JSON.parse(text);
  if (!isJsonObject(value)) throw new Error("expected a JSON object");
  return value;
}

function exactNumber(digits: string): number | bigint {
  const isRounded = isInteger(digits) && !Number.isSafeInteger(Number(digits));
  return isRounded ? BigInt(digits) : Number(digits);
}
