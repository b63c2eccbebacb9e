import { tryParseJson } from "./json.ts";
import { JsonSplitter } from "./json-splitter.ts";
import { ReadingBudget } from "./reading-budget.ts";
import type { TextFile } from "./text.ts";
import { FileError } from "./user-error.ts";
import { parseSyntax } from "./yaml-syntax.ts";
import { type Chunk, checkTokens, lineEndsIn } from "./yaml-tokens.ts";
import { type Document, ValueReader } from "./yaml-values.ts";

const MAX_DOCUMENTS = 100_000;

/** Reads a YAML or JSON stream to the values that kubectl gets. Empty documents are left out. */
export function readDocuments(file: TextFile, budget = new ReadingBudget()): Document[] {
  checkTokens(file.name, file.text);
  const chunks = splitJson(file) ?? splitYaml(file);
  return chunks.flatMap((chunk): Document[] => {
    const { root, locate } = parseSyntax(chunk, budget);
    const document = new ValueReader(locate, file.lossy, budget).read(root);
    return document.value === null ? [] : [document];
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
    if (piece.isObject) add(chunks, { file: name, firstLine: line, text: piece.text });
    line += lineEndsIn(piece.text);
  }
  return splitter.rest().trim() === "" ? chunks : undefined;
}

/** kubectl cuts at every line that starts with `---`, before it parses anything. */
function splitYaml({ name: file, text }: TextFile): Chunk[] {
  const faultAt = (offset: number, problem: string): FileError =>
    new FileError({ file, line: lineEndsIn(text.slice(0, offset)) + 1 }, problem);
  const control = text.search(/[^\P{Cc}\t\n\x85]/u);
  if (control >= 0) {
    throw faultAt(control, "YAML allows no control characters. Remove or escape it.");
  }

  const chunks: Chunk[] = [];
  let start = 0;
  let firstLine = 1;
  for (const { 0: line, index } of text.matchAll(/(?<![^\n])---[^\n]*\n?/g)) {
    if (!/^---\s*(#|$)/.test(line)) {
      throw faultAt(index, 'only a comment may follow "---". Move the rest to a new line.');
    }
    const before = text.slice(start, index);
    add(chunks, { file, firstLine, text: before });
    firstLine += lineEndsIn(before) + 1;
    start = index + line.length;
  }
  add(chunks, { file, firstLine, text: text.slice(start) });
  return chunks;
}

function add(chunks: Chunk[], chunk: Chunk): void {
  if (chunks.push(chunk) <= MAX_DOCUMENTS) return;
  throw new FileError({ file: chunk.file }, `has over ${MAX_DOCUMENTS} documents. Split it.`);
}
