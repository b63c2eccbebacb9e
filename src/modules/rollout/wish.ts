// What a workload's annotations ask to have followed.
import { DURATION, durationMs } from "../../formats/duration.ts";
import type { StringMap } from "../../formats/json.ts";
import { quote } from "../../formats/messages.ts";
import { type Slip, slipsIn } from "../../runtime/annotations.ts";
import { RESTART_IGNORE, RESTART_ON_CHANGE } from "./annotations.ts";
import type { DataKind, Use } from "./uses.ts";
import type { Workload } from "./workload.ts";

export const RELOADER = "reloader.stakater.com";
const PAUSE_PERIOD = `deployment.${RELOADER}/pause-period`;
const RELOADER_TRIGGER = /^((secret|configmap)\.)?reloader\.stakater\.com\/(auto|search|reload)$/;
const KINDS: readonly DataKind[] = ["Secret", "ConfigMap"];

export interface Wish {
  /** Of what its pods use, that which may roll it. */
  readonly uses: readonly Use[];
  /** Reloader's names or regular expressions for more, whether or not its pods use them. */
  readonly patterns: readonly Pattern[];
  /** The least time between two rolls. */
  readonly spacingMs: number;
  /** The last word on a source, whose own annotations Reloader heeds too. */
  accepts(use: Use, source: StringMap | undefined): boolean;
}

export interface Pattern {
  readonly kind: DataKind;
  readonly text: string;
}

/** Undefined for a workload that has not opted in. */
export function wishOf(workload: Workload, honoursReloader: boolean): Wish | undefined {
  const annotations = annotationsOf(workload);
  const ignored = listIn(annotations[RESTART_IGNORE]).map((entry) => entry.toLowerCase());
  const uses = workload.uses.filter(
    ({ kind, name }) => !ignored.some((entry) => namesOf(kind, name).includes(entry)),
  );
  const own = annotations[RESTART_ON_CHANGE];
  if (hasOptedIn(workload)) return { uses, patterns: [], spacingMs: 0, accepts: () => true };
  if (!honoursReloader || own !== undefined) return undefined;
  // Reloader looks at the pod template only if the workload itself says nothing.
  const speaks = Object.keys(workload.metadata.annotations).some((name) =>
    RELOADER_TRIGGER.test(name),
  );
  return reloaderWish(speaks ? workload.metadata.annotations : annotations, uses);
}

export function hasOptedIn(workload: Workload): boolean {
  return isTrue(annotationsOf(workload)[RESTART_ON_CHANGE]);
}

export function slipsOn(workload: Workload): Slip[] {
  const annotations = annotationsOf(workload);
  const value = annotations[RESTART_ON_CHANGE] ?? "false";
  const slips = slipsIn(annotations, "workload");
  if (!/^(true|false)$/i.test(value.trim())) {
    slips.push({ annotation: RESTART_ON_CHANGE, message: `write "true", not ${quote(value)}.` });
  }
  const used = workload.uses.flatMap(({ kind, name }) => namesOf(kind, name));
  const idle = listIn(annotations[RESTART_IGNORE]).find((one) => !used.includes(one.toLowerCase()));
  if (idle === undefined) return slips;
  const message = `its pods use no ${quote(idle)}. Write a Secret's name, or configmap:NAME.`;
  return [...slips, { annotation: RESTART_IGNORE, message }];
}

function annotationsOf({ metadata, podAnnotations }: Workload): StringMap {
  return { ...podAnnotations, ...metadata.annotations };
}

function namesOf(kind: DataKind, name: string): string[] {
  return kind === "Secret" ? [name, `secret:${name}`] : [`configmap:${name}`];
}

function reloaderWish(annotations: StringMap, uses: readonly Use[]): Wish | undefined {
  const of = (kind: DataKind, rest: string): string | undefined =>
    annotations[kind.toLowerCase() + rest];
  const isAuto = (kind: DataKind): boolean =>
    isTrue(annotations[`${RELOADER}/auto`]) || isTrue(of(kind, `.${RELOADER}/auto`));
  const searches = isTrue(annotations[`${RELOADER}/search`]);
  const patterns = KINDS.flatMap((kind) =>
    listIn(of(kind, `.${RELOADER}/reload`)).map((text) => ({ kind, text })),
  );
  if (!searches && !KINDS.some(isAuto) && patterns.length === 0) return undefined;

  const period = annotations[PAUSE_PERIOD]?.trim() ?? "";
  return {
    uses: uses.filter(({ kind }) => searches || isAuto(kind)),
    patterns,
    spacingMs: DURATION.test(period) ? durationMs(period) : 0,
    accepts(use, source) {
      const isExcluded = listIn(of(use.kind, `s.exclude.${RELOADER}/reload`)).includes(use.name);
      if (!source) return !isExcluded;
      if (isExcluded || isTrue(source[`${RELOADER}/ignore`])) return false;
      return use.isNamed || isAuto(use.kind) || isTrue(source[`${RELOADER}/match`]);
    },
  };
}

function isTrue(text: string | undefined): boolean {
  return text?.trim().toLowerCase() === "true";
}

function listIn(text = ""): string[] {
  return text.split(",").flatMap((entry) => entry.trim() || []);
}
