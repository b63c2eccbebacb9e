import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import * as z from "zod";
import { tryParseJson } from "../../../formats/json.ts";
import { Secret } from "../../../kube/builtin.ts";
import type { Client } from "../../../kube/client.ts";
import { apiVersionOf } from "../../../kube/kind.ts";
import type { Metadata } from "../../../kube/object.ts";
import { NOP_OPERATOR } from "../resources.ts";
import { digestOf } from "./digest.ts";
import { Item, RELEASE_LIMITS, type Release } from "./release.ts";

const STORED_FOR = "chandler.dev/release-of";
const PART_BYTES = 900 * 1024;

const Stored = z.object({ format: z.literal(1), items: z.array(Item) });

/**
 * One channel's releases, kept in Secrets beside the NopOperator, since they may hold some. A copy
 * counts only if it has the digest that the status gives, so one that was edited is as good as lost.
 */
export class Shelf {
  constructor(
    private readonly client: Client,
    private readonly owner: Metadata,
    private readonly channelId: string,
  ) {}

  async load(digest: string): Promise<Release | undefined> {
    const parts: Buffer[] = [];
    do {
      const name = this.nameOf(digest, parts.length);
      const secret = await this.client.get(Secret, { namespace: this.owner.namespace, name });
      parts.push(Buffer.from(secret?.data.part ?? "", "base64"));
    } while (parts.at(-1)?.length === PART_BYTES);

    const maxOutputLength = RELEASE_LIMITS.unpackedBytes;
    const text = await promisify(gunzip)(Buffer.concat(parts), { maxOutputLength }).catch(() => "");
    const items = Stored.safeParse(tryParseJson(text.toString())).data?.items;
    return items && digestOf(items) === digest ? { digest, items } : undefined;
  }

  async store({ digest, items }: Release): Promise<void> {
    if (await this.load(digest)) return;
    await this.discard((name) => name.startsWith(this.nameOf(digest, "")));
    const bytes = await promisify(gzip)(JSON.stringify({ format: 1, items }));
    const { namespace, name, uid } = this.owner;
    for (let part = 0; part * PART_BYTES < bytes.length; part++) {
      const metadata = {
        name: this.nameOf(digest, part),
        labels: { [STORED_FOR]: this.channelId },
        ownerReferences: [
          { apiVersion: apiVersionOf(NOP_OPERATOR), kind: NOP_OPERATOR.kind, name, uid },
        ],
      };
      const data = { part: bytes.toString("base64", part * PART_BYTES, (part + 1) * PART_BYTES) };
      const secret = { metadata, type: "chandler.dev/release", immutable: true, data };
      await this.client.create(Secret, { namespace }, secret);
    }
  }

  keepOnly(digests: readonly string[]): Promise<void> {
    return this.discard(
      (name) => !digests.some((digest) => name.startsWith(this.nameOf(digest, ""))),
    );
  }

  private async discard(isUnwanted: (name: string) => boolean): Promise<void> {
    const found: Metadata[] = [];
    await this.client.list(Secret, this.owner.namespace, ({ metadata }) => found.push(metadata), {
      labelSelector: `${STORED_FOR}=${this.channelId}`,
    });
    for (const metadata of found) {
      const isOurs = metadata.name.startsWith(`chandler-release-${this.channelId}-`);
      if (isOurs && isUnwanted(metadata.name)) await this.client.delete(Secret, metadata);
    }
  }

  private nameOf(digest: string, part: number | ""): string {
    return `chandler-release-${this.channelId}-${digest.slice(0, 12)}-${part}`;
  }
}
