import type { StringMap } from "../../formats/json.ts";
import { COMPOSED_KEYS, ERROR, WARNING } from "../../runtime/annotations.ts";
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
  const annotations = Object.entries(reports)
    .map(([name, text]): [string, string | null] => [name, text || null])
    .filter(([name, text]) => text !== (target.annotations[name] ?? null));
  return {
    data: Object.fromEntries(composition.edits),
    annotations: Object.fromEntries(annotations),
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
