import { Composer, type CST, type ErrorCode, type ParsedNode, Parser } from "yaml";

export const MAX_DEPTH = 200;
/** The parser's stack also holds the document, and the scalar that it is reading. */
const MAX_STACK = MAX_DEPTH + 3;

export interface SyntaxFault {
  readonly code: ErrorCode;
  /** The library's own, which can quote the text. */
  readonly message: string;
  readonly offset: number;
}

export interface Composed {
  readonly root: ParsedNode | null;
  readonly fault: SyntaxFault | undefined;
}

type Place = number | readonly [number, ...number[]] | { readonly offset: number };

/**
 * The library's `parseDocument`, but for the first fault only. That function reads on through any
 * depth and makes an Error of every fault, which takes minutes for a few megabytes of commas.
 */
export function compose(tokens: Iterable<string>, onNewLine: (offset: number) => void): Composed {
  let fault: SyntaxFault | undefined;
  const onError = (place: Place, code: ErrorCode, message: string, isWarning = false): void => {
    // kubectl needs no space before a comment.
    if (isWarning || message.startsWith("Comments must be separated")) return;
    fault ??= { code, message, offset: Math.max(offsetOf(place), 0) };
  };
  const options = { schema: "failsafe", resolveKnownTags: false, uniqueKeys: false };
  const composer = new Composer(options);
  // It offers no hook. Should this one go, the faults are still among the document's errors.
  Object.assign(composer, { onError });

  const [document] = composer.compose(firstDocument(tokens, new Parser(onNewLine), onError), true);
  const [error] = document?.errors ?? [];
  if (error) onError(error.pos, error.code, error.message);
  return { root: document?.contents ?? null, fault };
}

function* firstDocument(
  tokens: Iterable<string>,
  parser: Parser,
  onError: (offset: number, code: ErrorCode, message: string) => void,
): Generator<CST.Token> {
  let documents = 0;
  for (const part of partsOf(tokens, parser)) {
    if (part.type === "document" && ++documents > 1) {
      return onError(part.offset, "MULTIPLE_DOCS", "");
    }
    yield part;
    if (part.type === "error") return;
  }
  if (parser.stack.length > MAX_STACK) onError(parser.offset, "RESOURCE_EXHAUSTION", "");
}

function* partsOf(tokens: Iterable<string>, parser: Parser): Generator<CST.Token> {
  for (const token of tokens) {
    yield* parser.next(token);
    if (parser.stack.length > MAX_STACK) return;
  }
  yield* parser.end();
}

function offsetOf(place: Place): number {
  if (typeof place === "number") return place;
  return "offset" in place ? place.offset : place[0];
}
