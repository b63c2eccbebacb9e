import { own, type StringMap } from "../../formats/json.ts";
import { COMPOSED_KEYS, ERROR, WARNING } from "./annotations.ts";
import type { Composition } from "./compose.ts";
import type { Material } from "./material.ts";
import { summarize } from "./problem.ts";

/** Entries to set, and with null, entries to remove: the form of a merge patch. */
export type Edits = Readonly<Record<string, string | null>>;

export interface Changes {
  readonly data: Edits;
  readonly annotations: Edits;
}

/** The least that turns a target into its composition. */
export function changesFor(target: Material, composition: Composition): Changes {
  const reports = {
    [COMPOSED_KEYS]: composition.composed.join(","),
    [ERROR]: summarize(composition.problems),
    [WARNING]: summarize(composition.warnings),
  };
  const wanted = Object.fromEntries(Object.entries(reports).filter(([, text]) => text !== ""));
  const keys = [...Object.keys(composition.data), ...Object.keys(target.encoded)];
  return {
    data: edits(target.encoded, composition.data, keys),
    annotations: edits(target.annotations, wanted, Object.keys(reports)),
  };
}

export function isEmpty({ data, annotations }: Changes): boolean {
  return Object.keys(data).length + Object.keys(annotations).length === 0;
}

export function applyEdits(map: StringMap, changes: Edits): StringMap {
  const entries = Object.entries({ ...map, ...changes });
  return Object.fromEntries(
    entries.filter((entry): entry is [string, string] => entry[1] !== null),
  );
}

function edits(current: StringMap, wanted: StringMap, keys: readonly string[]): Edits {
  const differing = keys.filter((key) => own(current, key) !== own(wanted, key));
  return Object.fromEntries(differing.map((key) => [key, own(wanted, key) ?? null]));
}
