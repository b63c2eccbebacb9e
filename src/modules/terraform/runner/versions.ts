import { own } from "../../../formats/json.ts";
import type { Version } from "./messages.ts";

/**
 * The first 1.x in which a command takes `-var-file`, which earlier ones refuse. A saved plan lacks
 * ephemeral variables, and state encryption and the backend may be configured by variables.
 */
const TAKES_VARIABLES_SINCE: Readonly<Record<"tofu" | "terraform", Record<string, number>>> = {
  tofu: { apply: 11, show: 8, output: 8, "state pull": 8 },
  terraform: { apply: 10 },
};

/** The version is the one that `init` has reported. */
export function takesVariables(command: string, version: Version | undefined): boolean {
  if (command === "init" || command === "plan") return true;
  const since = own(TAKES_VARIABLES_SINCE[version?.tofu ? "tofu" : "terraform"], command);
  const [major = 0, minor = 0] = (version?.tofu ?? version?.terraform ?? "").split(".").map(Number);
  return since !== undefined && (major > 1 || minor >= since);
}
