import { createCipheriv, randomBytes, randomUUID } from "node:crypto";
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf } from "../formats/messages.ts";
import { HeapCollector } from "./heap-collector.ts";

const ALWAYS_IN_MEMORY_BYTES = 64 * 1024;
/** A reader may take one chunk for each turn of the event loop, and a busy loop turns slowly. */
const CHUNK_BYTES = 512 * 1024;
const AES_BLOCK = 16;

/** Where some bytes are in a spool. */
export interface Extent {
  readonly start: number;
  readonly size: number;
}

/** Bytes that are kept in memory while they are few, and after that in a temporary file. */
export class Spool {
  private length = 0;
  private memory = Buffer.alloc(0);
  private file: SpoolFile | undefined;

  /** `fitsInMemory` is asked about each size past 64 KiB, until it first says no. */
  constructor(private readonly fitsInMemory: (size: number) => boolean = () => false) {}

  get size(): number {
    return this.length;
  }

  append(bytes: Buffer): Extent {
    const start = this.length;
    const end = start + bytes.length;
    if (!this.file && end > ALWAYS_IN_MEMORY_BYTES && !this.fitsInMemory(end)) {
      this.file = new SpoolFile();
      this.file.append(this.memory.subarray(0, start));
      this.memory = Buffer.alloc(0);
    }
    if (this.file) this.file.append(bytes);
    else {
      if (end > this.memory.length)
        this.memory = Buffer.concat([this.memory], Math.max(end, 2 * start));
      bytes.copy(this.memory, start);
    }
    this.length = end;
    return { start, size: bytes.length };
  }

  read({ start, size }: Extent = { start: 0, size: this.length }): Buffer {
    return this.file ? this.file.read(start, size) : this.memory.subarray(start, start + size);
  }

  *chunks(): Generator<Buffer> {
    for (let start = 0; start < this.length; start += CHUNK_BYTES)
      yield this.read({ start, size: Math.min(CHUNK_BYTES, this.length - start) });
  }

  /** Frees the file now. Otherwise that happens when the spool is garbage-collected. */
  close(): void {
    this.file?.close();
  }
}

/**
 * The file has no name, so a crash leaves nothing behind. It is encrypted with a key that is only in
 * memory, since replies and releases hold secrets. Calls are synchronous, as the page cache serves them.
 */
class SpoolFile {
  private static readonly unreachable = new FinalizationRegistry(closeSync);
  private readonly key = randomBytes(32);
  private readonly encrypter = createCipheriv("aes-256-ctr", this.key, counterAt(0));
  private readonly collector = new HeapCollector();
  private descriptor: number | undefined;

  constructor() {
    const path = join(tmpdir(), `chandler-${randomUUID()}`);
    this.descriptor = explained(() => openSync(path, "wx+", 0o600));
    SpoolFile.unreachable.register(this, this.descriptor, this);
    unlinkSync(path);
  }

  append(bytes: Buffer): void {
    this.collector.count(bytes.length);
    explained(() => writeFileSync(this.open(), this.encrypter.update(bytes)));
  }

  read(start: number, size: number): Buffer {
    this.collector.count(size);
    const skipped = start % AES_BLOCK;
    const bytes = Buffer.allocUnsafe(skipped + size);
    if (readSync(this.open(), bytes, 0, bytes.length, start - skipped) < bytes.length)
      throw new Error("a temporary file is cut short");
    // In counter mode, decrypting is the same as encrypting.
    return createCipheriv("aes-256-ctr", this.key, counterAt(start))
      .update(bytes)
      .subarray(skipped);
  }

  close(): void {
    if (this.descriptor === undefined) return;
    SpoolFile.unreachable.unregister(this);
    closeSync(this.descriptor);
    this.descriptor = undefined;
  }

  private open(): number {
    if (this.descriptor === undefined) throw new Error("a temporary file was used after its close");
    return this.descriptor;
  }
}

function counterAt(offset: number): Buffer {
  const counter = Buffer.alloc(AES_BLOCK);
  counter.writeUInt32BE(Math.floor(offset / AES_BLOCK), AES_BLOCK - 4);
  return counter;
}

function explained<T>(write: () => T): T {
  try {
    return write();
  } catch (error) {
    // The file's name differs each time, and would keep changing a status.
    const cause = messageOf(error).replace(/,.*/, "");
    throw new Error(
      `cannot write to ${tmpdir()}: ${cause}; mount an emptyDir there, or set TMPDIR`,
    );
  }
}
