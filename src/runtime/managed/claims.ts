import type { Metadata } from "../../kube/object.ts";
import { stalled } from "../conditions.ts";
import type { CustomObject } from "../custom-kind.ts";
import type { Live } from "./remote.ts";

/** Keeps two objects of one kind from holding the same remote thing. */
export class Claims {
  /** Adoptions whose status write may not be in the cache yet: the adopter's uid, by remote id. */
  private readonly pending = new Map<string, string>();

  constructor(private readonly idOf: (object: CustomObject) => string | undefined) {}

  /** Stalls if another of the living objects holds the thing. */
  refuseIfHeld(thing: Live, adopter: Metadata, living: readonly CustomObject[]): void {
    const holder = living.find((object) => {
      const { uid } = object.metadata;
      const held = this.idOf(object);
      const isAboutTo = !held && [thing.creatorUid, this.pending.get(thing.id)].includes(uid);
      return uid !== adopter.uid && (held === thing.id || isAboutTo);
    })?.metadata;
    if (!holder) return;

    const who =
      holder.namespace === adopter.namespace ? holder.name : "an object in another namespace";
    const cure = "Delete that object with deletionPolicy: Retain, or remove spec.adopt.";
    throw stalled("AlreadyHeld", `${thing.id} is held by ${who}. ${cure}`);
  }

  /** Call this straight after `refuseIfHeld`, with no wait in between. */
  async claim(id: string, adopter: Metadata, record: () => Promise<void>): Promise<void> {
    this.pending.set(id, adopter.uid);
    await record();
    this.pending.delete(id);
  }
}
