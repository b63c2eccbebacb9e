import { shortened } from "../../kube/names.ts";

/** It leaves room for the numbers of its parts. */
export function stateName(owner: string, suffix: string): string {
  return `${shortened(owner, 240 - suffix.length)}${suffix}`;
}

/** For a Job or an account: at most 63 characters, with no dots. */
export function childName(owner: string, id: string): string {
  return `tf-${shortened(owner.replaceAll(".", "-"), 40)}-${id}`;
}
