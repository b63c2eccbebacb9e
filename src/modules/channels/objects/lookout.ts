import { messageOf } from "../../../formats/messages.ts";
import type { Client } from "../../../kube/client.ts";
import { apiVersionOf } from "../../../kube/kind.ts";
import { isNewer } from "../../../kube/object.ts";
import { type Mirror, Reflector } from "../../../kube/reflector.ts";
import type { Logger } from "../../../runtime/log.ts";
import { groupKindOf, idOf, type ObjectRef } from "../identity.ts";
import { ailmentOf, hasFailed } from "./health.ts";
import { CHANNEL_ID, fieldsOf, type Live, liveKind } from "./live.ts";
import type { Located } from "./placement.ts";

/** All that is remembered of a live object. */
export interface Sighting {
  readonly version: string;
  /** Undefined if it has gone, or lost its mark. */
  readonly fields: string | undefined;
  readonly ailment: string | undefined;
  readonly hasFailed?: boolean;
}

/** Watches one channel's objects as its account, and calls when one drifts or its health changes. */
export class Lookout {
  private readonly sightings = new Map<string, Sighting>();
  private readonly watches = new Map<string, AbortController>();
  private isClosed = false;
  private members = new Map<string, Located>();

  constructor(
    private readonly client: Client,
    private readonly channelId: string,
    private readonly log: Logger,
    private readonly onChange: () => void,
  ) {}

  /** Undefined unless a watch keeps it current. */
  lastSeen(ref: ObjectRef): Sighting | undefined {
    return this.sightings.get(idOf(ref));
  }

  /** Takes in what a request has returned. */
  saw(ref: ObjectRef, live: Live): Sighting {
    const sighting = sightingOf(ref, live);
    this.record(ref, sighting);
    return sighting;
  }

  forget(): void {
    this.sightings.clear();
  }

  /** Call this before they are applied, or a watch that is open would drop the news of them. */
  track(objects: readonly Located[]): void {
    this.members = new Map(objects.map((object) => [idOf(object), object]));
  }

  /** Watches the kinds of these objects, and no others. */
  watch(objects: readonly Located[]): void {
    const samples = new Map(objects.map((object) => [placeOf(object), object]));
    const ids = new Set(objects.map(idOf));
    for (const id of this.sightings.keys()) if (!ids.has(id)) this.sightings.delete(id);
    for (const [key, watch] of this.watches) {
      if (samples.has(key)) continue;
      watch.abort();
      this.watches.delete(key);
    }
    for (const [key, sample] of this.isClosed ? [] : samples) {
      if (this.watches.has(key)) continue;
      const watch = new AbortController();
      this.watches.set(key, watch);
      const kind = liveKind(sample.resource);
      void new Reflector(this.client, kind, sample.namespace, this.mirrorFor(sample)).run(
        watch.signal,
      );
    }
  }

  close(): void {
    this.isClosed = true;
    this.watch([]);
  }

  private mirrorFor(sample: Located): Mirror<Live> {
    const refTo = ({ metadata }: Live): ObjectRef => ({ ...sample, name: metadata.name });
    const gone = (version: string): Sighting => ({
      version,
      fields: undefined,
      ailment: undefined,
    });
    const siblings = (): Located[] =>
      [...this.members.values()].filter((one) => placeOf(one) === placeOf(sample));
    return {
      labelSelector: `${CHANNEL_ID}=${this.channelId}`,
      beginList: () => {
        const listed = new Map<string, Sighting>();
        return {
          add: (live) => listed.set(live.metadata.name, sightingOf(sample, live)),
          commit: (version) => {
            for (const one of siblings()) this.heard(one, listed.get(one.name) ?? gone(version));
          },
        };
      },
      put: (live) => this.heard(refTo(live), sightingOf(sample, live)),
      // How it ended is kept, since a Job may be gone the moment that it has failed.
      remove: (live) => this.heard(refTo(live), { ...sightingOf(sample, live), fields: undefined }),
      connected: () => {},
      disconnected: () => {},
      failed: (error) => {
        this.log.debug({ kind: sample.kind, error: messageOf(error) }, "Cannot watch for drift");
        for (const one of siblings()) this.sightings.delete(idOf(one));
        this.onChange();
      },
    };
  }

  private heard(ref: ObjectRef, sighting: Sighting): void {
    // Operators copy their labels to what they make.
    if (!this.members.has(idOf(ref))) return;
    const before = this.lastSeen(ref);
    const isSame =
      before && before.fields === sighting.fields && before.ailment === sighting.ailment;
    if (this.record(ref, sighting) && !isSame) this.onChange();
  }

  private record(ref: ObjectRef, sighting: Sighting): boolean {
    const before = this.lastSeen(ref);
    if (before && isNewer(before.version, sighting.version)) return false;
    this.sightings.set(idOf(ref), sighting);
    return true;
  }
}

function placeOf({ resource, namespace = "" }: Located): string {
  return `${apiVersionOf(resource)}/${resource.plural}/${namespace}`;
}

function sightingOf(ref: ObjectRef, live: Live): Sighting {
  const version = live.metadata.resourceVersion;
  const ailment = ailmentOf(groupKindOf(ref), live.json);
  return { version, fields: fieldsOf(live), ailment, hasFailed: hasFailed(live.json) };
}
