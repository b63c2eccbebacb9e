import { type Json, tryParseJson } from "./json.ts";
import { JsonSplitter } from "./json-splitter.ts";
import type { TextFile } from "./text.ts";
import { FileError, type Location } from "./user-error.ts";
import { type Chunk, parseSyntax } from "./yaml-syntax.ts";
import { ValueReader } from "./yaml-values.ts";

export interface Document {
  readonly value: Json;
  /** Where an object within `value`, or one of its keys, stands in the file. */
  locate(object: Json, key?: string): Location;
}

/** Reads a YAML or JSON stream to the values that kubectl gets. Empty documents are left out. */
export function readDocuments(file: TextFile): Document[] {
  const chunks = splitJson(file) ?? splitYaml(file);
  return chunks.flatMap((chunk): Document[] => {
    const reader = new ValueReader(parseSyntax(chunk), file.lossy);
    const value = reader.read();
    return value === null ? [] : [{ value, locate: (object, key) => reader.locate(object, key) }];
  });
}

/** The objects of a JSON stream, or undefined if the file is anything else. */
function splitJson({ name, text }: TextFile): Chunk[] | undefined {
  if (!text.trimStart().startsWith("{")) return undefined;
  const splitter = new JsonSplitter(0);
  const chunks: Chunk[] = [];
  let line = 1;
  for (const piece of splitter.push(Buffer.from(text))) {
    const isValid = piece.isObject ? tryParseJson(piece.text) : piece.text.trim() === "";
    if (!isValid) return undefined;
    if (piece.isObject) chunks.push({ file: name, firstLine: line, text: piece.text });
    line += piece.text.split("\n").length - 1;
  }
  return splitter.rest().trim() === "" ? chunks : undefined;
}

/** kubectl cuts at every line that starts with `---`, before it parses anything. */
function splitYaml({ name: file, text }: TextFile): Chunk[] {
  const lines = text.replace(/\n$/, "").split("\n");
  const chunks: Chunk[] = [];
  let start = 0;
  const cutAt = (end: number): void => {
    chunks.push({ file, firstLine: start + 1, text: `${lines.slice(start, end).join("\n")}\n` });
    start = end + 1;
  };

  for (const [index, line] of lines.entries()) {
    const location = { file, line: index + 1 };
    if (/[^\P{Cc}\t\x85]/u.test(line)) {
      throw new FileError(location, "YAML allows no control characters. Remove or escape it.");
    }
    if (!line.startsWith("---")) continue;
    if (!/^---\s*(#.*)?$/.test(line)) {
      throw new FileError(
        location,
        'only a comment may follow "---". Move the rest to a new line.',
      );
    }
    cutAt(index);
  }
  cutAt(lines.length);
  return chunks;
}
