import { type ComposeRun, MEASURES, type Result } from "./compose.ts";
import { median, rounded } from "./figures.ts";

const PANELS: readonly (readonly [title: string, measure: (result: Result) => number])[] = [
  ["Fan-out ÷ floor", MEASURES.fanOut],
  ["One change, p50 ms", MEASURES.p50],
  ["CPU, s", MEASURES.cpu],
  ["Peak RSS, MiB", MEASURES.memory],
];
const SIDES = [
  { name: "Chandler", colour: "#1f6feb", of: (run: ComposeRun) => run.ours },
  { name: "controller-runtime", colour: "#8b949e", of: (run: ComposeRun) => run.peer },
];
const [LEFT, PANEL, BAR, ROW] = [130, 170, 115, 100];

/** An SVG of the medians, with a row for each size. Shorter bars are better. */
export function drawChart(sizes: readonly (readonly ComposeRun[])[]): string {
  const [width, height] = [LEFT + PANELS.length * PANEL, sizes.length * ROW + 10];
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" font-family="sans-serif" font-size="13">`,
    "<title>Chandler beside controller-runtime. Shorter bars are better.</title>",
    '<rect width="100%" height="100%" fill="white"/>',
    ...sizes.flatMap((runs, index) => drawRow(runs, 30 + index * ROW)),
    "</svg>\n",
  ].join("\n");
}

function drawRow(runs: readonly ComposeRun[], top: number): string[] {
  const text = (x: number, y: number, words: string, more = ""): string =>
    `<text x="${x}" y="${y}"${more}>${words}</text>`;
  const lineOf = (side: number): number => top + 26 + side * 24;
  const panels = PANELS.flatMap(([title, measure], column) => {
    const left = LEFT + column * PANEL;
    const values = SIDES.map(({ of }) => median(runs.flatMap((run) => of(run) ?? []).map(measure)));
    const bars = values.flatMap((value, side) => {
      const length = Math.round((BAR * value) / Math.max(...values));
      return [
        `<rect x="${left}" y="${lineOf(side) - 14}" width="${length}" height="18" fill="${SIDES[side]?.colour}"/>`,
        text(left + length + 5, lineOf(side), String(rounded(value))),
      ];
    });
    return [text(left, top, title), ...bars];
  });
  return [
    text(8, top, `${runs[0]?.ours.targets.toLocaleString("en")} Secrets`, ' font-weight="bold"'),
    ...SIDES.map(({ name }, side) => text(8, lineOf(side), name)),
    ...panels,
  ];
}
