import { isInPod } from "../kube/pod.ts";
import type { DestinationPolicy } from "../net/destination.ts";
import { isInRange } from "../net/proxy.ts";
import type { Setup } from "./module.ts";
import { listOf, type Setting, Text } from "./setting.ts";

const isRange = (text: string): boolean =>
  /^[^/]+(\/\d+)?$/.test(text) && isInRange(text.replace(/\/.*/, ""), text);

export const ALLOW_ADDRESSES: Setting<string[]> = {
  key: "allowAddresses",
  argument: "a,b",
  description:
    "Link-local, cloud metadata or (in a pod) loopback addresses and CIDR ranges that objects may " +
    "name all the same. Default: none",
  schema: listOf(Text.refine(isRange, "expected an IP address or a CIDR range")).default([]),
};

/** Where the addresses in users' objects may lead. */
export function destinationsFor({ settings, env }: Setup): DestinationPolicy {
  return { refuseLoopback: isInPod(env), allowed: settings.get(ALLOW_ADDRESSES) };
}
