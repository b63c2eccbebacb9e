import { sha256 } from "../../formats/digest.ts";

/** A name as it is if it fits, and else its start and a hash. */
export function shortened(name: string, length: number): string {
  if (name.length <= length) return name;
  return `${name.slice(0, length - 9).replace(/[-.]+$/, "")}-${sha256(name).slice(0, 8)}`;
}

export function secretName(owner: string, suffix: string): string {
  return `${shortened(owner, 253 - suffix.length)}${suffix}`;
}

/** It leaves room for the numbers of its parts. */
export function stateName(owner: string, suffix: string): string {
  return `${shortened(owner, 240 - suffix.length)}${suffix}`;
}

/** For a Job or an account: at most 63 characters, with no dots. */
export function childName(owner: string, id: string): string {
  return `tf-${shortened(owner.replaceAll(".", "-"), 40)}-${id}`;
}
