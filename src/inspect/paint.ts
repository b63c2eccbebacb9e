import { styleText } from "node:util";
import type { Environment } from "../net/proxy.ts";
import type { State } from "../runtime/standing.ts";

export type Style = "bold" | "dim" | "red" | "yellow" | "green";
export type Paint = (style: Style, text: string) => string;

export const STATE_STYLES: Readonly<Record<State, Style>> = {
  Stalled: "red",
  Failing: "red",
  Waiting: "yellow",
  Warning: "yellow",
  Suspended: "dim",
  Ready: "green",
};

/** Colour is for terminals, unless NO_COLOR or FORCE_COLOR says otherwise. */
export function paintFor(stream: NodeJS.WriteStream, env: Environment): Paint {
  const isForced = Boolean(env.FORCE_COLOR) && env.FORCE_COLOR !== "0";
  const isColoured = !env.NO_COLOR && (isForced || (stream.isTTY && stream.hasColors()));
  return (style, text) => (isColoured ? styleText(style, text, { validateStream: false }) : text);
}
