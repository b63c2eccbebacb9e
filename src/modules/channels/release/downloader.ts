import { sha256 } from "../../../formats/digest.ts";
import { messageOf, printable } from "../../../formats/messages.ts";
import { UserError } from "../../../formats/user-error.ts";
import { type DestinationPolicy, DestinationRefused } from "../../../net/destination.ts";
import { HttpClient } from "../../../net/http.ts";
import type { Environment } from "../../../net/proxy.ts";
import { failing, stalled } from "../../../runtime/conditions.ts";
import type { Credentials } from "./credentials.ts";
import { RELEASE_LIMITS, type Release } from "./release.ts";
import { Unpacker } from "./unpacker.ts";

const TIMEOUT_MS = 120_000;

/** One version, and where it is. */
export interface Source {
  readonly version: string;
  readonly url: URL;
  readonly sha256?: string;
  readonly path?: string;
}

export function parseUrl(text: string, field: string, base?: URL): URL {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  if (url && /^https?:$/.test(url.protocol)) return url;
  // It is not quoted, as it may hold a password.
  throw stalled("InvalidSpec", `${field} cannot be used. Write an http:// or https:// URL.`);
}

/** With no password, and no query, which may be a signature. */
export function describeUrl(url: URL): string {
  return url.origin + url.pathname;
}

/** Takes the sum in either case, after `sha256:`, and before a file's name as sha256sum prints it. */
export function checkSum({ url, sha256: given = "" }: Source, bytes: Buffer): void {
  const expected = given.trim().replace(/^sha256:\s*/i, "");
  if (expected === "" || expected.split(/\s/, 1)[0]?.toLowerCase() === sha256(bytes)) return;
  const cause = `${describeUrl(url)} has the SHA-256 ${sha256(bytes)}, not the one that is given.`;
  const isSum = /^[0-9a-f]{64}(\s|$)/i.test(expected);
  const cure = isSum ? "Ask its publisher which is right." : "Give sha256 as 64 hex digits.";
  throw stalled("ChecksumMismatch", `${cause} ${cure}`);
}

export class Downloader {
  private readonly unpacker = new Unpacker();

  constructor(
    private readonly env: Environment,
    private readonly policy: DestinationPolicy,
  ) {}

  async release(source: Source, credentials: Credentials, signal?: AbortSignal): Promise<Release> {
    const { url, path } = source;
    const bytes = await this.bytes(url, credentials, RELEASE_LIMITS.downloadBytes, signal);
    checkSum(source, bytes);
    try {
      const name = url.pathname.replace(/.*\//, "") || url.host;
      return await this.unpacker.unpack({ name, bytes, path });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      throw stalled(
        "InvalidRelease",
        `Cannot use ${describeUrl(url)}: ${printable(error.message)}`,
      );
    }
  }

  async bytes(
    url: URL,
    credentials: Credentials,
    maxBytes: number,
    signal?: AbortSignal,
  ): Promise<Buffer> {
    const { env, policy } = this;
    const http = new HttpClient({
      env,
      policy,
      maxBytes,
      ca: credentials.ca,
      timeoutMs: TIMEOUT_MS,
    });
    const header = url.origin === credentials.origin ? credentials.authorization : undefined;
    const cannot = `Cannot download ${describeUrl(url)}`;
    const { status, body } = await http
      .send({
        method: "GET",
        url,
        // Without the first, GitHub's API describes a private release's asset instead of sending it.
        headers: {
          accept: /\/releases\/assets\/\d+$/.test(url.pathname)
            ? "application/octet-stream"
            : "*/*",
          connection: "close",
        },
        authorization: header ? () => header : undefined,
        signal,
      })
      .catch((error: unknown) => {
        const cause = `${cannot}: ${messageOf(error)}.`;
        if (error instanceof DestinationRefused) throw stalled("DestinationRefused", cause);
        if (/reply is over/.test(cause))
          throw stalled("InvalidRelease", `${cause} Publish a smaller file.`);
        const cure = /certificate/.test(cause) ? "Give its CA in caBundle." : "Check the URL.";
        throw failing("DownloadFailed", `${cause} ${cure}`);
      });
    if (status === 200) return body;
    const cure = [401, 403].includes(status) ? "Check credentialsSecretName." : "Check the URL.";
    throw failing("DownloadFailed", `${cannot}: it answered ${status}. ${cure}`);
  }
}
