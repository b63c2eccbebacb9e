import * as z from "zod";
import { fingerprint } from "../../../formats/digest.ts";
import { durationMs } from "../../../formats/duration.ts";
import type { Secret } from "../../../kube/builtin.ts";
import { SpooledList } from "../../../net/spooled-list.ts";
import { ReconcileError, stalled } from "../../../runtime/resource/conditions.ts";
import { drain } from "../../../sources/download.ts";
import { isOci } from "../../../sources/oci/reference.ts";
import type { ChannelSpec } from "../types.ts";
import {
  addressOf,
  isPinned,
  originOfEntry,
  type ReleaseSource,
  rangeOf,
  sourceKey,
} from "./address.ts";
import { credentialsFor } from "./credentials.ts";
import type { Downloaded, Downloader, Requester } from "./downloader.ts";
import { FailureCache } from "./failure-cache.ts";
import { chooseVersion, MAX_INDEX_BYTES, readIndex } from "./index-file.ts";

const DEFAULT_INTERVAL = "10m";

const Listed = z.object({
  version: z.string(),
  url: z.string().transform((text) => new URL(text)),
  sha256: z.string().optional(),
  path: z.string().optional(),
});

export interface FetchRequest {
  readonly entry: ChannelSpec;
  readonly secrets: readonly Secret[];
  /** The keys in the entry's `verify`. */
  readonly publicKeys?: string;
  /** `chandler.dev/reconcile-at`. A new value clears the cached index and any back-off. */
  readonly retry?: string;
  readonly signal?: AbortSignal;
  /** The versions that have been rolled back. */
  readonly failed?: readonly string[];
}

/**
 * The version chosen from an index, or why there is none. `key` is a hash of the current and failed
 * versions.
 */
interface Choice {
  readonly key: string;
  readonly source: ReleaseSource | ReconcileError;
}

/**
 * Finds and downloads one channel's releases, and backs off before it repeats a request that
 * failed.
 */
export class SourceResolver {
  readonly failures = new FailureCache();
  private index?: {
    key: string;
    sources: SpooledList<ReleaseSource>;
    choice?: Choice;
    until: number;
  };
  private tagCheck?: { key: string; until: number };

  constructor(
    private readonly downloader: Downloader,
    private readonly namespace: string,
  ) {}

  /** How long it is until asking again could give another answer. */
  get dueInMs(): number {
    const times = [this.index?.until ?? 0, this.tagCheck?.until ?? 0, ...this.failures.retryTimes];
    return Math.min(...times.map((time) => time - performance.now()).filter((ms) => ms > 0));
  }

  async source(request: FetchRequest, current: string | undefined): Promise<ReleaseSource> {
    const { entry, publicKeys } = request;
    const { chart, version = "", sha256, path } = entry;
    const url = addressOf(entry);
    const range = rangeOf(entry);
    if (range === undefined) {
      const chartName = isOci(url) ? undefined : chart?.name?.trim();
      return { version: version.trim(), url, sha256, path, chartName, publicKeys };
    }
    if (sha256 || (isOci(url) && /[:@]/.test(url.pathname)))
      throw stalled("InvalidSpec", "A range cannot go with a tag, a digest or sha256. Remove one.");

    const index = await this.readIndex(request);
    const key = fingerprint(current, request.failed);
    if (index.choice?.key !== key) {
      const field = chart ? "chart.range" : "index.range";
      const choose = (): ReleaseSource =>
        chooseVersion(index.sources.items(), range, current, request.failed, field);
      index.choice = { key, source: orRefusal(choose) };
    }
    const { source } = index.choice;
    if (source instanceof ReconcileError) throw source;
    return { ...source, path: source.path ?? path, publicKeys };
  }

  download(source: ReleaseSource, request: FetchRequest): Promise<Downloaded> {
    return this.withBackoff("release", sourceKey(source), request, (requester) =>
      this.downloader.release(source, requester),
    );
  }

  /**
   * Whether it is time to see if an OCI source's tag has moved: after each interval, and when the entry
   * changes. The first call only starts the interval, so that a restart needs no registry.
   */
  isTagCheckDue({ url }: ReleaseSource, entry: ChannelSpec): boolean {
    if (!isOci(url) || isPinned(url)) return false;
    const last = this.tagCheck;
    const key = fingerprint(entry);
    if (last?.key === key && last.until > performance.now()) return false;
    this.tagCheck = { key, until: performance.now() + intervalMs(entry) };
    return last !== undefined;
  }

  tagDigest(source: ReleaseSource, request: FetchRequest): Promise<string> {
    return this.downloader.tagDigest(source, this.requesterFor(request));
  }

  private async readIndex(request: FetchRequest): Promise<NonNullable<SourceResolver["index"]>> {
    const { entry } = request;
    const key = fingerprint(entry.chart ?? entry.index, request.retry);
    if (this.index?.key === key && this.index.until > performance.now()) return this.index;
    const url = addressOf(entry);
    const sources = await this.withBackoff("index", key, request, (requester) => {
      if (isOci(url)) return this.downloader.tags(url, requester);
      if (entry.chart)
        return this.downloader.chartVersions(url, entry.chart.name?.trim() ?? "", requester);
      return this.downloader.file(url, requester, MAX_INDEX_BYTES, (file) =>
        readIndex(drain(file), url),
      );
    });
    const until = performance.now() + intervalMs(entry);
    this.index = { key, sources: new SpooledList(sources, Listed), until };
    return this.index;
  }

  private withBackoff<T>(
    what: "index" | "release",
    subject: string,
    request: FetchRequest,
    send: (requester: Requester) => Promise<T>,
  ): Promise<T> {
    const { entry, secrets, retry, signal } = request;
    const versions = secrets.map(({ metadata }) => metadata.resourceVersion);
    const key = fingerprint(subject, entry, versions, retry);
    return this.failures.run(what, key, signal, async () => send(this.requesterFor(request)));
  }

  private requesterFor({ entry, secrets, signal }: FetchRequest): Requester {
    return {
      namespace: this.namespace,
      credentials: credentialsFor(entry, originOfEntry(entry), secrets),
      signal,
      isRepository: entry.chart !== undefined || isOci(addressOf(entry)),
    };
  }
}

function intervalMs({ chart, index }: ChannelSpec): number {
  return durationMs((chart ?? index)?.interval ?? DEFAULT_INTERVAL);
}

function orRefusal<T>(choose: () => T): T | ReconcileError {
  try {
    return choose();
  } catch (problem) {
    if (problem instanceof ReconcileError) return problem;
    throw problem;
  }
}
