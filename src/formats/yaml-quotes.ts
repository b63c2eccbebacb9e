import { CST } from "yaml";

/** Leading spaces mean nothing within quotes or brackets. A deeper line gets this again. */
export const PADDING = " ".repeat(16);

/**
 * Rewrites quoted text that kubectl reads otherwise than YAML prescribes, so that the library gets
 * kubectl's value. No line number changes.
 */
export class QuoteMender {
  private readonly parts: string[] = [];
  private copied = 0;

  constructor(private readonly text: string) {}

  /** The text, if `watch` found anything in it to rewrite. */
  get mended(): string | undefined {
    return this.copied > 0 ? this.parts.join("") + this.text.slice(this.copied) : undefined;
  }

  /** Passes the text's tokens on, up to where a line that is not indented has misled the lexer. */
  *watch(tokens: Iterable<string>): Generator<string> {
    let offset = 0;
    let previous = "";
    for (const token of tokens) {
      yield token;
      if (token === CST.FLOW_END) return;
      const isQuoted = previous !== CST.SCALAR && (token[0] === '"' || token[0] === "'");
      if (isQuoted && this.mend(offset, token) === "cut") return;
      if (token !== CST.SCALAR && token !== CST.DOCUMENT) offset += token.length;
      previous = token;
    }
  }

  private mend(start: number, token: string): "cut" | "whole" {
    const end = endOfQuote(this.text, start);
    if (end === undefined) return "cut";
    const written = this.text.slice(start, end);
    const isCut = written.length > token.length;
    const escaped = written[0] === '"' ? withStandardEscapes(written) : written;
    if (isCut || escaped !== written) {
      const indented = escaped.replace(/\n(?!\n)/g, `\n${PADDING}`);
      this.parts.push(this.text.slice(this.copied, start), indented);
      this.copied = end;
    }
    return isCut ? "cut" : "whole";
  }
}

function endOfQuote(text: string, start: number): number | undefined {
  const mark = text[start];
  for (let at = start + 1; at < text.length; at++) {
    const isEscape = mark === '"' ? text[at] === "\\" : text.startsWith("''", at);
    if (isEscape) at++;
    else if (text[at] === mark) return at + 1;
  }
  return undefined;
}

/** kubectl knows `\'`, and keeps each blank line after a backslash at a line's end. */
function withStandardEscapes(quoted: string): string {
  if (!/\\['\n]/.test(quoted)) return quoted;
  return quoted.replace(/\\(?:\n[ \t\n]*\n|.)/gs, (sequence) => {
    if (sequence === "\\'") return "'";
    return sequence.replace(/(?<=\n)[ \t]*\n/g, "\\n\\\n");
  });
}
