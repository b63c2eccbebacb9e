import { isJsonObject } from "../../formats/json.ts";
import { Signals } from "../../runtime/signals.ts";
import type { Subject } from "./blueprint.ts";
import { KINDS } from "./kinds.ts";

/** The cap on runs. They are counted from the objects' statuses, so it holds through a restart. */
export class Slots {
  /** The uids of objects whose status write may not be in the cache yet. */
  private readonly pending = new Set<string>();
  private readonly freed = new Signals();

  constructor(readonly limit: number) {}

  /** Calls `record`, which writes the run into the status, if a slot is free. Else waits for one. */
  async take({ draft, context }: Subject, record: () => Promise<void>): Promise<boolean> {
    const { uid } = draft.metadata;
    // One that is recorded during the wait below may be in neither the snapshot nor the set after it.
    const claimed = new Set(this.pending);
    const all = (await Promise.all(KINDS.map((kind) => context.snapshot(kind)))).flat();
    const running = new Set([
      ...claimed,
      ...this.pending,
      ...all.filter(({ status }) => holdsSlot(status)).map(({ metadata }) => metadata.uid),
    ]);
    running.delete(uid);
    if (running.size >= this.limit) {
      context.follow(this.freed);
      return false;
    }

    this.pending.add(uid);
    await record().finally(() => this.pending.delete(uid));
    return true;
  }

  /** Call this once the end of a run is in its object's status. */
  announceFree(): void {
    this.freed.raise("");
  }
}

export function holdsSlot({ run }: { readonly run?: unknown }): boolean {
  return isJsonObject(run) && !run.result;
}
