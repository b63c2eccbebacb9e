import { type Document, type ErrorCode, LineCounter, parseDocument, type YAMLError } from "yaml";
import { FileError, type Location } from "./user-error.ts";

/** The text of one document, and where in its file it begins. */
export interface Chunk {
  readonly file: string;
  readonly firstLine: number;
  readonly text: string;
}

export interface SyntaxTree {
  readonly document: Document.Parsed;
  locate(offset: number): Location;
}

// The library's own messages can quote the text, which may be a password.
const EXPLANATIONS: Partial<Record<ErrorCode, string>> = {
  BAD_DQ_ESCAPE: "a backslash in double quotes starts no known escape. Use single quotes",
  BAD_INDENT: "the indentation is wrong, or a bracket is not closed",
  BAD_SCALAR_START: "a value starts with a character that YAML reserves. Put it in quotes",
  BLOCK_AS_IMPLICIT_KEY: 'a value holds ": ", or a line is indented too far. Quote the value',
  MISSING_CHAR: "a quote, bracket, colon or comma is missing",
  MULTILINE_IMPLICIT_KEY: "a key has no colon after it, or the indentation is wrong",
  MULTIPLE_DOCS: 'text follows "...", where kubectl stops reading. Start it with "---"',
  RESOURCE_EXHAUSTION: "it is nested too deeply",
  TAB_AS_INDENT: "a tab is used to indent. Use spaces",
  UNEXPECTED_TOKEN: "unexpected text. A value that starts with { or [ needs quotes",
};

/** Characters that may be parsed again for the sake of lines that are not indented. */
const REINDENT_BUDGET = 4_000_000;

/** Parses one document to a tree whose scalars are all still text. */
export function parseSyntax({ file, firstLine, text }: Chunk): SyntaxTree {
  let source = text.endsWith("\n") ? text : `${text}\n`;
  let firstFailure: FileError | undefined;

  for (let spent = 0; ; spent += source.length + 1000) {
    const lines = new LineCounter();
    const document = parseDocument(source, {
      schema: "failsafe",
      resolveKnownTags: false,
      uniqueKeys: false,
      prettyErrors: false,
      lineCounter: lines,
    });
    const locate = (offset: number): Location => ({
      file,
      line: firstLine + lines.linePos(offset).line - 1,
    });
    const error = document.errors.find((found) => !isCommentWithoutSpace(found));
    if (!error) return { document, locate };

    const explanation = EXPLANATIONS[error.code] ?? "the syntax is wrong here";
    firstFailure ??= new FileError(
      locate(Math.min(error.pos[0], source.trimEnd().length)),
      `not valid YAML: ${explanation}.`,
    );
    const mended = spent < REINDENT_BUDGET ? indentContinuation(source, error) : undefined;
    if (mended === undefined) throw firstFailure;
    source = mended;
  }
}

function isCommentWithoutSpace(error: YAMLError): boolean {
  return error.message.startsWith("Comments must be separated");
}

/**
 * kubectl lets quotes and brackets run on over lines that are not indented, which YAML forbids.
 * Leading spaces mean nothing there, so indenting such a line changes no value and no line number.
 */
function indentContinuation(source: string, error: YAMLError): string | undefined {
  const isOpenQuote = error.message.startsWith("Missing closing");
  if (!isOpenQuote && !error.message.includes("must be sufficiently indented")) return undefined;

  const at = error.pos[0] + source.slice(error.pos[0]).search(/\S|$/);
  const lineStart = source.lastIndexOf("\n", at - 1) + 1;
  if (at === source.length || source.slice(lineStart, at).trim() !== "") return undefined;
  return `${source.slice(0, lineStart)}${" ".repeat(16)}${source.slice(lineStart)}`;
}
