import { extname } from "node:path";
import { readDocuments } from "./documents.ts";
import { isJsonObject } from "./json.ts";
import type { TextFile } from "./text.ts";
import { FileError } from "./user-error.ts";

const MAX_MIB = 1;

/** The one map that a TOML, YAML or JSON file holds. An empty file is an empty map. */
export async function parseSettingsFile(
  file: TextFile,
  isToml: boolean = extname(file.name).toLowerCase() === ".toml",
): Promise<Record<string, unknown>> {
  if (file.text.length > MAX_MIB * 2 ** 20) {
    throw new FileError({ file: file.name }, `is over ${MAX_MIB} MiB. Is it the settings file?`);
  }
  if (isToml) return parseToml(file);

  const [first, second] = readDocuments(file);
  if (!first) return {};
  if (second) {
    throw new FileError(second.locate(second.value), "a second document begins. Keep only one.");
  }
  if (!isJsonObject(first.value)) {
    const problem = 'expected lines of "key: value". The name of a TOML file must end in .toml.';
    throw new FileError(first.locate(first.value), problem);
  }
  return first.value;
}

async function parseToml({ name, text, lossy }: TextFile): Promise<Record<string, unknown>> {
  const { parse, TomlError } = await import("smol-toml");
  if (lossy) throw new FileError({ file: name }, "is not UTF-8 text. Save it as UTF-8.");
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // Only the first line: the rest quotes the file, which may hold a token.
    const [summary] = error.message.split("\n");
    throw new FileError({ file: name, line: error.line }, `${summary}.`);
  }
}
