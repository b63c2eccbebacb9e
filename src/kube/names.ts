import { sha256 } from "../formats/digest.ts";

/** A name as it is if it fits, and else its start and a hash. */
export function shortened(name: string, length: number): string {
  if (name.length <= length) return name;
  return `${name.slice(0, length - 9).replace(/[-.]+$/, "")}-${sha256(name).slice(0, 8)}`;
}

/** The name of an object that goes with another. */
export function withSuffix(owner: string, suffix: string): string {
  return `${shortened(owner, 253 - suffix.length)}${suffix}`;
}
