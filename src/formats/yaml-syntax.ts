import { type ErrorCode, LineCounter, type ParsedNode } from "yaml";
import type { ReadingBudget } from "./reading-budget.ts";
import { FileError, type Location } from "./user-error.ts";
import { compose, MAX_DEPTH, type SyntaxFault } from "./yaml-composer.ts";
import { PADDING, QuoteMender } from "./yaml-quotes.ts";
import { type Chunk, tokensOf } from "./yaml-tokens.ts";

export type Locator = (offset: number) => Location;

export interface SyntaxTree {
  readonly root: ParsedNode | null;
  readonly locate: Locator;
}

/** So many for each document cost in proportion to the input, and are not counted against its budget. */
const FREE_MENDS = 3;

// The library's own messages can quote the text, which may be a password.
const EXPLANATIONS: Partial<Record<ErrorCode, string>> = {
  BAD_DQ_ESCAPE: "a backslash in double quotes starts no known escape. Use single quotes",
  BAD_INDENT: "the indentation is wrong, or a bracket is not closed",
  BAD_SCALAR_START: "a value starts with a character that YAML reserves. Put it in quotes",
  BLOCK_AS_IMPLICIT_KEY: 'a value holds ": ", or a line is indented too far. Quote the value',
  MISSING_CHAR: "a quote, bracket, colon or comma is missing",
  MULTILINE_IMPLICIT_KEY: "a key has no colon after it, or the indentation is wrong",
  MULTIPLE_DOCS: 'text follows "...", where kubectl stops reading. Start it with "---"',
  RESOURCE_EXHAUSTION: `it is nested over ${MAX_DEPTH} levels deep`,
  TAB_AS_INDENT: "a tab is used to indent. Use spaces",
  UNEXPECTED_TOKEN: "unexpected text. A value that starts with { or [ needs quotes",
};

/** What comes along when text is pasted, and is hard to see or looks right. Tried on the faulty line. */
const PASTED: readonly { readonly sign: RegExp; readonly explanation: string }[] = [
  { sign: /^```/, explanation: "this line is a Markdown fence. Remove it" },
  { sign: /^\s*\/[/*]/, explanation: 'a comment starts with "#", and JSON has none' },
  { sign: /[\xa0\u2007\u202f\u3000]/, explanation: "it has a no-break or wide space. Retype it" },
];

/** Parses one document to a tree whose scalars are all still text. */
export function parseSyntax(chunk: Chunk, budget: ReadingBudget): SyntaxTree {
  let text = chunk.text.endsWith("\n") ? chunk.text : `${chunk.text}\n`;
  let unclosed: FileError | undefined;

  for (let mends = 0; ; mends++) {
    const { root, locate, fault, mended } = parseOnce({ ...chunk, text });
    const offset = Math.min(fault?.offset ?? 0, text.trimEnd().length);
    const location = locate(offset);
    const failure = fault && invalid(location, fault, lineAt(text, offset));
    if (mended === undefined && failure) throw unclosed ?? failure;
    if (mended === undefined) return { root, locate };

    // If mending leads nowhere, a quote or a bracket that was never closed is the likely cause.
    if (fault?.code !== "BAD_DQ_ESCAPE") unclosed ??= failure;
    if (mends >= FREE_MENDS && !budget.mayParseAgain(text.length)) {
      const problem = "quotes or brackets run on over too many lines that are not indented.";
      throw new FileError(location, `${problem} Close them, or indent the lines.`);
    }
    text = mended;
  }
}

interface Attempt extends SyntaxTree {
  readonly fault: SyntaxFault | undefined;
  /** The text to try next, where kubectl is more lenient than YAML. */
  readonly mended: string | undefined;
}

function parseOnce(chunk: Chunk): Attempt {
  const lines = new LineCounter();
  lines.addNewLine(0);
  const quotes = new QuoteMender(chunk.text);
  const { root, fault } = compose(quotes.watch(tokensOf(chunk)), lines.addNewLine);
  const mended = quotes.mended ?? (fault && indentContinuation(chunk.text, fault));
  return { root, locate: locator(chunk, lines), fault, mended };
}

function lineAt(text: string, offset: number): string {
  return text.slice(text.lastIndexOf("\n", offset - 1) + 1, text.indexOf("\n", offset));
}

function invalid(location: Location, { code }: SyntaxFault, line: string): FileError {
  const pasted = PASTED.find(({ sign }) => sign.test(line));
  const explanation = pasted?.explanation ?? EXPLANATIONS[code] ?? "the syntax is wrong here";
  return new FileError(location, `not valid YAML: ${explanation}.`);
}

function locator({ file, firstLine }: Chunk, lines: LineCounter): Locator {
  return (offset) => ({ file, line: firstLine + lines.linePos(offset).line - 1 });
}

/**
 * kubectl lets brackets run on over lines that are not indented, which YAML forbids. Indenting such
 * a line changes no value and no line number.
 */
function indentContinuation(source: string, fault: SyntaxFault): string | undefined {
  if (!fault.message.includes("must be sufficiently indented")) return undefined;

  const at = fault.offset + source.slice(fault.offset).search(/\S|$/);
  const lineStart = source.lastIndexOf("\n", at - 1) + 1;
  if (at === source.length || source.slice(lineStart, at).trim() !== "") return undefined;
  return `${source.slice(0, lineStart)}${PADDING}${source.slice(lineStart)}`;
}
