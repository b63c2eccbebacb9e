import type { StringMap } from "../../formats/json.ts";

// Written by users. The prefixes are followed by a name.
export const SOURCE = "fancycrets.secretSource.";
export const FORMAT = "fancycrets.secretFormat.";
export const VARIABLE = "chandler.dev/var.";

// Written by Chandler.
/** The keys that Chandler composed, and so will remove when their templates go. */
export const COMPOSED_KEYS = "chandler.dev/composed-keys";
export const ERROR = "chandler.dev/error";
export const WARNING = "chandler.dev/warning";

export function hasTemplates(annotations: StringMap): boolean {
  return Object.keys(annotations).some((name) => name.startsWith(FORMAT));
}

/** A Secret with keys to compose, or with traces of Chandler to clear away. */
export function isTarget(annotations: StringMap): boolean {
  const traces = [COMPOSED_KEYS, ERROR, WARNING];
  return traces.some((name) => name in annotations) || hasTemplates(annotations);
}

export function composedKeys(annotations: StringMap): string[] {
  return annotations[COMPOSED_KEYS]?.split(",").filter(Boolean) ?? [];
}
