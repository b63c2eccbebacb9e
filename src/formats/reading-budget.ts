/** What a short text can grow to as it is read, and so what its size does not bound. */
export interface Growth {
  /** Values that aliases repeat. */
  readonly aliasedValues: number;
  /** The text of those values and their keys. */
  readonly aliasedMiB: number;
  /** Characters that are parsed again for the sake of lines that are not indented. */
  readonly reparsed: number;
}

const DEFAULT_GROWTH: Growth = { aliasedValues: 1_000_000, aliasedMiB: 32, reparsed: 8_000_000 };

/** One for a whole input, since a limit for each document would be multiplied by their number. */
export class ReadingBudget {
  private aliasedValues = 0;
  private aliasedText = 0;
  private reparsed = 0;

  constructor(private readonly most: Growth = DEFAULT_GROWTH) {}

  /** Counts one value that an alias repeats. Returns the limit that this passes, if any. */
  repeat(textLength: number): string | undefined {
    const { aliasedValues, aliasedMiB } = this.most;
    this.aliasedText += textLength;
    if (++this.aliasedValues > aliasedValues) return `${aliasedValues} values`;
    return this.aliasedText > aliasedMiB * 2 ** 20 ? `${aliasedMiB} MiB` : undefined;
  }

  mayParseAgain(textLength: number): boolean {
    const isAllowed = this.reparsed < this.most.reparsed;
    // Starting a parser costs about as much as reading 1,000 characters.
    this.reparsed += textLength + 1000;
    return isAllowed;
  }
}
