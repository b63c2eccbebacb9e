import { posix } from "node:path";
import { containedPath } from "../../../formats/contained-path.ts";
import { fingerprint } from "../../../formats/digest.ts";
import { stringifyExact } from "../../../formats/exact-json.ts";
import {
  isJsonObject,
  type Json,
  type JsonObject,
  objectAt,
  textAt,
} from "../../../formats/json.ts";
import { isTooComplex } from "../../../formats/json-size.ts";
import { eachManifest, type Manifest } from "../../../formats/manifests.ts";
import { listSome, quote, truncate } from "../../../formats/messages.ts";
import { decodeText } from "../../../formats/text.ts";
import { describeLocation, FileError, UserError } from "../../../formats/user-error.ts";
import { AliasBudget } from "../../../formats/yaml-values.ts";
import { isNamespaceName } from "../../../kube/object.ts";
import type { ArchiveEntry } from "../../../sources/archive/entries.ts";
import { readUnlessArchive, scanArchive } from "../../../sources/archive/read.ts";
import { filesUnder } from "../../../sources/archive/tree.ts";
import { HELM_HOOK } from "../hooks/annotations.ts";
import { type ManifestRecord, RELEASE_LIMITS, type Release, ReleaseBuilder } from "./release.ts";

export interface Download {
  /** What to call it in a message, if it is no archive. */
  readonly name: string;
  readonly bytes: Uint8Array;
  readonly path: string | undefined;
}

interface File {
  readonly path: string;
  /** Emptied once it is decoded, so that the bytes can be freed while the text is parsed. */
  content: Buffer;
  /** A program printed it, so its lines are not those of any file that a user has. */
  readonly isRendered?: boolean;
}

/** An archive whose entries have been listed, without their content. */
export interface Archive extends Pick<Download, "path"> {
  readonly bytes: Buffer;
  readonly entries: readonly ArchiveEntry[];
  /** `path`, as the entries would write it. */
  readonly root: string;
}

export interface ManifestFiles {
  readonly files: readonly File[];
  readonly isArchive: boolean;
}

/** Names stay in memory, and go into the status. */
const MAX_NAMES_LENGTH = 1024;
const MAX_FILE_NAME_LENGTH = 300;
const RENDERED_FOLDER = /\/(Chart\.yaml|kustomization\.ya?ml)$/;

/** A download that is one file, or else the entries of the archive that it is. Any fault is a UserError. */
export async function openDownload({
  name,
  bytes: given,
  path,
}: Download): Promise<ManifestFiles | Archive> {
  const bytes = Buffer.from(given.buffer, given.byteOffset, given.length);
  const content = await readUnlessArchive(bytes, RELEASE_LIMITS, {
    maxBytes: RELEASE_LIMITS.manifestBytes,
    tooLarge: tooManyManifests(),
  });
  if (content === undefined) {
    const root = containedPath(path?.trim().replace(/^\/+/, "") ?? "") ?? "..";
    return { bytes, path, root, entries: await scanArchive(bytes, RELEASE_LIMITS, () => false) };
  }
  if (path) throw new UserError("It is no archive, so it has no folders. Unset path.");
  return { files: [{ path: name, content }], isArchive: false };
}

/** The folder that has one of these files: the one at `path`, or the only one at the archive's top. */
export function folderWith(
  { entries, root }: Archive,
  names: readonly string[],
): string | undefined {
  const tops = new Set(entries.map(({ path }) => path.replace(/\/.*/, "")));
  tops.delete(".");
  const folders = root === "." && tops.size === 1 ? [root, ...tops] : [root];
  return folders.find((folder) =>
    entries.some(({ path }) => names.some((name) => path === posix.join(folder, name))),
  );
}

/**
 * Parses one document at a time, so the largest document decides how much memory it takes. Each
 * file's `content` is emptied as the file is read.
 */
export function releaseOf({ files, isArchive }: ManifestFiles): Release {
  const budget = new AliasBudget();
  const release = new ReleaseBuilder();
  for (const file of files) {
    for (const item of itemsOf(file, budget)) {
      if (release.count === RELEASE_LIMITS.objects)
        throw new UserError(
          `It has over ${RELEASE_LIMITS.objects} objects. Split it into channels.`,
        );
      release.add(
        file.isRendered ? { ...item, where: truncate(file.path, MAX_FILE_NAME_LENGTH) } : item,
      );
    }
  }
  if (!isArchive && release.count === 0) {
    throw new UserError("It is no archive, and has no Kubernetes object in it. Check the URL.");
  }
  return release.finish();
}

function tooManyManifests(): UserError {
  const limit = RELEASE_LIMITS.manifestBytes / 2 ** 20;
  return new UserError(`It has over ${limit} MiB of manifests. Choose a folder with path.`);
}

/** Reads the archive twice, so that no other file is kept: a link may come after its target. */
export async function manifestsIn({ bytes, entries, path, root }: Archive): Promise<ManifestFiles> {
  const chosen = filesUnder(entries, root, (name) => /\.(ya?ml|json)$/i.test(name));
  const others = entries.filter(({ type }) => type !== "directory");
  if (chosen.length === 0 && (others.length > 0 || root !== ".")) {
    const where = path ? `under ${quote(path)}` : "in it";
    const seen = listSome(others.map((file) => quote(file.path))) || "no files";
    throw new UserError(`There is no .yaml, .yml or .json file ${where}. It has ${seen}.`);
  }
  if (chosen.reduce((sum, { size }) => sum + size, 0) > RELEASE_LIMITS.manifestBytes)
    throw tooManyManifests();

  const paths = new Set(chosen.map((file) => file.path));
  const positions = new Set(chosen.map((file) => file.position));
  const files = (await scanArchive(bytes, RELEASE_LIMITS, (position) => positions.has(position)))
    .filter((file) => paths.has(file.path))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
  return { files, isArchive: true };
}

function* itemsOf(file: File, budget: AliasBudget): Generator<ManifestRecord> {
  try {
    for (const manifest of manifestsOf(file, budget)) yield itemOf(manifest);
  } catch (error) {
    if (!(error instanceof FileError) || !RENDERED_FOLDER.test(file.path)) throw error;
    const folder = quote(posix.dirname(file.path));
    throw new UserError(`${quote(file.path)} is no manifest. To render it, set path to ${folder}.`);
  }
}

function manifestsOf(file: File, budget: AliasBudget): Iterable<Manifest> {
  const { path } = file;
  const decoded = decodeText(truncate(path, MAX_FILE_NAME_LENGTH), file.content);
  file.content = Buffer.alloc(0);
  if (/^\s*<(!doctype|html|\?xml|head|body|!--)/i.test(decoded.text)) {
    throw new FileError({ file: path }, "is a web page, not manifests. Use the raw file's URL.");
  }
  return eachManifest(decoded, budget);
}

function itemOf({ apiVersion, kind, object, locate }: Manifest): ManifestRecord {
  const name = textAt(object, "metadata", "name") || nameHook(object);
  const { namespace: given = null } = objectAt(object, "metadata");
  const namespace = textAt(object, "metadata", "namespace") || undefined;
  if (!/^([a-z0-9][-.a-z0-9]*\/)?[a-z0-9]+$/.test(apiVersion)) {
    throw new FileError(locate("apiVersion"), "write apiVersion as GROUP/VERSION, or as v1.");
  }
  if (/^\.{0,2}$|[/%]/.test(name)) {
    const fix = 'Give it a metadata.name as text, with no "/" or "%".';
    const hint =
      kind === "Kustomization"
        ? "For kustomize to build it, publish its folder as an archive."
        : fix;
    throw new FileError(
      locate("metadata", "name"),
      `this ${quote(kind)} has no usable name. ${hint}`,
    );
  }
  if (namespace ? !isNamespaceName(namespace) : given !== null && given !== "") {
    throw new FileError(
      locate("metadata", "namespace"),
      "this cannot name a namespace. Use lower-case letters, digits and hyphens.",
    );
  }
  if (apiVersion.length + kind.length + name.length > MAX_NAMES_LENGTH) {
    const problem = `apiVersion, kind and name are over ${MAX_NAMES_LENGTH} characters together.`;
    throw new FileError(locate(), `${problem} Shorten them.`);
  }
  const json = stringifyExact(sorted(object));
  const { objectBytes, objectComplexity } = RELEASE_LIMITS;
  if (Buffer.byteLength(json) > objectBytes || isTooComplex(json, objectComplexity)) {
    const problem = `this object is over ${objectBytes / 2 ** 20} MiB or ${objectComplexity} values.`;
    throw new FileError(locate(), `${problem} Make it smaller.`);
  }
  return { apiVersion, kind, namespace, name, where: describeLocation(locate()), json };
}

/** Helm lets the server name a hook. Chandler must be able to find it again after a crash. */
function nameHook(object: JsonObject): string {
  const { generateName, ...metadata } = objectAt(object, "metadata");
  if (typeof generateName !== "string" || !textAt(metadata, "annotations", HELM_HOOK)) return "";
  const name = generateName.slice(0, 58) + fingerprint(generateName).slice(0, 5);
  object.metadata = { ...metadata, name };
  return name;
}

/** So that the order of keys changes no digest. */
function sorted(value: Json): Json {
  if (Array.isArray(value)) return value.map(sorted);
  if (!isJsonObject(value)) return value;
  const entries = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  return Object.fromEntries(entries.map(([key, child]) => [key, sorted(child)]));
}
