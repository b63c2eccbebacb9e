import { listSome } from "../formats/messages.ts";
import type { View } from "../kube/view.ts";
import { MODULES } from "../operator/modules.ts";
import type { Entry, Inspector, Ref } from "../runtime/inspection.ts";
import type { Module } from "../runtime/module.ts";
import { STATES } from "../runtime/standing.ts";

export function inspectorsOf(modules: readonly Module[] = MODULES): Promise<Inspector[]> {
  return Promise.all(modules.map((module) => module.inspector()));
}

/** Every module's entries, worst first. With no namespace, those of all. */
export async function survey(view: View, namespace: string | undefined): Promise<Entry[]> {
  const lists = (await inspectorsOf()).map((inspector) => inspector.entries(view, namespace));
  return (await Promise.all(lists))
    .flat()
    .sort(
      (a, b) =>
        STATES.indexOf(a.state) - STATES.indexOf(b.state) || (idOf(a.ref) < idOf(b.ref) ? -1 : 1),
    );
}

export function idOf({ kind, namespace, name }: Ref): string {
  return `${namespace} ${kind}/${name}`;
}

/** As kubectl takes it, with the namespace only if it is not the reader's. */
export function describeRef({ kind, namespace, name }: Ref, home = namespace): string {
  return `${kind}/${name}${namespace === home ? "" : ` in ${namespace}`}`;
}

/** The resources that the caller may not list, at least somewhere. */
export function hiddenFrom({ refusals }: View): string[] {
  return [...refusals.keys()].filter((name) => name !== "namespaces").sort();
}

export function describeHidden(view: View): string | undefined {
  const hidden = hiddenFrom(view);
  if (hidden.length === 0) return undefined;
  return `You see only a part, since you may not list these, or not everywhere: ${listSome(hidden)}.`;
}
