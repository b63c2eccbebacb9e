export interface Figure<Run> {
  readonly name: string;
  /** The target for the median. */
  readonly atMost?: number;
  of(run: Run): number;
}

/** Prints a Markdown table, and returns whether every target was met. */
export function printFigures<Run>(figures: readonly Figure<Run>[], runs: readonly Run[]): boolean {
  console.log(`| | Median of ${runs.length} | Range | Target |\n|---|---|---|---|`);
  const verdicts = figures.map(({ name, atMost, of }) => {
    const values = runs.map(of);
    const middle = median(values);
    const isMet = atMost === undefined || middle <= atMost;
    const target = atMost === undefined ? "" : `≤ ${atMost}${isMet ? "" : ", MISSED"}`;
    const range = `${rounded(Math.min(...values))} to ${rounded(Math.max(...values))}`;
    console.log(`| ${name} | ${rounded(middle)} | ${range} | ${target} |`);
    return isMet;
  });
  return verdicts.every(Boolean);
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = sorted.slice((sorted.length - 1) >> 1, (sorted.length >> 1) + 1);
  return middle.reduce((sum, value) => sum + value, 0) / middle.length;
}

function rounded(value: number): number {
  return Number(value.toPrecision(value >= 1 && value < 1.01 ? 4 : 3));
}
