// Every annotation that Chandler knows. They are in one place since modules meet in annotations, and
// a name that is valid for one module must not look like a typo to another.
import { distance } from "fastest-levenshtein";
import type { StringMap } from "../formats/json.ts";
import { quote } from "../formats/messages.ts";
import { keyListFault, namespaceListFault } from "./secrets/name-patterns.ts";

/** On a Secret or a workload, which have no status: the object works, but needs attention. */
export const WARNING = "chandler.dev/warning";
/** On a composed Secret: why its data was left as it was. */
export const ERROR = "chandler.dev/error";
/** The keys of a Secret that Chandler composed, and so will remove when nothing asks for them. */
export const COMPOSED_KEYS = "chandler.dev/composed-keys";
/** On a composed Secret: the keys of other Secrets that it is or was composed from. */
export const COMPOSED_FROM = "chandler.dev/composed-from";
/** On a composed Secret, a Token or a PostgresUser: any new value replaces what was generated. */
export const ROTATE_AT = "chandler.dev/rotate-at";
/** On a Token or a PostgresUser: any new value revokes replaced credentials, whoever holds them. */
export const REVOKE_NOW = "chandler.dev/revoke-now";

/** On a source: the other namespaces that may read it, as names and patterns. */
export const SHARE_WITH = "chandler.dev/share-with";
/** On a Secret or a ConfigMap: the only keys that leave its namespace. */
export const SHARE_KEYS = "chandler.dev/share-keys";
/** On a copy that was pushed from another namespace: its source, as NAMESPACE/NAME. */
export const REPLICATED_FROM = "chandler.dev/replicated-from";

/** On any object that Chandler reconciles: a new value asks for a retry. */
export const RECONCILE_AT = "chandler.dev/reconcile-at";

// Written by users, on a workload or its pod template.
export const RESTART_ON_CHANGE = "chandler.dev/restart-on-change";
export const RESTART_IGNORE = "chandler.dev/restart-ignore";
export const RESTART_AFTER = "chandler.dev/restart-after";
export const RESTART_WINDOW = "chandler.dev/restart-window";
export const RESTART_STAGED = "chandler.dev/restart-staged";
/** On a workload: a keyed digest of each piece of data that its pods were last started with. */
export const RESTART_BASELINE = "chandler.dev/restart-baseline";
/** On a workload: the state of its last roll. */
export const ROLL = "chandler.dev/roll";
/** On a pod template. Changing it is what rolls the pods. */
export const RESTARTED_FOR = "chandler.dev/restarted-for";

/** The reason of the Event, or the type of the condition, that reports a mistyped annotation. */
export const UNKNOWN_ANNOTATION = "UnknownAnnotation";

export type AnnotatedKind = "Secret" | "ConfigMap" | "Namespace" | "workload" | "custom object";

const OURS = /^(chandler\.dev\/|fancycrets\.)/;
const MAY_BE_OURS = /^[cf]/i;
const ASKS_FOR_KEYS =
  /^(fancycrets\.secretFormat\.|chandler\.dev\/(generate\.|(template|copy)-from$))/;
/** How far a name with another prefix may be from one of ours, and still be taken for it. */
const MAX_EDIT_DISTANCE = 3;

/** What users write, and where it has an effect. A name that ends in a dot is followed by a key. */
export const WRITTEN_BY_USERS: Readonly<Record<string, readonly AnnotatedKind[]>> = {
  "fancycrets.secretSource.": ["Secret", "ConfigMap"],
  "fancycrets.secretFormat.": ["Secret", "ConfigMap"],
  "chandler.dev/var.": ["Secret", "ConfigMap"],
  "chandler.dev/template-from": ["Secret", "ConfigMap"],
  "chandler.dev/copy-from": ["Secret", "ConfigMap"],
  "chandler.dev/delimiters": ["Secret", "ConfigMap"],
  "chandler.dev/generate.": ["Secret"],
  "chandler.dev/keep-values": ["Secret", "ConfigMap"],
  "chandler.dev/rotate.": ["Secret"],
  "chandler.dev/rotate-at": ["Secret", "custom object"],
  "chandler.dev/revoke-now": ["custom object"],
  "chandler.dev/share-with": ["Secret", "ConfigMap", "custom object"],
  "chandler.dev/share-keys": ["Secret", "ConfigMap"],
  "chandler.dev/replicate-to": ["Secret", "ConfigMap"],
  "chandler.dev/replicate-to-matching": ["Secret", "ConfigMap"],
  "chandler.dev/replicate-labels": ["Secret", "ConfigMap"],
  "chandler.dev/replicate-annotations": ["Secret", "ConfigMap"],
  "chandler.dev/accept-from": ["Namespace"],
  "chandler.dev/send-only-to": ["Secret", "ConfigMap"],
  "chandler.dev/token-for": ["Secret"],
  "chandler.dev/restart-on-change": ["workload"],
  "chandler.dev/restart-ignore": ["workload"],
  "chandler.dev/restart-after": ["workload"],
  "chandler.dev/restart-window": ["workload"],
  "chandler.dev/restart-staged": ["workload"],
  "chandler.dev/reconcile-at": ["Secret", "ConfigMap", "workload", "custom object"],
  "chandler.dev/abandon": ["custom object"],
  "chandler.dev/approve": ["custom object"],
  "chandler.dev/create-despite": ["custom object"],
  "chandler.dev/destroy-despite": ["custom object"],
  "chandler.dev/destroy-from": ["custom object"],
  "chandler.dev/release-state": ["custom object"],
  "chandler.dev/replace": ["custom object"],
  "chandler.dev/keep": ["Secret", "ConfigMap", "workload", "custom object"],
};

/** The annotations whose values no reconciler of the annotated object reads, and so none would check. */
const VALUE_FAULTS: ReadonlyMap<string, (value: string) => string | undefined> = new Map([
  [SHARE_WITH, namespaceListFault],
  [SHARE_KEYS, keyListFault],
  ["chandler.dev/accept-from", namespaceListFault],
]);

const WRITTEN_BY_CHANDLER =
  /^chandler\.dev\/(channel|composed-from|composed-keys|error|generated-for|generation-record|hook-run|instance|module-of|part-of|published-keys|release-of|released|remote-id|replicated-from|replicated-metadata|replication-warning|source-uid|restart-baseline|restarted-for|roll|retained-by|retained-by-template|state-of|template|template-inputs|template-revision|token-id|warning)$/;

export interface AnnotationWarning {
  readonly annotation: string;
  readonly message: string;
}

/** Whether these are the annotations of a composed Secret or ConfigMap. */
export function isCompositionTarget(annotations: StringMap): boolean {
  return Object.keys(annotations).some((name) => ASKS_FOR_KEYS.test(name));
}

export function composedKeys(annotations: StringMap): string[] {
  return annotations[COMPOSED_KEYS]?.split(",").filter(Boolean) ?? [];
}

/** The annotations that seem meant for Chandler, and do nothing. */
export function lintAnnotations(annotations: StringMap, kind: AnnotatedKind): AnnotationWarning[] {
  const typos: AnnotationWarning[] = [];
  for (const [annotation, value] of Object.entries(annotations)) {
    if (!MAY_BE_OURS.test(annotation)) continue;
    const message = faultOf(annotation, kind) ?? VALUE_FAULTS.get(annotation)?.(value);
    if (message) typos.push({ annotation, message });
  }
  return typos;
}

/** Whether one of an object's annotations is probably this one, mistyped. */
export function hasTypoOf(name: string, annotations: StringMap): boolean {
  const isNear = (written: string): boolean =>
    MAY_BE_OURS.test(written) &&
    distance(written.toLowerCase(), name) <= MAX_EDIT_DISTANCE &&
    !Object.hasOwn(WRITTEN_BY_USERS, written);
  return Object.keys(annotations).some(isNear);
}

export function formatAnnotationWarnings(typos: readonly AnnotationWarning[]): string {
  return typos
    .slice(0, 5)
    .map(({ annotation, message }) => `${annotation}: ${message}`)
    .join(" ");
}

function faultOf(name: string, kind: AnnotatedKind): string | undefined {
  for (const known in WRITTEN_BY_USERS) {
    if (known.endsWith(".") ? !name.startsWith(known) : name !== known) continue;
    const kinds = WRITTEN_BY_USERS[known] ?? [];
    if (kinds.includes(kind)) return undefined;
    return `this has no effect on a ${kind}. Put it on a ${kinds.join(" or a ")}.`;
  }
  if (WRITTEN_BY_CHANDLER.test(name)) return undefined;

  const spelling = nearestTo(name, kind);
  if (spelling) return `Chandler has no such annotation. Did you mean ${quote(spelling)}?`;
  return OURS.test(name)
    ? "Chandler has no such annotation. Fix its name, or remove it."
    : undefined;
}

/** The known name that this one is most likely a typo of, if any is near enough. */
function nearestTo(name: string, kind: AnnotatedKind): string | undefined {
  const prefix = OURS.exec(name)?.[0];
  const candidates = Object.entries(WRITTEN_BY_USERS).flatMap(([known, kinds]) =>
    readingsOf(name, known).flatMap(([written, spelling]) => {
      const edits = distance(written.toLowerCase(), known.toLowerCase());
      const rank = edits + (kinds.includes(kind) ? 0 : MAX_EDIT_DISTANCE);
      // A right prefix says nothing about which name was meant, so only the rest earns edits.
      const isNear = prefix
        ? edits <= Math.max(1, (written.length - prefix.length) / 3)
        : rank <= MAX_EDIT_DISTANCE;
      return isNear ? { spelling, rank } : [];
    }),
  );
  return candidates.sort((a, b) => a.rank - b.rank)[0]?.spelling;
}

/** Each part of a name that may stand for a known one, with the whole name as it would then be spelled. */
function readingsOf(name: string, known: string): (readonly [written: string, spelling: string])[] {
  if (!known.endsWith(".")) return [[name, known]];
  // The key may begin after any separator, or be missing.
  const starts = [...name.matchAll(/[-._/]/g)].map(({ index }) => index + 1);
  return [
    ...starts.map((start) => [name.slice(0, start), known + name.slice(start)] as const),
    [`${name}.`, known + (known.includes("Source") ? "0" : "KEY")],
  ];
}
