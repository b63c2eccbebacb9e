import { parse, stringify } from "lossless-json";
import * as z from "zod";
import type { StringMap } from "../../../formats/json.ts";

const Outputs = z.record(z.string(), z.object({ value: z.unknown() }));

/** From `output -json`: strings as they are, and the rest as JSON with no number rounded. */
export function outputsIn(json: string): StringMap {
  const outputs = Object.entries(Outputs.parse(parse(json)));
  return Object.fromEntries(
    outputs.map(([name, { value }]) => [
      name,
      typeof value === "string" ? value : (stringify(value) ?? ""),
    ]),
  );
}

const Plan = z.object({
  resource_changes: z.unknown().optional(),
  output_changes: z.unknown().optional(),
});

/** From `show -json`: what two plans of one change agree in. */
export function changesIn(json: string): string {
  return stringify(Plan.parse(parse(json))) ?? "";
}
