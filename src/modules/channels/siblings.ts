import { listSome, quote } from "../../formats/messages.ts";
import type { Standing } from "./entries.ts";

/** Enough to outlast a server's hiccup. Longer, and a broken channel would hold up a sound one. */
const PRUNE_HOLD_MS = 60_000;
/** The reasons of a channel that could not read the release that its entry names. */
const UNREAD =
  /^(DownloadFailed|DestinationRefused|ChecksumMismatch|NoMatchingVersion|Invalid\w+|(Missing|Restricted)Source)$/;

/** A wait for entries to which objects may have moved, and which cannot say so yet. */
export interface Hold {
  readonly message: string;
  /** By `Date.now()`. */
  readonly until: number;
}

/** A move or a rename is one edit, so a broken entry counts only if it was edited along with this one. */
export function holdOnDeletes(row: Standing, all: readonly Standing[]): Hold | undefined {
  const siblings = all.filter((one) => one !== row && one.entry).map(({ status }) => status);
  const { edit } = row.status;
  const pending = siblings.filter(({ reason }) => reason === "Pending");
  const broken = siblings.filter(
    (one) => UNREAD.test(one.reason) && edit && one.edit?.generation === edit.generation,
  );
  const names = listSome([...pending, ...broken].map(({ name }) => quote(name)));
  if (!names) return undefined;
  const isBounded = edit && row.entry && pending.length === 0;
  return {
    message: `Nothing is deleted until ${names} has read its release, in case objects have moved there.`,
    until: isBounded ? Date.parse(edit.time) + PRUNE_HOLD_MS : Number.POSITIVE_INFINITY,
  };
}
