import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { Parser, type ReadEntry } from "tar";
import { fromBufferPromise } from "yauzl";
import { containedPath } from "./contained-path.ts";
import { foreignFormatOf } from "./foreign-archives.ts";
import { codeOf, messageOf, quote } from "./messages.ts";
import { UserError } from "./user-error.ts";

export interface ArchivedFile {
  /** Relative, with `/` between its parts and no `..`. */
  readonly path: string;
  readonly content: Buffer;
  readonly isExecutable: boolean;
  /** It is a symbolic link, and the content is where it leads. */
  readonly isLink: boolean;
}

export interface ArchiveLimits {
  readonly unpackedBytes: number;
  readonly entries: number;
}

const TAR_BLOCK = 512;

/** The files of a tar, tar.gz or zip, known by its bytes and read in memory. */
export async function readArchive(bytes: Buffer, limits: ArchiveLimits): Promise<ArchivedFile[]> {
  const files = new Collection(limits);
  try {
    if (isZip(bytes)) await readZip(bytes, files);
    else await readTar(withoutGzip(bytes, limits), files);
  } catch (error) {
    throw error instanceof UserError ? error : damaged(error);
  }
  return [...files.byPath.values()];
}

/** Whether bytes that are not, or no longer, gzipped begin as a tar or a zip does. */
export function isArchive(bytes: Buffer): boolean {
  return isZip(bytes) || isTar(bytes) || isEmptyTar(bytes);
}

function isZip(bytes: Buffer): boolean {
  return bytes.toString("latin1", 0, 2) === "PK";
}

function isTar(bytes: Buffer): boolean {
  return bytes.toString("latin1", 257, 262) === "ustar";
}

/** A tar with no entries is only its end mark. */
function isEmptyTar(bytes: Buffer): boolean {
  return bytes.length >= 2 * TAR_BLOCK && bytes.every((byte) => byte === 0);
}

function damaged(error: unknown): UserError {
  return new UserError(`The archive is damaged (${messageOf(error)}). Make it again.`);
}

class Collection {
  /** Of two entries with one path the later counts, as when `tar -u` has added a new version. */
  readonly byPath = new Map<string, ArchivedFile>();
  private entries = 0;
  private bytes = 0;

  constructor(private readonly limits: ArchiveLimits) {}

  /** Call this for every entry, before its content is read. */
  count(size: number): void {
    this.bytes += size;
    if (this.bytes > this.limits.unpackedBytes) throw tooLarge(this.limits);
    if (++this.entries <= this.limits.entries) return;
    throw new UserError(`The archive has over ${this.limits.entries} entries. Leave some out.`);
  }

  add(name: string, content: Buffer, mode: number, isLink: boolean): void {
    const path = containedPath(name);
    if (!path) throw new UserError(`The archive's entry ${quote(name)} leads out of it.`);
    // What macOS adds has the same endings as the files that it describes.
    if (/(^|\/)(\._|__MACOSX\/)/.test(path)) return;
    this.byPath.set(path, { path, content, isLink, isExecutable: (mode & 0o100) !== 0 });
  }
}

function tooLarge({ unpackedBytes }: ArchiveLimits): UserError {
  return new UserError(
    `The archive unpacks to over ${unpackedBytes / 2 ** 20} MiB. Leave some out.`,
  );
}

/** Also takes off the second layer that a server adds when it compresses whatever it sends. */
export function withoutGzip(bytes: Buffer, limits: ArchiveLimits): Buffer {
  const plain = gunzipped(gunzipped(bytes, limits), limits);
  const format = isGzip(plain) ? "gzip three times" : foreignFormatOf(plain);
  if (!format) return plain;
  throw new UserError(`It is packed with ${format}. Pack it as a tar.gz or a zip.`);
}

function isGzip(bytes: Buffer): boolean {
  return bytes[0] === 0x1f && bytes[1] === 0x8b;
}

function gunzipped(bytes: Buffer, limits: ArchiveLimits): Buffer {
  if (!isGzip(bytes)) return bytes;
  try {
    // Each entry may add a header, an extended header and padding.
    return gunzipSync(bytes, {
      maxOutputLength: limits.unpackedBytes + limits.entries * 4 * TAR_BLOCK,
    });
  } catch (error) {
    throw codeOf(error) === "ERR_BUFFER_TOO_LARGE" ? tooLarge(limits) : damaged(error);
  }
}

async function readTar(bytes: Buffer, files: Collection): Promise<void> {
  if (isEmptyTar(bytes)) return;
  if (!isTar(bytes)) {
    const hint = /^\s*</.test(bytes.toString("latin1", 0, 100)) ? " It looks like a web page." : "";
    throw new UserError(`It is not a tar, tar.gz or zip archive.${hint} Check the URL.`);
  }
  return new Promise((resolve, reject) => {
    const take = (entry: ReadEntry): void => {
      const chunks: Buffer[] = [];
      files.count(entry.size);
      entry.on("data", (chunk) => chunks.push(chunk));
      entry.on("end", () => addTarEntry(entry, Buffer.concat(chunks), files));
    };
    const parser = new Parser({ strict: true, onReadEntry: take });
    // The library takes a cut between two entries for the end.
    let hasEndMark = false;
    parser.on("eof", () => {
      hasEndMark = true;
    });
    parser.on("ignoredEntry", ({ type, path, size }: ReadEntry) => {
      files.count(size);
      if (type !== "SparseFile") return;
      throw new UserError(`The archive's entry ${quote(path)} is sparse. Pack it without -S.`);
    });
    parser.on("end", () => (hasEndMark ? resolve() : reject(new Error("it is cut short"))));
    parser.on("error", reject).end(bytes);
  });
}

function addTarEntry(
  { type, path, mode = 0, linkpath = "" }: ReadEntry,
  content: Buffer,
  files: Collection,
): void {
  if (type === "SymbolicLink") files.add(path, Buffer.from(linkpath), mode, true);
  if (/^(Old|Contiguous)?File$/.test(type)) files.add(path, content, mode, false);
  const original = type === "Link" && files.byPath.get(containedPath(linkpath) ?? "");
  if (original) {
    files.count(original.content.length);
    files.add(path, original.content, mode, false);
  }
}

async function readZip(bytes: Buffer, files: Collection): Promise<void> {
  // The library checks each entry's size against the one that it declares.
  const zip = await fromBufferPromise(bytes, { lazyEntries: true });
  for await (const entry of zip.eachEntry()) {
    files.count(entry.uncompressedSize);
    if (entry.fileName.endsWith("/")) continue;
    if (entry.isEncrypted()) throw new UserError("The zip has a password. Pack it without one.");
    const mode = entry.externalFileAttributes >>> 16;
    const content = await buffer(await zip.openReadStreamPromise(entry));
    files.add(entry.fileName, content, mode, (mode & 0o170000) === 0o120000);
  }
}
