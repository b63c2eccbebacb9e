import { CST, Lexer } from "yaml";
import { FileError } from "./user-error.ts";

/** The text of one document, and where in its file it begins. */
export interface Chunk {
  readonly file: string;
  readonly firstLine: number;
  readonly text: string;
}

/** The parser keeps some hundreds of bytes for each. A dump of 50,000 Secrets fits. */
const MAX_TOKENS = 5_000_000;
/** More than the API server takes in one request. */
const MAX_TOKEN_MIB = 4;
const MAX_TOKEN_LENGTH = MAX_TOKEN_MIB * 2 ** 20;

/** The words, marks, spaces and line ends of a text, as long as they are within the limits. */
export function* tokensOf({ file, firstLine, text }: Chunk): Generator<string> {
  let count = 0;
  let line = firstLine;
  for (const token of new Lexer().lex(text)) {
    if (token.length > MAX_TOKEN_LENGTH) {
      throw new FileError({ file, line }, `a value is over ${MAX_TOKEN_MIB} MiB. Shorten it.`);
    }
    const lineEnds = lineEndsIn(token);
    line += lineEnds;
    if (token !== CST.SCALAR) count += lineEnds || 1;
    if (count > MAX_TOKENS) throw tooManyTokens(file);
    yield token;
  }
}

/** Refuses a file that is past the limits before any memory goes into parsing it. */
export function checkTokens(file: string, text: string): void {
  if (text.length <= Math.min(MAX_TOKENS, MAX_TOKEN_LENGTH)) return;
  // The lexer takes seconds to get to the limit, and this count, which is often enough, does not.
  if (marksIn(text) > MAX_TOKENS) throw tooManyTokens(file);
  const tokens = tokensOf({ file, firstLine: 1, text });
  while (!tokens.next().done);
}

function marksIn(text: string): number {
  return [..."\n,:[{"].reduce((sum, mark) => sum + countOf(mark, text), 0);
}

export function lineEndsIn(text: string): number {
  return countOf("\n", text);
}

function countOf(mark: string, text: string): number {
  let count = 0;
  for (let at = text.indexOf(mark); at >= 0; at = text.indexOf(mark, at + 1)) count++;
  return count;
}

function tooManyTokens(file: string): FileError {
  return new FileError({ file }, `has over ${MAX_TOKENS} words, marks and lines. Split it.`);
}
