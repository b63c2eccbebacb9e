import { printable, truncate } from "../formats/messages.ts";
import type { Entry } from "../runtime/inspection.ts";
import { isUnwell } from "../runtime/standing.ts";
import { type Paint, STATE_STYLES } from "./paint.ts";
import { describeRef } from "./survey.ts";

const LEAST_WIDTH_OF_WHY = 40;

export interface TableOptions {
  readonly showsNamespaces: boolean;
  /** The terminal's, to which rows are cut. */
  readonly width: number | undefined;
  readonly paint: Paint;
}

export function isAllWell(entries: readonly Entry[]): boolean {
  return !entries.some(({ state }) => isUnwell(state));
}

export function statusTable(entries: readonly Entry[], options: TableOptions): string {
  const { showsNamespaces, width = Number.POSITIVE_INFINITY, paint } = options;
  const cellsOf = ({ ref, state }: Entry): string[] => [ref.namespace, describeRef(ref), state];
  const header = ["NAMESPACE", "OBJECT", "STATE"];
  const widths = header.map((title, column) =>
    entries.reduce(
      (most, entry) => Math.max(most, cellsOf(entry)[column]?.length ?? 0),
      title.length,
    ),
  );
  const padded = (cells: readonly string[]): string[] =>
    cells
      .map((cell, column) => cell.padEnd((widths[column] ?? 0) + 2))
      .slice(showsNamespaces ? 0 : 1);
  const room = Math.max(LEAST_WIDTH_OF_WHY, width - padded(header).join("").length);

  const rows = entries.map((entry) => {
    const cells = padded(cellsOf(entry)).map(printable);
    const state = paint(STATE_STYLES[entry.state], cells.pop() ?? "");
    return cells.join("") + state + truncate(printable(`${entry.reason}: ${entry.message}`), room);
  });
  return [paint("bold", `${padded(header).join("")}WHY`), ...rows, ""].join("\n");
}

export function statusDocument(entries: readonly Entry[], hidden: readonly string[]): object {
  const items = entries.map(({ ref, state, reason, message }) => ({
    ...ref,
    state,
    reason,
    message,
  }));
  return { ok: isAllWell(entries), items, hidden };
}
