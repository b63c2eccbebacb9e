// A shard reads granted sources from namespaces that it does not serve. Tenants choose those, so the
// watches on them come and go with use, and their faults do not make the operator unready.
import { hasStatus } from "../kube/errors.ts";
import { type Kind, resourceName } from "../kube/kind.ts";
import type { KubeObject, ObjectName } from "../kube/object.ts";
import { NotReady } from "./conditions.ts";
import { type AnyInformer, Informer, type InformerOptions, isInformerOf } from "./informer.ts";

const MAX_WATCHES = 500;
const SWEEP_MS = 60_000;

/** The operator cannot read a namespace that it does not serve. */
export class OutOfReach extends NotReady {
  constructor(message: string) {
    super("stalled", "NotGranted", message);
  }
}

export class Outposts {
  private readonly watches = new Map<string, { informer: AnyInformer; stop: AbortController }>();

  constructor(private readonly options: InformerOptions) {
    setInterval(() => this.sweep(), SWEEP_MS).unref();
  }

  informer<T extends KubeObject>(kind: Kind<T>, namespace: string): Informer<T> {
    const id = `${resourceName(kind)}/${namespace}`;
    const known = this.watches.get(id)?.informer;
    if (known && isInformerOf(kind, known)) return known;
    if (this.watches.size >= MAX_WATCHES) this.sweep();
    if (this.watches.size >= MAX_WATCHES) {
      throw new OutOfReach(
        `This instance follows sources in ${MAX_WATCHES} other places already. Add ${namespace} to --namespace.`,
      );
    }

    const stop = new AbortController();
    const signal = AbortSignal.any([this.options.signal, stop.signal]);
    const informer = new Informer(kind, namespace, { ...this.options, signal });
    this.watches.set(id, { informer, stop });
    return informer;
  }

  private sweep(): void {
    for (const [id, { informer, stop }] of this.watches) {
      if (informer.isFollowed) continue;
      stop.abort();
      this.watches.delete(id);
    }
  }
}

/** What is cached is not used once the right to watch it has gone, as its grant may have gone too. */
export async function readOutside<T extends KubeObject>(
  informer: Informer<T>,
  name: ObjectName,
): Promise<T | undefined> {
  await informer.start();
  try {
    if (!informer.isForbidden) return await informer.read(name);
  } catch (error) {
    if (!hasStatus(error, 403)) throw error;
  }
  const cause = `The operator may not read ${informer.kind.plural} in namespace ${name.namespace}.`;
  throw new OutOfReach(
    `${cause} Add it to --source-namespaces of "chandler manifests", or to the chart's sourceNamespaces.`,
  );
}
