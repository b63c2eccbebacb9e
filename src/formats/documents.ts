import { CST, Lexer } from "yaml";
import { tryParseJson } from "./json.ts";
import { JsonSplitter } from "./json-splitter.ts";
import type { TextFile } from "./text.ts";
import { FileError } from "./user-error.ts";
import { type DocumentText, parseSyntax } from "./yaml-syntax.ts";
import { AliasBudget, type Document, ValueReader } from "./yaml-values.ts";

const MAX_DOCUMENTS = 100_000;
/** The parser keeps some hundreds of bytes for each token. A dump of 50,000 Secrets fits. */
const MAX_TOKENS = 5_000_000;
/** More than the API server takes in one request. */
const MAX_VALUE_MIB = 4;
const MAX_VALUE_LENGTH = MAX_VALUE_MIB * 2 ** 20;

/** Reads a YAML or JSON stream to the values that kubectl gets. Empty documents are left out. */
export function readDocuments(file: TextFile, budget = new AliasBudget()): Document[] {
  return [...eachDocument(file, budget)];
}

/** Likewise, one at a time, so that a large file need not be in memory as values all at once. */
export function* eachDocument(file: TextFile, budget: AliasBudget): Generator<Document> {
  checkSize(file);
  for (const source of splitJson(file) ?? splitYaml(file)) {
    const document = readDocument(source, file.lossy, budget);
    if (document.value !== null) yield document;
  }
}

function readDocument(source: DocumentText, lossy: boolean, budget: AliasBudget): Document {
  const { root, locate } = parseSyntax(source);
  return new ValueReader(locate, lossy, budget).read(root);
}

/** Refuses a file that is past the limits before any memory goes into parsing it. */
function checkSize({ name: file, text }: TextFile): void {
  if (text.length <= Math.min(MAX_TOKENS, MAX_VALUE_LENGTH)) return;
  const tooMany = new FileError(
    { file },
    `has over ${MAX_TOKENS} words, marks and lines. Split it.`,
  );
  // The lexer takes seconds to reach the limit. This count is instant, and is often enough.
  const marks = [..."\n,:[{"].reduce((sum, mark) => sum + countOf(mark, text), 0);
  if (marks > MAX_TOKENS) throw tooMany;

  let tokens = 0;
  let line = 1;
  for (const token of new Lexer().lex(text)) {
    if (token.length > MAX_VALUE_LENGTH) {
      throw new FileError({ file, line }, `a value is over ${MAX_VALUE_MIB} MiB. Shorten it.`);
    }
    const lineEnds = countOf("\n", token);
    line += lineEnds;
    if (token !== CST.SCALAR) tokens += lineEnds || 1;
    if (tokens > MAX_TOKENS) throw tooMany;
  }
}

/** The objects of a JSON stream, or undefined if the file is anything else. */
function splitJson({ name, text }: TextFile): DocumentText[] | undefined {
  if (!text.trimStart().startsWith("{")) return undefined;
  const splitter = new JsonSplitter(0);
  const sources: DocumentText[] = [];
  let line = 1;
  let end = 0;
  // In parts, and keeping only slices of the text, so that a large file is never in memory twice.
  for (const [part] of text.matchAll(/.{1,16384}/gsu)) {
    for (const piece of splitter.push(Buffer.from(part))) {
      const isValid = piece.isObject ? tryParseJson(piece.text) : piece.text.trim() === "";
      if (!isValid) return undefined;
      const start = end;
      end += piece.text.length;
      if (piece.isObject)
        add(sources, { file: name, firstLine: line, text: text.slice(start, end) });
      line += countOf("\n", piece.text);
    }
  }
  return splitter.rest().trim() === "" ? sources : undefined;
}

/** kubectl cuts at every line that starts with `---`, before it parses anything. */
function splitYaml({ name: file, text }: TextFile): DocumentText[] {
  const errorAt = (offset: number, problem: string): FileError =>
    new FileError({ file, line: countOf("\n", text.slice(0, offset)) + 1 }, problem);
  const control = text.search(/[^\P{Cc}\t\n\x85]/u);
  if (control >= 0) {
    throw errorAt(control, "YAML allows no control characters. Remove or escape it.");
  }

  const sources: DocumentText[] = [];
  let start = 0;
  let firstLine = 1;
  for (const { 0: line, index } of text.matchAll(/(?<![^\n])---[^\n]*\n?/g)) {
    if (!/^---\s*(#|$)/.test(line)) {
      throw errorAt(index, 'only a comment may follow "---". Move the rest to a new line.');
    }
    const before = text.slice(start, index);
    add(sources, { file, firstLine, text: before });
    firstLine += countOf("\n", before) + 1;
    start = index + line.length;
  }
  add(sources, { file, firstLine, text: text.slice(start) });
  return sources;
}

function add(sources: DocumentText[], source: DocumentText): void {
  if (sources.push(source) <= MAX_DOCUMENTS) return;
  throw new FileError({ file: source.file }, `has over ${MAX_DOCUMENTS} documents. Split it.`);
}

function countOf(mark: string, text: string): number {
  let count = 0;
  for (let at = text.indexOf(mark); at >= 0; at = text.indexOf(mark, at + 1)) count++;
  return count;
}
