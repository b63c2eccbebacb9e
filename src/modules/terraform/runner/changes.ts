import { printable, truncate } from "../../../formats/messages.ts";
import { type Change, type Changes, MAX_LISTED_CHANGES } from "../protocol/ledger.ts";
import type { Approval } from "../protocol/order.ts";
import type { Message } from "./messages.ts";

/** Any other action, known or not, loses something or lets go of it. */
const HARMLESS = ["create", "update", "read", "move", "import", "noop"];

const isDestructive = ({ action }: Change): boolean => !HARMLESS.includes(action);

/** What destroys comes first and then what creates, since the list may be cut. */
export function changesFrom(messages: readonly Message[], mask: (text: string) => string): Changes {
  // OpenTofu lists each ephemeral resource in every plan, and it changes nothing.
  const all = messages.flatMap((message) =>
    message.type === "planned_change" && message.change.action !== "open" ? [message.change] : [],
  );
  const rank = (change: Change): number =>
    isDestructive(change) ? 0 : 1 + HARMLESS.indexOf(change.action);
  const resources = all
    .map(({ resource, action }) => ({ address: resource.addr, action: truncate(action, 20) }))
    .sort((a, b) => rank(a) - rank(b) || (a.address < b.address ? -1 : 1))
    .slice(0, MAX_LISTED_CHANGES)
    .map(({ address, action }) => ({ address: truncate(printable(mask(address)), 300), action }));
  const summary = messages.find((message) => message.type === "change_summary");
  const { add = 0, change = 0, remove: destroy = 0 } = summary?.changes ?? {};
  return { add, change, destroy, resources };
}

export function needsApproval(approval: Approval, { destroy, resources }: Changes): boolean {
  if (approval === "NonDestructive") return destroy > 0 || resources.some(isDestructive);
  return approval === "Manual";
}
