import {
  type ArchivedFile,
  isArchive,
  readArchive,
  withoutGzip,
} from "../../../formats/archives.ts";
import { containedPath } from "../../../formats/contained-path.ts";
import { stringifyExact } from "../../../formats/exact-json.ts";
import { isJsonObject, type Json, objectAt, textAt } from "../../../formats/json.ts";
import { type Manifest, readManifests } from "../../../formats/manifests.ts";
import { listSome, quote } from "../../../formats/messages.ts";
import { ReadingBudget } from "../../../formats/reading-budget.ts";
import { decodeText } from "../../../formats/text.ts";
import { describeLocation, FileError, UserError } from "../../../formats/user-error.ts";
import { isNamespaceName } from "../../../kube/object.ts";
import { digestOf } from "./digest.ts";
import { type Item, RELEASE_LIMITS, type Release } from "./release.ts";

export interface Download {
  /** What to call it in a message, if it is no archive. */
  readonly name: string;
  readonly bytes: Uint8Array;
  readonly path: string | undefined;
}

type File = Pick<ArchivedFile, "path" | "content">;

/** The objects in a download. Any fault in it is a UserError. */
export async function unpack({ name, bytes, path }: Download): Promise<Release> {
  const plain = withoutGzip(
    Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length),
    RELEASE_LIMITS,
  );
  const isSingle = !isArchive(plain);
  if (isSingle && path) throw new UserError("It is no archive, so it has no folders. Unset path.");
  const files = isSingle ? [{ path: name, content: plain }] : await manifestsIn(plain, path);
  if (files.reduce((sum, file) => sum + file.content.length, 0) > RELEASE_LIMITS.manifestBytes) {
    const limit = RELEASE_LIMITS.manifestBytes / 2 ** 20;
    throw new UserError(`It has over ${limit} MiB of manifests. Choose a folder with path.`);
  }

  const items = itemsOf(files);
  if (isSingle && items.length === 0) {
    throw new UserError("It is no archive, and has no Kubernetes object in it. Check the URL.");
  }
  return { digest: digestOf(items), items };
}

function itemsOf(files: readonly File[]): Item[] {
  const budget = new ReadingBudget();
  const items: Item[] = [];
  for (const file of files) {
    const manifests = manifestsOf(file, budget);
    if (items.length + manifests.length > RELEASE_LIMITS.objects) {
      throw new UserError(`It has over ${RELEASE_LIMITS.objects} objects. Split it into channels.`);
    }
    items.push(...manifests.map(itemOf));
  }
  return items;
}

async function manifestsIn(archive: Buffer, path: string | undefined): Promise<File[]> {
  const all = (await readArchive(archive, RELEASE_LIMITS)).filter(({ isLink }) => !isLink);
  const root = containedPath(path?.trim().replace(/^\/+/, "") ?? "");
  const within = all.filter((file) => root === "." || `${file.path}/`.startsWith(`${root}/`));
  const chosen = within.filter((file) => file.path === root || /\.(ya?ml|json)$/i.test(file.path));
  if (chosen.length > 0 || (all.length === 0 && root === ".")) {
    return chosen.sort((a, b) => (a.path < b.path ? -1 : 1));
  }
  const where = path ? `under ${quote(path)}` : "in it";
  const seen = listSome(all.map((file) => quote(file.path))) || "no files";
  throw new UserError(`There is no .yaml, .yml or .json file ${where}. It has ${seen}.`);
}

function manifestsOf({ path, content }: File, budget: ReadingBudget): Manifest[] {
  const file = decodeText(path, content);
  if (/^\s*<(!doctype|html|\?xml|head|body|!--)/i.test(file.text)) {
    throw new FileError({ file: path }, "is a web page, not manifests. Use the raw file's URL.");
  }
  return readManifests(file, budget);
}

function itemOf({ apiVersion, kind, object, locate }: Manifest): Item {
  const name = textAt(object, "metadata", "name");
  const { namespace: given = null } = objectAt(object, "metadata");
  const namespace = textAt(object, "metadata", "namespace") || undefined;
  if (!/^([a-z0-9][-.a-z0-9]*\/)?[a-z0-9]+$/.test(apiVersion)) {
    throw new FileError(locate("apiVersion"), "write apiVersion as GROUP/VERSION, or as v1.");
  }
  if (/^\.{0,2}$|[/%]/.test(name)) {
    const cure = 'Give it a metadata.name as text, with no "/" or "%".';
    const hint =
      kind === "Kustomization" ? "Chandler does not run kustomize: publish its output." : cure;
    throw new FileError(
      locate("metadata", "name"),
      `this ${quote(kind)} has no usable name. ${hint}`,
    );
  }
  if (namespace ? !isNamespaceName(namespace) : given !== null && given !== "") {
    throw new FileError(locate("metadata", "namespace"), "this cannot name a namespace. Mend it.");
  }
  const json = stringifyExact(sorted(object));
  return { apiVersion, kind, namespace, name, where: describeLocation(locate()), json };
}

/** So that the order of keys changes no digest. */
function sorted(value: Json): Json {
  if (Array.isArray(value)) return value.map(sorted);
  if (!isJsonObject(value)) return value;
  const entries = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  return Object.fromEntries(entries.map(([key, child]) => [key, sorted(child)]));
}
